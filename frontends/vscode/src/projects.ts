// The workspace's folders, each a project of its own.
import { EventEmitter, window, workspace } from 'vscode'
import type { LogOutputChannel, Uri, WorkspaceFolder } from 'vscode'
import { Carry } from './carry'
import type { Keys } from './keys'
import * as notify from './notify'
import { NothingYet } from './picks'
import { Project } from './project'
import { programAt } from './run'
import { plain } from './text'

export class Projects {
  all: Project[] = []
  private readonly changes = new EventEmitter<void>()
  readonly onDidChange = this.changes.event

  constructor(
    private readonly keys: Keys,
    private readonly log: LogOutputChannel,
  ) {}

  /** Starts over from the folders and the settings as they are now. */
  reload(): void {
    for (const project of this.all) project.dispose()
    const folders = workspace.workspaceFolders ?? []
    this.all = folders.filter(folder => folder.uri.scheme === 'file').map(folder => this.create(folder))
    this.changes.fire()
    void this.refresh()
  }

  async refresh(): Promise<void> {
    await Promise.all(this.all.map(project => project.refresh()))
  }

  holding(file: Uri): Project | undefined {
    const folder = file.scheme === 'file' ? workspace.getWorkspaceFolder(file) : undefined
    return this.all.find(project => project.folder === folder?.uri.fsPath)
  }

  /** The project of the file being edited, or else the first. */
  active(): Project | undefined {
    const uri = window.activeTextEditor?.document.uri
    return (uri && this.holding(uri)) ?? this.all[0]
  }

  /** Asks only if there are several. */
  async pick(): Promise<Project | undefined> {
    if (this.all.length === 0) throw new NothingYet('Open a folder first: carry works on one project at a time.')
    if (this.all.length === 1) return this.all[0]
    const active = this.active()
    const items = this.all.map(project => ({ project, label: plain(project.name), description: plain(project.folder) }))
    items.sort((a, b) => Number(b.project === active) - Number(a.project === active))
    return (await window.showQuickPick(items, { placeHolder: 'Which folder?' }))?.project
  }

  dispose(): void {
    for (const project of this.all) project.dispose()
    this.changes.dispose()
  }

  private create({ name, uri }: WorkspaceFolder): Project {
    const warn = (text: string) => this.log.warn(plain(`${name}: ${text}`))
    const changed = () => this.changes.fire()
    const tell = (text: string, isWarning: boolean) => (isWarning ? notify.warn(text) : notify.inform(text))
    const carry = new Carry({
      program: programAt(workspace.getConfiguration('carry').get('path', '')),
      folder: uri.fsPath,
      keys: () => this.keys.all(),
      warn,
      tell,
    })
    return new Project(name, uri.fsPath, carry, { changed, warn })
  }
}
