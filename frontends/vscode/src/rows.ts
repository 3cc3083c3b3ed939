// What the sidebar and the status bar show, as data. Every text in it has been through `plain`.
import type { SavedHandoff, Session, Status } from './carry'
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
  /** What a click opens. */
  file?: string
  session?: Session
}

function handoffRow(project: Project, handoff: SavedHandoff, status: Status): Row {
  // The active handoff is opened from the work tree, where carry takes in edits.
  const active = handoff.current && handoff.branch === status.branch ? status.handoff : undefined
  return {
    project,
    file: active?.path ?? handoff.path,
    id: `${project.folder}\0${handoff.path}`,
    label: handoff.current ? 'Latest handoff' : plain(handoff.name),
    description: ago(handoff.updated),
    tooltip: details(handoff.name, ago(handoff.updated), handoff.path),
    icon: handoff.current ? 'note' : 'history',
  }
}

/** A row a branch: the checked-out one first, then as carry orders them. */
export function branchRows(project: Project, { status, handoffs }: Ready): Row[] {
  const branches = [...new Set(handoffs.map(handoff => handoff.branch))]
  branches.sort((a, b) => Number(b === status.branch) - Number(a === status.branch))
  return branches.map(branch => {
    const isCheckedOut = branch === status.branch
    return {
      project,
      // The editor remembers by id whether a row is open, so the id changes with a checkout.
      id: `${project.folder}\0${branch ?? ''}\0${String(isCheckedOut)}`,
      label: plain(branch ?? project.name),
      description: isCheckedOut ? details(branch && 'current', status.handoff?.stale && 'stale') : undefined,
      icon: branch === null ? 'folder' : 'git-branch',
      isExpanded: isCheckedOut,
      children: handoffs
        .filter(handoff => handoff.branch === branch)
        .map(handoff => handoffRow(project, handoff, status)),
    }
  })
}

export function sessionRows(project: Project, { sessions }: Ready): Row[] {
  return sessions.map((session, index) => ({
    project,
    session,
    id: `${project.folder}\0${session.id}\0${index}`,
    label: plain(session.summary ?? '') || plain(session.id),
    description: details(session.source, ago(session.updatedAt), session.branch),
    tooltip: details(session.source, ago(session.updatedAt), session.branch, session.id, session.summary),
    icon: 'comment-discussion',
  }))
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
  return shown.map(project => ({
    project,
    id: project.folder,
    label: plain(project.name),
    icon: 'root-folder',
    isExpanded: true,
    children: inside(project),
  }))
}

export function statusItem({ view, name }: Project): { text: string; tooltip: string; command: string } | undefined {
  switch (view.kind) {
    case 'loading':
      return undefined
    case 'missing':
      return {
        text: '$(warning) Handoff',
        tooltip: 'The carry program was not found. Click to see how to get it.',
        command: 'carry.getCarry',
      }
    case 'failed':
      return { text: '$(error) Handoff', tooltip: plain(view.message), command: 'carry.refresh' }
    case 'ready': {
      const { line, handoff } = view.status
      const lines = [
        details(name, handoff?.description),
        handoff?.stale && plain(`Stale: ${handoff.stale}`),
        'Click to go on in another assistant.',
      ]
      return { text: plain(line), tooltip: lines.filter(Boolean).join('\n'), command: 'carry.switchAssistant' }
    }
  }
}
