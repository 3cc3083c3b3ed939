// "Why This Line?": the request, the edit and the reply behind the line that the cursor is on.
import { basename } from 'node:path'
import { ProgressLocation, ViewColumn, window } from 'vscode'
import { NothingYet } from './picks'
import type { Projects } from './projects'
import type { Reports } from './reports'

export async function whyThisLine(projects: Projects, reports: Reports): Promise<void> {
  const editor = window.activeTextEditor
  const project = editor && projects.holding(editor.document.uri)
  if (!project) throw new NothingYet("Put the cursor on a line in one of this workspace's files, and ask again.")
  const { document, selection } = editor
  // The cursor may stand on the empty line that the editor shows after a file's last.
  const isPastEnd = selection.active.line === document.lineCount - 1 && document.lineAt(selection.active).text === ''
  if (isPastEnd) throw new NothingYet('That line is empty. Put the cursor on another, and ask again.')
  const line = selection.active.line + 1
  if (document.isDirty) {
    const message = 'carry reads the saved file, in which this line may have another number.'
    if (!(await window.showInformationMessage(message, 'Save and Ask')) || !(await document.save())) return
  }
  const answer = await window.withProgress({ location: ProgressLocation.Window, title: 'Searching the sessions' }, () =>
    project.carry.why(document.fileName, line),
  )
  const title = `Why line ${line} of ${basename(document.fileName)}`
  await reports.show(title, answer, { viewColumn: ViewColumn.Beside, preserveFocus: true })
}
