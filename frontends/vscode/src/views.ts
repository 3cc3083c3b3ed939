// Draws the sidebar and the status bar item.
//
// Nothing here gives a click one of carry's commands with arguments. The editor keeps those under an id that the next
// redraw discards, so a click during a refresh would fail. Built-in commands and commands without arguments stay valid.
import {
  commands,
  EventEmitter,
  StatusBarAlignment,
  ThemeIcon,
  TreeItem,
  TreeItemCollapsibleState,
  Uri,
  window,
} from 'vscode'
import type { ExtensionContext } from 'vscode'
import type { Projects } from './projects'
import { handoffRows, sessionRows, topRows } from './rows'
import type { Row } from './rows'
import { ruleRows } from './rule-rows'
import { statusItem } from './status'

const STATUS_CLICK = 'carry.statusClick'

function treeItem(row: Row): TreeItem {
  const item = new TreeItem(row.label)
  item.id = row.id
  item.description = row.description
  item.tooltip = row.tooltip ?? row.label
  item.iconPath = new ThemeIcon(row.icon)
  if (row.children)
    item.collapsibleState = row.isExpanded ? TreeItemCollapsibleState.Expanded : TreeItemCollapsibleState.Collapsed
  item.contextValue = row.kind
  if (row.label === '') item.accessibilityInformation = { label: row.description ?? '' }
  if (row.file) item.command = { command: 'vscode.open', title: 'Open', arguments: [Uri.file(row.file)] }
  return item
}

function showTree(id: string, projects: Projects, rowsOf: typeof handoffRows): ExtensionContext['subscriptions'] {
  const changes = new EventEmitter<void>()
  let drawn = ''
  // While a tree is redrawn, the editor cannot tell which row a button belongs to.
  const drawIfChanged = () => {
    const rows = JSON.stringify(topRows(projects.all, rowsOf), (key, value: unknown) =>
      key === 'project' ? null : value,
    )
    if (rows !== drawn) changes.fire()
    drawn = rows
  }
  const tree = window.registerTreeDataProvider<Row>(id, {
    onDidChangeTreeData: changes.event,
    getTreeItem: treeItem,
    getChildren: row => row?.children ?? (row ? [] : topRows(projects.all, rowsOf)),
  })
  return [tree, changes, projects.onDidChange(drawIfChanged)]
}

export function showSidebar(projects: Projects): ExtensionContext['subscriptions'] {
  // The manifest's welcome texts and buttons depend on these.
  const tellState = () => {
    const hasWork = projects.all.some(
      ({ view }) => view.kind === 'ready' && view.sessions.length + view.handoffs.length > 0,
    )
    void commands.executeCommand('setContext', 'carry.state', projects.all[0]?.view.kind)
    void commands.executeCommand('setContext', 'carry.hasWork', hasWork)
  }
  return [
    ...showTree('carry.handoffs', projects, handoffRows),
    ...showTree('carry.sessions', projects, sessionRows),
    ...showTree('carry.rules', projects, ruleRows),
    projects.onDidChange(tellState),
  ]
}

export function showStatusBar(projects: Projects): ExtensionContext['subscriptions'] {
  const item = window.createStatusBarItem('carry.status', StatusBarAlignment.Left)
  item.name = 'carry'
  item.command = STATUS_CLICK
  const click = async () => {
    const project = projects.active()
    const shown = project && statusItem(project)
    if (shown) await commands.executeCommand(shown.command, { project })
  }
  const draw = () => {
    const project = projects.active()
    const shown = project && statusItem(project)
    if (!shown) {
      item.hide()
      return
    }
    item.text = shown.text
    item.tooltip = shown.tooltip
    item.show()
  }
  return [
    item,
    commands.registerCommand(STATUS_CLICK, click),
    projects.onDidChange(draw),
    window.onDidChangeActiveTextEditor(draw),
  ]
}
