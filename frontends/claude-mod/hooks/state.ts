// What the mod remembers in this window. Module variables outlive /clear.
import type { EngineInterface, Timer } from 'claude-code'
import type { Rule, Settings } from './carry'
import type { Waiting } from './waiting'

export type Phase =
  | { kind: 'idle' }
  | { kind: 'saving' }
  | { kind: 'saved'; handoff: Waiting; isOwn: boolean }
  | { kind: 'countdown'; seconds: number; timer: Timer }
  | { kind: 'starting' }

/** What is known of the conversation now open. */
interface Session {
  tokens: number
  /** The count of tokens at which the client would compact. */
  compactionPoint?: number
  /** How full the context was when the user put the offer off. */
  putOffAt?: number
  /** The user skipped an automatic handoff, or it failed. */
  isAutoPaused: boolean
  /** The background shells, workflows and subagents that the last turn left running. */
  background: number
  /** Since when a due automatic handoff has been waiting. */
  deferredSince?: number
}

interface State {
  /** Absent in a headless run and while carry cannot be run: the mod then does nothing unasked. */
  settings?: Settings
  isInteractive: boolean
  isTurnRunning: boolean
  /** The turn under way answers the mod's own resume prompt. */
  isResuming: boolean
  phase: Phase
  session: Session
  rateLimit?: { text: string; command: string; isDismissed: boolean }
  /** The suggested rule that is on offer. */
  suggestion?: Rule
}

export function newSession(): Session {
  return { tokens: 0, isAutoPaused: false, background: 0 }
}

export const state: State = {
  isInteractive: false,
  isTurnRunning: false,
  isResuming: false,
  phase: { kind: 'idle' },
  session: newSession(),
}

/** Work that began in one phase checks after each wait that `state.phase` is still the object it entered. */
export function enter($: EngineInterface, phase: Phase): Phase {
  if (state.phase.kind === 'countdown') state.phase.timer.cancel()
  state.phase = phase
  $.ui.invalidate('ui.render')
  return phase
}
