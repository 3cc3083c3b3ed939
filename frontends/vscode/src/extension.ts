// The entry point. The manifest keeps the editor from loading it in an untrusted workspace.
import { window, workspace } from 'vscode'
import type { ExtensionContext } from 'vscode'
import { registerCommands } from './commands'
import { Keys } from './keys'
import { Projects } from './projects'
import { showSidebar, showStatusBar } from './views'

/** Ages, and staleness after a commit, change with no word from `carry watch`. */
const REFRESH_MS = 60_000

export function activate(context: ExtensionContext): void {
  const log = window.createOutputChannel('carry', { log: true })
  const keys = new Keys(context.secrets)
  const projects = new Projects(keys, log)
  const refreshIfFocused = () => {
    if (window.state.focused) void projects.refresh()
  }
  const timer = setInterval(refreshIfFocused, REFRESH_MS)
  context.subscriptions.push(
    log,
    projects,
    ...showSidebar(projects),
    ...showStatusBar(projects),
    ...registerCommands(projects, keys, log),
    window.onDidChangeWindowState(refreshIfFocused),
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
