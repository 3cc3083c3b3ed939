// Automatic mode: past a threshold, hands off unasked once nothing else is going on.
import type { EngineInterface, Timer } from 'claude-code'
import { autoThreshold, measure } from './fill'
import { saveAndStartFresh } from './handoff'
import { state } from './state'

export const MAX_DEFERRAL_MS = 12 * 60 * 60_000
const RECHECK_MS = 60_000

/** Monitors are left out, since they never end. */
const AWAITED_TYPES = ['shell', 'workflow', 'subagent']
const UNFINISHED = ['pending', 'running', 'waiting']

let recheck: Timer | undefined

export function noteBackground(tasks: readonly { type: string; status: string }[]): void {
  state.session.background = tasks.filter(
    task => AWAITED_TYPES.includes(task.type) && UNFINISHED.includes(task.status),
  ).length
}

async function hasBackgroundWork($: EngineInterface): Promise<boolean> {
  return state.session.background > 0 || (await $.agent.list()).some(agent => UNFINISHED.includes(agent.status))
}

export function stopAuto(): void {
  recheck?.cancel()
}

export async function considerAuto($: EngineInterface): Promise<void> {
  stopAuto()
  if (!state.settings?.auto) return
  await measure($)
  const { session } = state
  if (session.isAutoPaused || session.tokens < autoThreshold()) {
    session.deferredSince = undefined
    return
  }
  const now = await $.clock.now()
  session.deferredSince ??= now
  const awaitsWork = now - session.deferredSince < MAX_DEFERRAL_MS && (await hasBackgroundWork($))
  const isTyping = (await $.prompt.read()).text !== ''
  if (state.isTurnRunning || state.session !== session) return
  if (awaitsWork || isTyping) {
    recheck = $.clock.after(RECHECK_MS, () => void considerAuto($))
    $.ui.invalidate('ui.render')
    return
  }
  session.deferredSince = undefined
  await saveAndStartFresh($)
}
