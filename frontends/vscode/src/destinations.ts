// Where a handoff can go: an assistant in a terminal, the editor's chat, or the clipboard.
import { randomUUID } from 'node:crypto'
import {
  commands,
  env,
  ProcessExecution,
  QuickPickItemKind,
  Task,
  TaskPanelKind,
  tasks,
  TaskScope,
  Uri,
  window,
  workspace,
} from 'vscode'
import type { QuickPickItem } from 'vscode'
import { inEditorTerms } from './advice'
import type { Job, Subject } from './carry'
import type { Assistant } from './json'
import { inform } from './notify'
import type { Project } from './project'
import { plain } from './text'

const OPEN_CHAT = 'workbench.action.chat.open'
const NEW_CHAT = 'workbench.action.chat.newChat'
const NOTICE_MS = 30_000

export type Destination = (project: Project, subject: Subject, job: Job) => Promise<void>

/** It runs as a task, whose terminal keeps the assistant's last words when that ends. No shell reads the arguments. */
function toTerminal(assistant: Assistant): Destination {
  return async (project, subject, job) => {
    const [program, ...args] = await project.carry.launch(assistant, subject, job)
    // The editor fills in a task's variables, some of which run commands, and has no way to quote one.
    const unsafe = [program, ...args].find(word => word.includes('${'))
    if (unsafe) throw new Error(`The editor cannot pass "${unsafe}" to a terminal. Choose the clipboard instead.`)
    const scope = workspace.getWorkspaceFolder(Uri.file(project.folder)) ?? TaskScope.Workspace
    // The editor runs only one task of each definition at a time.
    const definition = { type: 'carry', start: randomUUID() }
    const task = new Task(definition, scope, plain(assistant.label), 'carry', new ProcessExecution(program, args), [])
    task.presentationOptions = { echo: false, focus: true, panel: TaskPanelKind.New }
    await tasks.executeTask(task)
  }
}

/** The handoff is attached, since the chat would take an `@` or `#` in typed text for a reference. The user sends it. */
const toChat: Destination = async (project, subject, job) => {
  const { prompt, path, notice } = await project.carry.handOver(subject, job)
  if ((await commands.getCommands()).includes(NEW_CHAT)) await commands.executeCommand(NEW_CHAT)
  await commands.executeCommand(OPEN_CHAT, { query: prompt, isPartialQuery: true, attachFiles: [Uri.file(path)] })
  // A notification would cover the chat's input box.
  window.setStatusBarMessage(plain(inEditorTerms(notice)), NOTICE_MS)
}

export const toClipboard: Destination = async (project, subject, job) => {
  const { inline, notice } = await project.carry.handOver(subject, job)
  await env.clipboard.writeText(inline)
  inform(`The handoff is on the clipboard, for any assistant. ${inEditorTerms(notice)}`)
}

export async function destinationItems(project: Project): Promise<(QuickPickItem & { go?: Destination })[]> {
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
