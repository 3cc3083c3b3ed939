// Puts carry's messages, which are written for a terminal, into the editor's terms.

export const NO_SESSIONS =
  'No assistant has had a session in this folder yet. Start one here, such as Claude Code or Codex, and work as ' +
  'usual: its session then appears in the carry sidebar.'

const UPGRADE = 'Upgrade the carry program.'
const HINT = 'hint: '

/** What to do about a failure, by its message. */
const ADVICE: [RegExp, string][] = [
  [/^there is no handoff for /, 'Run "carry: Hand Off a Session", and choose one.'],
  [/^there is nothing to hand off /, 'Choose another session.'],
  [/^no session has an id /, 'The Sessions view has those that can be handed off.'],
  [/ no session that recent/, 'Run "carry: Hand Off a Session" for an older one.'],
  [/^the (rule|entry) `/, 'The Rules view has the rules as they are now.'],
  [/^carry cannot start |^the project folder /, 'Run "carry: Copy Handoff to Clipboard", and paste it there.'],
  [/ is newer than this carry/, UPGRADE],
]

/** What stands in the editor for each of carry's commands. */
const COUNTERPARTS: Record<string, string> = {
  handoff: '"Hand Off a Session"',
  rules: 'the Rules view',
  log: 'the Handoffs view',
  list: 'the Sessions view',
  sync: '"Sync Handoff"',
  install: '"Install Hooks"',
}

/** A command that the editor has gets its name there, and any other is said to be for a terminal. */
export function inEditorTerms(text: string): string {
  return text.replace(/`carry ([^`]+)`/g, (command, words: string) =>
    Object.hasOwn(COUNTERPARTS, words) ? (COUNTERPARTS[words] ?? command) : `${command} in a terminal`,
  )
}

/** The message for what a failed command wrote on stderr. A hint that needs a command line gives way to other advice. */
export function failure(stderr: string): string {
  const lines = stderr.trim().split(/\r?\n/)
  const start = lines.findIndex(line => line.startsWith('error: '))
  const report = lines.slice(Math.max(start, 0))
  const cause = report.filter(line => !line.startsWith(HINT)).map(line => line.replace(/^error: /, ''))
  const message = cause.join(' ')
  if (message.startsWith('no session was found')) return NO_SESSIONS
  if (/^(unrecognized subcommand|unexpected argument)/.test(message)) {
    return `This carry program is older than the extension. ${UPGRADE}`
  }
  const known = ADVICE.find(([pattern]) => pattern.test(message))?.[1]
  const hints = report.filter(line => line.startsWith(HINT) && !/`carry |[\s`]--[a-z]/.test(line))
  const advice = known ? [known] : hints.map(hint => sentence(hint.slice(HINT.length)))
  return [sentence(inEditorTerms(message)), ...advice].join(' ')
}

/** carry's name and a path keep their first letter. */
export function sentence(text: string): string {
  const words = text.trim().replace(/^(?!carry\b)[a-z]+(?= )/, word => word.charAt(0).toUpperCase() + word.slice(1))
  return /[.?!]"?$/.test(words) ? words : `${words}.`
}
