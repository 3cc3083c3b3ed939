// Switch Assistant and Copy: which handoff is meant, and the steps that get it to its destination.
import { ProgressLocation, QuickPickItemKind, window } from 'vscode'
import type { QuickPickItem } from 'vscode'
import type { Subject } from './carry'
import { destinationItems, toClipboard } from './destinations'
import type { Destination } from './destinations'
import type { Session } from './json'
import { pick, sessionItems } from './picks'
import type { Project, Ready } from './project'
import { activity, sessionTitle } from './rows'
import type { Row } from './rows'
import { Cancelled } from './run'
import { details, plain } from './text'
import { checkIdle, writeHandoff } from './work'

const WITHOUT_SUMMARY = 'Go On Without a Summary'

type Choice = QuickPickItem & { subject: Subject }

/** The project as it is now, and the handoff that the status bar names, if the branch has one or can have one. */
async function survey(project: Project): Promise<{ view: Ready; ofBranch?: Choice }> {
  return window.withProgress({ location: ProgressLocation.Window, title: 'Reading the sessions' }, async () => {
    const view = await project.ready()
    const { branch } = view.status
    const preview = await project.carry.preview(branch)
    const handoff = preview ?? view.status.handoff
    if (!handoff) return { view }
    const label = plain(`Handoff of ${branch ?? project.name}: ${handoff.description || 'no task yet'}`)
    const detail = details('the one in the status bar', activity(handoff.updated))
    return { view, ofBranch: { label, detail, subject: { branch, hasWork: preview !== undefined } } }
  })
}

function ofSession(session: Session): Choice {
  return { label: `Handoff of the session: ${sessionTitle(session)}`, subject: { session } }
}

async function pickSubject(view: Ready, ofBranch: Choice | undefined, question: string): Promise<Choice | undefined> {
  const chosen = await pick([...(ofBranch ? [ofBranch] : []), ...sessionItems(view)], question)
  return chosen && 'session' in chosen ? ofSession(chosen.session) : chosen
}

/** After Cancel, the user may still have the handoff as carry writes it by itself. */
async function deliver(project: Project, subject: Subject, destination: Destination): Promise<void> {
  try {
    await writeHandoff(project, async job => {
      await project.carry.summarize(subject, job)
      await destination(project, subject, job)
    })
  } catch (error) {
    if (!(error instanceof Cancelled)) throw error
    if (await window.showInformationMessage('Cancelled. The handoff went nowhere.', WITHOUT_SUMMARY)) {
      await writeHandoff(project, job => destination(project, subject, job))
    }
  }
}

export async function copy(project: Project, row?: Partial<Row>): Promise<void> {
  checkIdle(project)
  let choice = row?.session && ofSession(row.session)
  if (!choice) {
    const { view, ofBranch } = await survey(project)
    const isOnlyChoice = ofBranch && view.sessions.every((it, at) => at === 0 && it.branch === view.status.branch)
    choice = isOnlyChoice ? ofBranch : await pickSubject(view, ofBranch, 'Copy which handoff?')
  }
  if (choice) await deliver(project, choice.subject, toClipboard)
}

export async function switchAssistant(project: Project, row?: Partial<Row>): Promise<void> {
  checkIdle(project)
  const [{ view, ofBranch }, destinations] = await Promise.all([survey(project), destinationItems(project)])
  const pickAnother = () => pickSubject(view, ofBranch, 'Go on from which session?')
  const another: (typeof destinations)[number][] = [
    { label: 'another handoff', kind: QuickPickItemKind.Separator },
    { label: '$(history) Choose a session…' },
  ]
  const items = view.sessions.length > 0 ? [...destinations, ...another] : destinations
  let choice = row?.session ? ofSession(row.session) : (ofBranch ?? (await pickAnother()))
  while (choice) {
    const chosen = await window.showQuickPick(items, { title: choice.label, placeHolder: 'Go on with it in…' })
    if (chosen?.go) return deliver(project, choice.subject, chosen.go)
    choice = chosen && (await pickAnother())
  }
}
