// Shows a report in a read-only editor. It is plain text, so nothing that a session said can become a link or an image.
import { EventEmitter, Uri, window, workspace } from 'vscode'
import type { ExtensionContext, TextDocumentShowOptions } from 'vscode'

const SCHEME = 'carry-report'

export class Reports {
  private readonly texts = new Map<string, string>()
  private readonly changes = new EventEmitter<Uri>()
  private readonly subscriptions: ExtensionContext['subscriptions'] = [
    this.changes,
    workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: this.changes.event,
      provideTextDocumentContent: uri => this.texts.get(uri.path) ?? 'This report is gone. Run its command again.',
    }),
    workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === SCHEME && this.texts.delete(uri.path)),
  ]

  async show(title: string, text: string, options?: TextDocumentShowOptions): Promise<void> {
    // The ending sets the language.
    const uri = Uri.from({ scheme: SCHEME, path: `/${title}.txt` })
    this.texts.set(uri.path, text)
    this.changes.fire(uri)
    await window.showTextDocument(uri, options)
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose()
  }
}
