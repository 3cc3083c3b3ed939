// The commands that save, open and sync handoffs.
import { Uri, window } from 'vscode'
import { NO_SESSIONS } from './advice'
import type { Handoff } from './json'
import { pick, sessionItems } from './picks'
import type { Project } from './project'
import { activity, handoffFile, handoffTitle } from './rows'
import type { Row } from './rows'
import { details, plain } from './text'
import { checkIdle, saveEdits, writeHandoff } from './work'

async function open(path: string): Promise<void> {
  await window.showTextDocument(Uri.file(path))
}

function announce(handoff: Handoff): void {
  void window
    .showInformationMessage(plain(`Handoff saved: ${handoff.description}`), 'Open')
    .then(choice => choice && open(handoff.path))
}

export async function handOff(project: Project, row?: Partial<Row>): Promise<void> {
  checkIdle(project)
  const session = row?.session ?? (await pick(sessionItems(await project.ready()), 'Hand off which session?'))?.session
  if (session) announce(await writeHandoff(project, job => project.carry.handOff(session, job)))
}

export async function compactAll(project: Project): Promise<void> {
  announce(await writeHandoff(project, job => project.carry.compactAll(job)))
}

export async function openHandoff(project: Project): Promise<void> {
  const { status, handoffs, sessions } = await project.ready()
  const items = handoffs.map(handoff => ({
    file: handoffFile(handoff, status),
    label: handoffTitle(handoff),
    detail: details(handoff.current ? 'latest' : 'named copy', activity(handoff.updated), handoff.branch),
  }))
  const ifNone = sessions.length > 0 ? 'No handoff is saved yet. Run "carry: Hand Off a Session".' : NO_SESSIONS
  const chosen = await pick(items, 'Open which handoff?', ifNone)
  if (chosen) await open(chosen.file)
}

export async function sync(project: Project): Promise<void> {
  await saveEdits(project)
  const handoff = await project.carry.sync()
  void window.showInformationMessage(handoff ? 'The handoff is synced.' : 'There is no handoff to sync yet.')
}
