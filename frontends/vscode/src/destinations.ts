// Where a handoff can go: an assistant in a terminal, the editor's chat, or the clipboard.
import { commands, env, QuickPickItemKind, Uri, window } from 'vscode'
import type { QuickPickItem } from 'vscode'
import type { Assistant, Session } from './carry'
import type { Project } from './project'
import { plain } from './text'

const OPEN_CHAT = 'workbench.action.chat.open'
const NEW_CHAT = 'workbench.action.chat.newChat'
const NOTICE_MS = 30_000

type Destination = (project: Project, session?: Session) => Promise<void>

function toTerminal(assistant: Assistant): Destination {
  return async (project, session) => {
    const { program, args } = await project.carry.launch(assistant, session)
    // carry is the terminal's own process, so no shell reads the arguments. Transient: a restart must not run it again.
    window
      .createTerminal({ name: plain(assistant.label), shellPath: program, shellArgs: args, isTransient: true })
      .show()
  }
}

/** The handoff is attached, since the chat would take an `@` or `#` in typed text for a reference. The user sends it. */
const toChat: Destination = async (project, session) => {
  const { prompt, path, notice } = await project.carry.handOver(session)
  if ((await commands.getCommands()).includes(NEW_CHAT)) await commands.executeCommand(NEW_CHAT)
  await commands.executeCommand(OPEN_CHAT, { query: prompt, isPartialQuery: true, attachFiles: [Uri.file(path)] })
  // A notification would cover the chat's input box.
  window.setStatusBarMessage(plain(notice), NOTICE_MS)
}

export const toClipboard: Destination = async (project, session) => {
  const { inline, notice } = await project.carry.handOver(session)
  await env.clipboard.writeText(inline)
  void window.showInformationMessage(`The handoff is on the clipboard. Paste it into any assistant. ${plain(notice)}`)
}

async function choices(project: Project): Promise<(QuickPickItem & { go?: Destination })[]> {
  const { assistants } = await project.carry.doctor()
  // The editor's clipboard stands in for carry's, which would be the remote machine's in a remote window.
  // Copilot Chat is the editor's own chat, and runs in no terminal.
  const elsewhere = ['clipboard', 'copilot-chat']
  const programs = assistants.filter(one => one.launchable && one.installed && !elsewhere.includes(one.id))
  const hasChat = (await commands.getCommands()).includes(OPEN_CHAT)
  return [
    { label: 'in a terminal', kind: QuickPickItemKind.Separator },
    ...programs.map(assistant => ({ label: `$(terminal) ${plain(assistant.label)}`, go: toTerminal(assistant) })),
    { label: 'elsewhere', kind: QuickPickItemKind.Separator },
    ...(hasChat ? [{ label: "$(comment-discussion) This editor's chat", go: toChat }] : []),
    { label: '$(copy) Clipboard', go: toClipboard },
  ]
}

export async function pickDestination(project: Project): Promise<Destination | undefined> {
  return (await window.showQuickPick(await choices(project), { placeHolder: 'Go on with the handoff in…' }))?.go
}
