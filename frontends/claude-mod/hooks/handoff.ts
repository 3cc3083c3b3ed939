// The steps of a handoff: save, count down, clear and resume.
import type { EngineInterface } from 'claude-code'
import { writeBrief } from './brief'
import { handOver, readStatus, saveHandoff } from './carry'
import { submit } from './prompt'
import { reason, say } from './say'
import { enter, newSession, state } from './state'
import { addWaiting, findWaiting, removeWaiting, waitingOnBranch } from './waiting'
import type { Waiting } from './waiting'

const SKIP_SECONDS = 4

interface SaveOptions {
  /** What the next session should do first. */
  next?: string
  withBrief?: boolean
}

export function isUnderWay(): boolean {
  return state.phase.kind !== 'idle' && state.phase.kind !== 'saved'
}

/** Nothing if saving failed, or if the user skipped or went on working in the meantime. */
export async function save(
  $: EngineInterface,
  { next = '', withBrief = true }: SaveOptions = {},
): Promise<Waiting | undefined> {
  if (isUnderWay()) return undefined
  const phase = enter($, { kind: 'saving' })
  try {
    const session = await $.session.id()
    const { transcriptPath: transcript } = await $.session.info()
    if (transcript === '') throw new Error('this session keeps no transcript on this machine')
    const brief = withBrief ? await writeBrief($) : undefined
    const { path, description } = await saveHandoff($, transcript, brief, next)
    say($, `Handoff saved to ${path}`)
    if (state.phase !== phase) return undefined
    const handoff = { session, transcript, description, savedAt: await $.clock.now() }
    await addWaiting($, handoff)
    if (state.phase !== phase) return undefined
    enter($, { kind: 'saved', handoff, isOwn: true })
    return handoff
  } catch (error) {
    say($, `The handoff was not saved, and nothing was cleared: ${reason(error)}`)
    state.session.isAutoPaused = true
    if (state.phase === phase) enter($, { kind: 'idle' })
    return undefined
  }
}

export function countDown($: EngineInterface, handoff: Waiting, seconds = SKIP_SECONDS): void {
  const timer = $.clock.after(1000, () => {
    if (seconds > 1) countDown($, handoff, seconds - 1)
    else void startFresh($, handoff)
  })
  enter($, { kind: 'countdown', seconds, timer })
}

export async function saveAndStartFresh($: EngineInterface, next = ''): Promise<void> {
  const handoff = await save($, { next })
  if (handoff) countDown($, handoff)
}

/** Clears, gives the new session the handoff, and prompts it. False if it did not get as far as the prompt. */
export async function startFresh($: EngineInterface, handoff: Waiting): Promise<boolean> {
  if (state.phase.kind === 'starting') return false
  enter($, { kind: 'starting' })
  let prompt: string
  try {
    if (!(await findWaiting($, handoff.session))) {
      say($, 'That handoff was already resumed or skipped in another window.')
      enter($, { kind: 'idle' })
      return false
    }
    prompt = await clearAndInject($, handoff)
  } catch (error) {
    say($, `No fresh session was started, and nothing was cleared: ${reason(error)}`)
    state.session.isAutoPaused = true
    enter($, { kind: 'saved', handoff, isOwn: handoff.session === (await $.session.id()) })
    return false
  }
  state.session = newSession()
  enter($, { kind: 'idle' })
  await removeWaiting($, handoff.session)
  state.isResuming = true
  const isSent = await submit($, prompt)
  if (!isSent) state.isResuming = false
  return isSent
}

/** Gives the first prompt. It throws only while the old session is still open. */
async function clearAndInject($: EngineInterface, handoff: Waiting): Promise<string> {
  const { markdown, delivered, prompt, notice } = await handOver($, handoff.transcript)
  const old = await $.session.id()
  const { text } = await $.command.run({ command: 'clear' })
  if ((await $.session.id()) === old) throw new Error(text ?? '/clear was refused')
  const note = await $.session
    .append({ message: { type: 'user', content: [{ type: 'text', text: markdown }] } })
    .catch(() => undefined)
  say($, notice)
  return note?.uuid === undefined ? prompt : delivered
}

/** Stops whatever is under way or on offer. What was saved stays saved. */
export async function withdraw($: EngineInterface): Promise<void> {
  if (state.phase.kind === 'starting') return
  if (state.phase.kind !== 'idle') enter($, { kind: 'idle' })
  await removeWaiting($, await $.session.id())
}

/** As `withdraw`, at the user's word: no window offers the handoff again, and automatic mode leaves this session alone. */
export async function skip($: EngineInterface): Promise<void> {
  const { phase } = state
  state.session.isAutoPaused = true
  state.session.deferredSince = undefined
  await withdraw($)
  if (phase.kind === 'saved') await removeWaiting($, phase.handoff.session)
}

/** Reads carry's settings and, in a session with no turns yet, offers a handoff that is waiting. */
export async function open($: EngineInterface): Promise<void> {
  const status = await readStatus($)
  state.settings = status.mod
  const handoff = await waitingOnBranch($, status)
  if (handoff && (await $.session.turns()) === 0 && state.phase.kind === 'idle' && !state.isResuming) {
    enter($, { kind: 'saved', handoff, isOwn: false })
  }
}
