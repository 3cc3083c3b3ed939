// Away mode: keeps the prompt cache warm for a while, then saves a handoff and offers it on the user's return.
import type { EngineInterface, PromptSubmitInput, Timer } from 'claude-code'
import { save, startFresh } from './handoff'
import { putInPromptBox, submit, takeFromPromptBox } from './prompt'
import { state } from './state'
import type { Waiting } from './waiting'

export const MAX_REFRESHES = 3
/** Below this, reading the context afresh costs about as little as keeping it warm. */
const SMALL_CONTEXT_TOKENS = 50_000
const CACHE_MS = 60 * 60_000
const MARGIN_MS = 5 * 60_000

const FRESH = 'Fresh session'
const OLD = 'This session'

interface Away {
  /** Set by /handoff-refresh, for this window. */
  override?: boolean
  /** Why it turned itself off. */
  obstacle?: string
  refreshes: number
  next?: { at: number; timer: Timer }
  saved?: Waiting
}

export const away: Away = { refreshes: 0 }

export function isOn(): boolean {
  return away.override ?? state.settings?.away ?? false
}

export function stopAway(): void {
  away.next?.timer.cancel()
  away.next = undefined
  away.saved = undefined
  away.refreshes = 0
}

export async function startAway($: EngineInterface): Promise<void> {
  stopAway()
  away.obstacle = undefined
  if (!isOn()) return
  const { context, promptCache } = await $.session.usage()
  if (promptCache?.expiresAt === undefined) away.obstacle = 'nothing is cached'
  else if (promptCache.ttl !== '1h') away.obstacle = 'the cache lasts only 5 minutes'
  else if ((context.tokens ?? 0) < SMALL_CONTEXT_TOKENS) away.obstacle = 'the context is small'
  else schedule($, await $.clock.now(), promptCache.expiresAt)
}

function schedule($: EngineInterface, now: number, expiresAt: number): void {
  if (state.isTurnRunning) return
  const at = Math.max(now, expiresAt - MARGIN_MS)
  away.next?.timer.cancel()
  away.next = { at, timer: $.clock.after(at - now, () => void beforeExpiry($, expiresAt)) }
}

async function beforeExpiry($: EngineInterface, expiresAt: number): Promise<void> {
  const step = away.next
  const now = await $.clock.now()
  // After the computer slept the cache is gone, and a fork would be billed for the whole context.
  let isWarm = now < expiresAt
  if (isWarm && away.refreshes < MAX_REFRESHES) {
    const reply = await $.model
      .fork({ prompt: 'This only keeps the prompt cache warm. Answer with the word ok.' })
      .catch(() => undefined)
    if (away.next !== step) return
    if (reply?.isAnswered) {
      away.refreshes += 1
      schedule($, await $.clock.now(), now + CACHE_MS)
      return
    }
    isWarm = false
  }
  away.next = undefined
  away.saved = await save($, { withBrief: isWarm })
}

/**
 * Holds the first message after a handoff was saved, while the user says where it should go. Gives the reason to drop
 * it from this session, or nothing to let it in. A mod cannot send attachments again, so a message with any is let in.
 */
export async function holdMessage($: EngineInterface, prompt: PromptSubmitInput): Promise<string | undefined> {
  const handoff = away.saved
  if (!handoff || state.phase.kind !== 'saved' || prompt.origin.kind !== 'composer') return undefined
  if (prompt.command || prompt.attachments) return undefined
  const question =
    'A handoff was saved while you were away, and this session may have to be read again at full price. Where should your message go?'
  const answer = await $.ui.ask(question, { header: 'Handoff', options: [FRESH, OLD] }).catch(() => undefined)
  if (answer === OLD) return undefined
  // The session can be cleared, and the prompt box filled, only once this submission is over.
  if (answer === FRESH) {
    $.clock.after(0, () => void resumeWith($, handoff, prompt.text))
    return 'Your message goes to the fresh session.'
  }
  $.clock.after(0, () => void putInPromptBox($, answer === undefined ? prompt.text : `${prompt.text}\n${answer}`))
  return 'Your message is back in the prompt box.'
}

async function resumeWith($: EngineInterface, handoff: Waiting, message: string): Promise<void> {
  const isResumed = await startFresh($, handoff).catch(() => false)
  if (!isResumed) return putInPromptBox($, message)
  // The client returns a dropped message to the prompt box, from where it could be sent a second time.
  await takeFromPromptBox($, message)
  await submit($, message)
}
