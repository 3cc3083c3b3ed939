// Sends a message for the user, or leaves it in the prompt box.
import type { EngineInterface } from 'claude-code'
import { reason, say } from './say'

/** Sends `text` once. If it is refused, it is left for the user to send. */
export async function submit($: EngineInterface, text: string): Promise<boolean> {
  const { drop } = await $.prompt.submit({ text, asUser: true }).catch((error: unknown) => ({ drop: reason(error) }))
  if (drop === undefined) return true
  say($, `The prompt was refused (${drop}). It is in the prompt box, for you to send.`)
  await putInPromptBox($, text)
  return false
}

export async function putInPromptBox($: EngineInterface, text: string): Promise<void> {
  const draft = (await $.prompt.read()).text
  if (draft.includes(text)) return
  const { isFilled } = await $.prompt.fill({ text: draft === '' ? text : `${draft}\n${text}` })
  if (!isFilled) say($, `Not sent: ${text}`)
}

/** Takes `text` off the start of the prompt box, and leaves whatever else is there. */
export async function takeFromPromptBox($: EngineInterface, text: string): Promise<void> {
  const draft = (await $.prompt.read()).text
  if (draft.startsWith(text)) await $.prompt.fill({ text: draft.slice(text.length) })
}
