// Messages for the user, which the model does not see.
import type { EngineInterface } from 'claude-code'

/** The client draws a line break within one message as a replacement character. */
export function say($: EngineInterface, text: string): void {
  for (const line of text.split(/\r?\n/)) {
    if (line.trim() !== '') $.ui.log(line)
  }
}

export function reason(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
