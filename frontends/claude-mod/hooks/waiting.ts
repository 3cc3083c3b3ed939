// Handoffs that were saved and not yet resumed, kept where every window finds them.
import type { EngineInterface } from 'claude-code'
import type { Status } from './carry'

const PREFIX = 'waiting:'
const KEEP_MS = 30 * 24 * 60 * 60_000

export interface Waiting {
  session: string
  transcript: string
  description: string
  savedAt: number
}

export async function findWaiting($: EngineInterface, session: string): Promise<Waiting | undefined> {
  return (await $.store.get(PREFIX + session)) as Waiting | undefined
}

export async function removeWaiting($: EngineInterface, session: string): Promise<void> {
  await $.store.delete(PREFIX + session)
}

export async function addWaiting($: EngineInterface, handoff: Waiting): Promise<void> {
  for (const key of await $.store.keys()) {
    const old = (await $.store.get(key)) as Waiting | undefined
    if (old && handoff.savedAt - old.savedAt > KEEP_MS) await $.store.delete(key)
  }
  await $.store.set(PREFIX + handoff.session, handoff)
}

/** The checked-out branch's handoff, if it is waiting and carry does not call it stale. */
export async function waitingOnBranch($: EngineInterface, { handoff }: Status): Promise<Waiting | undefined> {
  return handoff?.session && !handoff.stale ? findWaiting($, handoff.session.id) : undefined
}
