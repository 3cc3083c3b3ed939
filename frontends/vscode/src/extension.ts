// The entry point. The manifest keeps the editor from loading it in an untrusted workspace.
import { window, workspace } from 'vscode'
import type { ExtensionContext } from 'vscode'
import { registerCommands } from './commands'
import { Keys } from './keys'
import { Projects } from './projects'
import { Reports } from './reports'
import { showSidebar, showStatusBar } from './views'
import { isHandoff } from './work'

/** Ages, and staleness after a commit, change with no word from `carry watch`. */
const REFRESH_MS = 60_000

export function activate(context: ExtensionContext): void {
  const log = window.createOutputChannel('carry', { log: true })
  const keys = new Keys(context.secrets)
  const projects = new Projects(keys, log)
  const reports = new Reports()
  const refreshIfFocused = () => {
    if (window.state.focused) void projects.refresh()
  }
  const timer = setInterval(refreshIfFocused, REFRESH_MS)
  context.subscriptions.push(
    log,
    projects,
    reports,
    ...showSidebar(projects),
    ...showStatusBar(projects),
    ...registerCommands(projects, keys, reports),
    window.onDidChangeWindowState(refreshIfFocused),
    // An edit to a handoff may add or revoke a rule.
    workspace.onDidSaveTextDocument(document => {
      for (const project of projects.all) if (isHandoff(project, document)) void project.refresh()
    }),
    workspace.onDidChangeWorkspaceFolders(() => projects.reload()),
    workspace.onDidChangeConfiguration(change => {
      if (change.affectsConfiguration('carry')) projects.reload()
    }),
    {
      dispose: () => clearInterval(timer),
    },
  )
  projects.reload()
}
