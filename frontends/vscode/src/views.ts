// Draws the sidebar and the status bar item.
import { commands, StatusBarAlignment, ThemeIcon, TreeItem, TreeItemCollapsibleState, window } from 'vscode'
import type { ExtensionContext } from 'vscode'
import type { Projects } from './projects'
import { branchRows, sessionRows, statusItem, topRows } from './rows'
import type { Row } from './rows'

function treeItem(row: Row): TreeItem {
  const item = new TreeItem(row.label)
  item.id = row.id
  item.description = row.description
  item.tooltip = row.tooltip ?? row.label
  item.iconPath = new ThemeIcon(row.icon)
  if (row.children)
    item.collapsibleState = row.isExpanded ? TreeItemCollapsibleState.Expanded : TreeItemCollapsibleState.Collapsed
  if (row.session) item.contextValue = 'session'
  if (row.handoff) item.command = { command: 'carry.openHandoff', title: 'Open', arguments: [row] }
  return item
}

export function showSidebar(projects: Projects): ExtensionContext['subscriptions'] {
  const tree = (id: string, rowsOf: typeof branchRows) =>
    window.registerTreeDataProvider<Row>(id, {
      onDidChangeTreeData: projects.onDidChange,
      getTreeItem: treeItem,
      getChildren: row => row?.children ?? (row ? [] : topRows(projects.all, rowsOf)),
    })
  // The manifest's welcome texts depend on this.
  const tellState = () => void commands.executeCommand('setContext', 'carry.state', projects.all[0]?.view.kind)
  return [tree('carry.handoffs', branchRows), tree('carry.sessions', sessionRows), projects.onDidChange(tellState)]
}

export function showStatusBar(projects: Projects): ExtensionContext['subscriptions'] {
  const item = window.createStatusBarItem('carry.status', StatusBarAlignment.Left)
  item.name = 'carry'
  const draw = () => {
    const project = projects.active()
    const shown = project && statusItem(project)
    if (!shown) {
      item.hide()
      return
    }
    item.text = shown.text
    item.tooltip = shown.tooltip
    item.command = { command: shown.command, title: shown.text, arguments: [{ project }] }
    item.show()
  }
  return [item, projects.onDidChange(draw), window.onDidChangeActiveTextEditor(draw)]
}
