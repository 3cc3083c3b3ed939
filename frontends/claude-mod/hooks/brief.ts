// Has a fork of the conversation write the prose of a handoff.
import type { EngineInterface } from 'claude-code'
import { reason, say } from './say'

const TIMEOUT_MS = 3 * 60_000

const PROMPT = `Write a brief for a fresh session that will take over this work and has seen none of this conversation.
Use no tools. Answer in Markdown with these headings and nothing else, and leave out any that would be empty:

# (the task, in eight words at most)
## Goal
What the user wants, and why.
## Status
What is done, what is half done, and what was checked and how.
## Pending
- [ ] Each remaining step, in order.
## Open questions
- Each question that the user has yet to answer.
## Key decisions
- Each choice that was made, with its reason.
## Gotchas
- What failed or misled, so that it is not tried again.

Name files, commands and errors exactly. State only what this conversation shows. The user's own words, the changed files and the state of the repository are recorded separately, so do not list them. Include no secrets. Stay under 600 words.`

/** Nothing, after telling the user why, when the model gives no brief: a handoff does not depend on one. */
export async function writeBrief($: EngineInterface): Promise<string | undefined> {
  const cut = new AbortController()
  const timer = $.clock.after(TIMEOUT_MS, () => cut.abort())
  let why: string
  try {
    const reply = await $.model.fork({ prompt: PROMPT }, { signal: cut.signal })
    if (reply.isAnswered) return reply.text
    why = reply.reason
  } catch (error) {
    why = reason(error)
  } finally {
    timer.cancel()
  }
  say($, `The model wrote no brief (${why}), so the built-in handoff is used.`)
  return undefined
}
