// The commands. Each runs from the palette with no argument, or from a row with that row.
import { commands, env, ProgressLocation, Uri, window, workspace } from 'vscode'
import type { Disposable, LogOutputChannel } from 'vscode'
import { MissingProgram } from './carry'
import type { Handoff } from './carry'
import { pickDestination, toClipboard } from './destinations'
import type { Keys } from './keys'
import type { Project } from './project'
import type { Projects } from './projects'
import { branchRows, sessionRows } from './rows'
import type { Row } from './rows'
import { details, plain, reason } from './text'

const INSTALL_COMMAND = 'cargo install --locked --path crates/carry-cli'

type Command = (project: Project, row?: Partial<Row>) => Promise<void>

function withProgress<T>(work: Promise<T>): Thenable<T> {
  return window.withProgress({ location: ProgressLocation.Window, title: 'Writing the handoff' }, () => work)
}

async function open(path: string): Promise<void> {
  await window.showTextDocument(Uri.file(path))
}

function announce(handoff: Handoff): void {
  void window
    .showInformationMessage(plain(`Handoff saved: ${handoff.description}`), 'Open')
    .then(choice => choice && open(handoff.path))
}

async function readyView(project: Project) {
  await project.refresh()
  const { view } = project
  if (view.kind === 'ready') return view
  throw view.kind === 'failed' ? new Error(view.message) : new MissingProgram()
}

async function pickRow(rows: Row[], placeHolder: string, ifNone: string): Promise<Row | undefined> {
  if (rows.length === 0) throw new Error(ifNone)
  const items = rows.map(row => ({ row, label: row.label, description: row.description }))
  return (await window.showQuickPick(items, { placeHolder, matchOnDescription: true }))?.row
}

const handOff: Command = async (project, row) => {
  const chosen = row?.session
    ? row
    : await pickRow(
        sessionRows(project, await readyView(project)),
        'Which session?',
        'This project has no sessions yet.',
      )
  if (chosen) announce(await withProgress(project.carry.handOff(chosen.session)))
}

const compactAll: Command = async project => {
  announce(await withProgress(project.carry.compactAll()))
}

const switchAssistant: Command = async (project, row) => {
  const go = await pickDestination(project)
  if (go) await withProgress(go(project, row?.session))
}

const copy: Command = async (project, row) => {
  await withProgress(toClipboard(project, row?.session))
}

const openHandoff: Command = async project => {
  const branches = branchRows(project, await readyView(project))
  const rows = branches.flatMap(branch =>
    (branch.children ?? []).map(child => ({ ...child, description: details(branch.label, child.description) })),
  )
  const chosen = await pickRow(rows, 'Which handoff?', 'This project has no saved handoffs yet.')
  if (chosen?.file) await open(chosen.file)
}

const sync: Command = async project => {
  await project.carry.sync()
  const { status } = await readyView(project)
  void window.showInformationMessage(status.handoff ? 'The handoff is synced.' : 'There is no handoff to sync yet.')
}

async function installHooks(project: Project, log: LogOutputChannel): Promise<void> {
  const { assistants } = await project.carry.doctor()
  const items = assistants
    .filter(assistant => assistant.hookable)
    .map(assistant => ({ assistant, label: plain(assistant.label), picked: assistant.installed }))
  const chosen = await window.showQuickPick(items, {
    canPickMany: true,
    placeHolder: 'Install hooks, commands and MCP into which assistants?',
  })
  if (!chosen?.length) return
  const account = await project.carry.install(chosen.map(item => item.assistant))
  for (const line of account.trim().split('\n')) log.info(plain(line))
  log.show(true)
}

async function getCarry(): Promise<void> {
  const path = workspace.getConfiguration('carry').get('path', '').trim()
  const cause = path
    ? `There is no program at ${path}, which the setting carry.path names.`
    : 'The carry program is not on the PATH.'
  const message = `${cause} Install it by running "${INSTALL_COMMAND}" in a clone of carry's repository, or set its path.`
  const choice = await window.showErrorMessage(plain(message), 'Copy Command', 'Set Path')
  if (choice === 'Copy Command') await env.clipboard.writeText(INSTALL_COMMAND)
  if (choice === 'Set Path') await commands.executeCommand('workbench.action.openSettings', 'carry.path')
}

export function registerCommands(projects: Projects, keys: Keys, log: LogOutputChannel): Disposable[] {
  const table: Record<string, Command> = {
    handOff,
    compactAll,
    switchAssistant,
    copy,
    openHandoff,
    sync,
    installHooks: project => installHooks(project, log),
    setApiKey: async project => keys.edit((await project.carry.doctor()).summarizers),
  }
  const run = async (command: Command, row?: Partial<Row>) => {
    try {
      const project = row?.project ?? (await projects.pick())
      if (!project) return
      await command(project, row)
      await project.refresh()
    } catch (error) {
      if (error instanceof MissingProgram) void getCarry()
      else void window.showErrorMessage(plain(reason(error)))
    }
  }
  return [
    ...Object.entries(table).map(([name, command]) =>
      commands.registerCommand(`carry.${name}`, (row?: Partial<Row>) => run(command, row)),
    ),
    commands.registerCommand('carry.refresh', () => projects.refresh()),
    commands.registerCommand('carry.getCarry', getCarry),
  ]
}
