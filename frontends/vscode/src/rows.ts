// What the Handoffs and Sessions views show, as data. Every text in it has been through `plain`.
import type { Rule, SavedHandoff, Session, Status } from './json'
import type { Project, Ready } from './project'
import { ago, details, plain } from './text'

/** A row of the sidebar. A command that is run from one gets it as its argument. */
export interface Row {
  project: Project
  id: string
  label: string
  description?: string
  tooltip?: string
  icon: string
  children?: Row[]
  isExpanded?: boolean
  /** What the manifest's menus know it by. */
  kind?: 'session' | 'lastingRule' | 'passingRule'
  /** What a click opens. */
  file?: string
  session?: Session
  rule?: Rule
}

/** The time of a session's last message, or of the last thing that a handoff tells of. */
export function activity(time: string): string {
  return `active ${ago(time)}`
}

export function sessionTitle(session: Session): string {
  return plain(session.summary ?? '') || plain(session.id)
}

export function handoffTitle(handoff: SavedHandoff): string {
  return plain(handoff.name) || 'No task yet'
}

/** The checked-out branch's handoff is opened from the work tree, where assistants read it. */
export function handoffFile(handoff: SavedHandoff, status: Status): string {
  return (handoff.current && handoff.branch === status.branch ? status.handoff : undefined)?.path ?? handoff.path
}

/** A row, and below it one with its facts, which a long title would push out of sight. The two act alike. */
export function withFacts(row: Row, facts: string): Row[] {
  return [row, { ...row, id: `${row.id}\0facts`, label: '', description: facts, icon: 'blank' }]
}

/** A row a branch: the checked-out one first, then in the order of `items`. */
function byBranch<T extends { branch: string | null }>(
  project: Project,
  status: Status,
  items: T[],
  rowsOf: (item: T) => Row[],
): Row[] {
  const branches = [...new Set(items.map(item => item.branch))]
  branches.sort((a, b) => Number(b === status.branch) - Number(a === status.branch))
  return branches.map(branch => {
    const isCheckedOut = branch === status.branch
    return {
      project,
      // The editor remembers by id whether a row is open, so the id changes with a checkout.
      id: `${project.folder}\0${branch ?? ''}\0${String(isCheckedOut)}`,
      label: plain(branch ?? (isCheckedOut ? project.name : 'No branch recorded')),
      description: isCheckedOut && branch !== null ? 'checked out' : undefined,
      icon: branch === null ? 'folder' : 'git-branch',
      isExpanded: isCheckedOut,
      children: items.filter(item => item.branch === branch).flatMap(rowsOf),
    }
  })
}

export function handoffRows(project: Project, { status, handoffs }: Ready): Row[] {
  return byBranch(project, status, handoffs, handoff => {
    const isStale = handoff.current && handoff.branch === status.branch && status.handoff?.stale
    const facts = details(handoff.current ? 'latest' : 'named copy', activity(handoff.updated), isStale ? 'stale' : '')
    const row = {
      project,
      file: handoffFile(handoff, status),
      id: `${project.folder}\0${handoff.path}`,
      label: handoffTitle(handoff),
      tooltip: [handoffTitle(handoff), facts, 'Click to read it. carry takes in your edits.'].join('\n'),
      icon: handoff.current ? 'note' : 'history',
    }
    return withFacts(row, facts)
  })
}

export function sessionRows(project: Project, { status, sessions }: Ready): Row[] {
  const numbered = sessions.map((session, index) => ({ branch: session.branch, session, index }))
  const branches = byBranch(project, status, numbered, ({ session, index }) => {
    const facts = details(session.source, activity(session.updatedAt))
    const row: Row = {
      project,
      session,
      kind: 'session',
      id: `${project.folder}\0${session.id}\0${index}`,
      label: sessionTitle(session),
      tooltip: `${sessionTitle(session)}\n${details(facts, session.branch, session.id)}`,
      icon: 'comment-discussion',
    }
    return withFacts(row, facts)
  })
  return branches.map(branch => ({ ...branch, isExpanded: true }))
}

/** The top rows of a view. With several folders, each has a row of its own. */
export function topRows(projects: readonly Project[], rowsOf: (project: Project, view: Ready) => Row[]): Row[] {
  const inside = (project: Project): Row[] => {
    const { view } = project
    if (view.kind === 'failed')
      return [{ project, id: `${project.folder}\0`, label: plain(view.message), icon: 'error' }]
    return view.kind === 'ready' ? rowsOf(project, view) : []
  }
  const shown = projects.filter(project => project.view.kind !== 'missing')
  if (shown.length <= 1) return shown.flatMap(inside)
  return shown.map(project => {
    const children = inside(project)
    const description = children.length === 0 ? 'none yet' : undefined
    const label = plain(project.name)
    return { project, id: project.folder, label, description, icon: 'root-folder', isExpanded: true, children }
  })
}
