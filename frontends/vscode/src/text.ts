// Words for the screen.

/** The longest rule fits, with its path. */
const MAX_LENGTH = 1000

/**
 * Makes untrusted text one line that the editor shows as it is. Labels would draw `$(name)` as an icon, and a
 * notification would make `[text](command:…)` a link that runs a command, so a zero-width space splits both.
 */
export function plain(text: string): string {
  const line = text.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').trim()
  const characters = Array.from(line)
  const short = characters.length > MAX_LENGTH ? `${characters.slice(0, MAX_LENGTH).join('')}…` : line
  return short.replace(/([$\]])\(/g, '$1\u200b(')
}

export function ago(time: string, now = Date.now()): string {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000)
  if (minutes < 1) return 'just now'
  if (minutes < 60) return `${minutes}m ago`
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / (24 * 60))}d ago`
}

/** The parts that are there, on one plain line. */
export function details(...parts: (string | null | undefined)[]): string {
  return plain(parts.filter(Boolean).join(' · '))
}

export function reason(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
