// What surrounds each change to a project's handoffs: saving the user's edits, progress, and one at a time.
import { ProgressLocation, Uri, window, workspace } from 'vscode'
import type { TextDocument } from 'vscode'
import type { Job } from './carry'
import { NothingYet } from './picks'
import type { Project } from './project'

const ACTIVE = /[\\/]\.carry[\\/]handoff\.md$/

const busy = new WeakSet<Project>()

export function isHandoff({ view }: Project, { fileName }: TextDocument): boolean {
  const stored = view.kind === 'ready' ? view.handoffs : []
  return ACTIVE.test(fileName) || stored.some(handoff => Uri.file(handoff.path).fsPath === fileName)
}

/** carry reads edits from the disk, and then writes those files anew. */
export async function saveEdits(project: Project): Promise<void> {
  for (const document of workspace.textDocuments.filter(document => document.isDirty)) {
    if (isHandoff(project, document) && !(await document.save()) && document.isDirty) {
      throw new Error(
        'Your edits to a handoff could not be saved, so carry stopped. Save them, and try again. If the editor says ' +
          'that the file is newer, you can overwrite it: carry takes in only what you changed.',
      )
    }
  }
}

export function checkIdle(project: Project): void {
  if (busy.has(project))
    throw new NothingYet('carry is still writing a handoff. Wait for that, or press its Cancel button.')
}

/** Runs `work` under a notification with a Cancel button, since a summarizer may take minutes. */
export async function writeHandoff<T>(project: Project, work: (job: Job) => Promise<T>): Promise<T> {
  checkIdle(project)
  busy.add(project)
  try {
    await saveEdits(project)
    const options = { location: ProgressLocation.Notification, title: 'Writing the handoff…', cancellable: true }
    return await window.withProgress(options, (_, token) => {
      const controller = new AbortController()
      token.onCancellationRequested(() => controller.abort())
      return work({ signal: controller.signal, told: new Set() })
    })
  } finally {
    busy.delete(project)
  }
}
