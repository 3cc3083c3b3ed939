// The lists from which a command's subject is chosen.
import { window } from 'vscode'
import type { QuickPickItem } from 'vscode'
import { NO_SESSIONS } from './advice'
import type { Session } from './json'
import type { Ready } from './project'
import { activity, sessionTitle } from './rows'
import { details } from './text'

/** A command cannot do anything yet. The message says what to do, and is not shown as an error. */
export class NothingYet extends Error {}

/** The facts have a line of their own, so that no title can push them out of sight. */
export function sessionItems({ sessions }: Ready): (QuickPickItem & { session: Session })[] {
  return sessions.map(session => ({
    session,
    label: sessionTitle(session),
    detail: details(session.source, activity(session.updatedAt), session.branch),
  }))
}

export async function pick<T extends QuickPickItem>(
  items: T[],
  placeHolder: string,
  ifNone = NO_SESSIONS,
): Promise<T | undefined> {
  if (items.length === 0) throw new NothingYet(ifNone)
  return window.showQuickPick(items, { placeHolder, matchOnDetail: true })
}
