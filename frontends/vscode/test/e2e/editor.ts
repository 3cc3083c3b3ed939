// A real VS Code (code-server) with the .vsix installed, open in headless Chromium.
import { execFileSync, spawn } from 'node:child_process'
import type { ChildProcess } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { chromium, errors } from 'playwright-core'
import type { Browser, Locator, Page, WebSocketRoute } from 'playwright-core'
import { DEADLINE_MS, until } from '../until'

const VSIX = join(__dirname, '../../../carry.vsix')
const RETYPE_MS = 5_000
const SETTINGS = {
  'workbench.colorTheme': 'Dark Modern',
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'security.workspace.trust.startupPrompt': 'never',
  'terminal.integrated.gpuAcceleration': 'off',
  // The editor's own `git status` would hold the index's lock against the test's checkouts.
  'git.enabled': false,
  // On a busy machine, a view that opens late takes the focus.
  'workbench.quickOpen.closeOnFocusLost': false,
  'remote.autoForwardPorts': false,
  'files.autoSave': 'off',
  'breadcrumbs.enabled': false,
  'editor.minimap.enabled': false,
  'editor.wordWrap': 'on',
  'window.title': '${rootName}',
}

type View = 'Handoffs' | 'Sessions' | 'Rules'

export function given(name: string): string {
  const value = process.env[name]
  if (!value) throw new Error(`${name} is not set: run this test through frontends/e2e`)
  return value
}

export function write(path: string, text: string, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, text, { mode })
}

export class Editor {
  private constructor(
    private readonly server: ChildProcess,
    private readonly url: string,
    private readonly browser: Browser,
    readonly page: Page,
  ) {}

  /** Trust is set from the start, since the editor can miss an extension that it enables while it is still loading. */
  static async start(folders: 'trusted' | 'untrusted'): Promise<Editor> {
    const node = join(given('CODE_SERVER'), 'bin/node')
    const entry = join(given('CODE_SERVER'), 'share/code-server/out/node/entry.js')
    write(join(homedir(), '.local/share/code-server/User/settings.json'), JSON.stringify(SETTINGS))
    // No login shell's PATH in place of the test's, and no marketplace.
    const env = { ...process.env, VSCODE_CLI: '1', EXTENSIONS_GALLERY: '{}' }
    execFileSync(node, [entry, '--install-extension', VSIX], { env })
    const options = ['--bind-addr=127.0.0.1:0', '--auth=none', '--disable-telemetry', '--disable-update-check']
    if (folders === 'trusted') options.push('--disable-workspace-trust')
    const server = spawn(node, [entry, ...options], { env, stdio: ['ignore', 'pipe', 'pipe'] })
    let output = ''
    for (const stream of [server.stdout, server.stderr])
      stream.on('data', (data: Buffer) => (output += data.toString()))
    const address = () => /http:\/\/127\.0\.0\.1:\d+\//.exec(output)?.[0] ?? ''
    await until('code-server to listen', () => {
      if (server.exitCode !== null) throw new Error(`code-server ended:\n${output}`)
      return address() !== ''
    })
    const browser = await chromium.launch({ executablePath: given('CHROMIUM'), timeout: DEADLINE_MS })
    const page = await browser.newPage({
      viewport: { width: 1100, height: 760 },
      permissions: ['clipboard-read', 'clipboard-write'],
    })
    page.setDefaultTimeout(DEADLINE_MS)
    return new Editor(server, address(), browser, page)
  }

  async stop(): Promise<void> {
    await this.browser.close()
    this.server.kill()
  }

  async open(kind: 'folder' | 'workspace', path: string): Promise<void> {
    await this.page.goto(`${this.url}?${kind}=${encodeURIComponent(path)}`)
    await this.page.locator('.statusbar-item').first().waitFor()
  }

  /** Now and then code-server opens a workspace file without its folders, so it is opened until it has them. */
  async openWorkspace(path: string): Promise<void> {
    const empty = this.page.getByText('You have not yet added a folder')
    const filled = this.page.locator('.explorer-folders-view').getByRole('treeitem')
    await until('the workspace has its folders', async () => {
      await this.open('workspace', path)
      await empty.or(filled).first().waitFor()
      return !(await empty.isVisible())
    })
  }

  /**
   * Opens a folder over a connection that can lag. The function that it gives causes a change, and clicks while the news
   * of that change, which has `text` in it, is still on its way to the window.
   */
  async openWithLag(folder: string): Promise<(change: () => void, text: string, target: Locator) => Promise<void>> {
    let held: { message: string | Buffer; to: WebSocketRoute }[] | undefined
    await this.page.routeWebSocket(/./, to => {
      to.connectToServer().onMessage(message => (held ? held.push({ message, to }) : to.send(message)))
    })
    await this.open('folder', folder)
    return async (change, text, target) => {
      const late: typeof held = []
      held = late
      change()
      await until('the redraw', () => late.some(({ message }) => message.includes(text)))
      await target.click()
      held = undefined
      for (const { message, to } of late) to.send(message)
    }
  }

  status(text: string | RegExp): Locator {
    return this.page.locator('.statusbar-item').filter({ hasText: text })
  }

  notification(text: string): Locator {
    return this.page.locator('.notification-list-item').filter({ hasText: text })
  }

  async clearNotifications(): Promise<void> {
    await this.run('Notifications: Clear All Notifications')
  }

  view(name: View): Locator {
    return this.page.locator('.pane').filter({ has: this.page.getByRole('heading', { name, exact: true }) })
  }

  rows(view: View): Locator {
    return this.view(view).getByRole('treeitem')
  }

  /** Opens or folds a view. The editor draws only the rows that there is room for. */
  async expand(view: View, isExpanded: boolean): Promise<void> {
    const header = this.view(view).locator('.pane-header')
    if ((await header.getAttribute('aria-expanded')) !== String(isExpanded)) await header.locator('.title').click()
  }

  /** Presses one of the buttons that a row shows under the pointer. */
  async press(row: Locator, button: string): Promise<void> {
    await row.hover()
    await row.getByRole('button', { name: button }).click()
  }

  /** A menu ignores a click that comes just after it has opened. */
  async chooseInMenu(item: string): Promise<void> {
    const entry = this.page.getByRole('menuitem', { name: item })
    await entry.hover()
    await this.page.keyboard.press('Enter')
  }

  /** The open file that has `text` in sight, on one line of the screen. */
  document(text: string): Locator {
    return this.page.locator('.editor-instance .view-lines').filter({ hasText: text })
  }

  /** Types at the start of a line of the file in front, and leaves it unsaved. */
  async insert(line: number, text: string): Promise<void> {
    await this.search('')
    await this.input.fill(`:${line}`)
    await this.choices(`line ${line}`).waitFor()
    await this.input.press('Enter')
    await this.page.locator('.editor-instance .monaco-editor.focused').waitFor()
    await this.page.keyboard.insertText(text)
    await this.page.locator('.tab.active.dirty').waitFor()
  }

  async save(): Promise<void> {
    await this.page.keyboard.press('Control+s')
    await this.page.locator('.tab.dirty').waitFor({ state: 'detached' })
  }

  /** Answers the input box that has this title. */
  async answer(title: string, text: string): Promise<void> {
    const box = this.page.locator('.quick-input-title').filter({ hasText: title })
    await box.waitFor()
    await this.input.fill(text)
    await this.input.press('Enter')
    // The box stays until the extension has checked the text, and opening the palette before then would cancel it.
    await box.waitFor({ state: 'hidden' })
  }

  get input(): Locator {
    return this.page.locator('.quick-input-box input')
  }

  async showSidebar(): Promise<void> {
    await this.run('carry: Focus on Handoffs View')
  }

  async widenSidebar(pixels: number): Promise<void> {
    const box = await this.page.locator('.part.sidebar').boundingBox()
    if (!box) throw new Error('the sidebar is hidden')
    const [x, y] = [box.x + box.width, box.y + box.height - 20]
    await this.page.mouse.move(x, y)
    await this.page.mouse.down()
    await this.page.mouse.move(x + pixels, y)
    await this.page.mouse.up()
    await this.page.mouse.move(x, y)
  }

  /** Types in the command palette. The editor drops a key that is pressed while it moves the focus. */
  async search(command: string): Promise<void> {
    await until('the command palette', async () => {
      await this.page.keyboard.press('F1')
      return this.input.isVisible()
    })
    await this.input.fill(`>${command}`)
  }

  /**
   * Waits until the palette has `command` in focus. It looks for commands only when its text changes, so one from an
   * extension that loads late has to be typed again.
   */
  async find(command: string): Promise<void> {
    const focused = this.choices(command).and(this.page.locator('.focused'))
    await until(`the command "${command}"`, async () => {
      await this.search(command)
      try {
        await focused.waitFor({ timeout: RETYPE_MS })
        return true
      } catch (error) {
        if (!(error instanceof errors.TimeoutError)) throw error
        await this.search('')
        return false
      }
    })
  }

  /** A click could land on another command, since the palette reuses its rows while it filters. */
  async run(command: string): Promise<void> {
    await this.find(command)
    await this.input.press('Enter')
  }

  choices(text: string): Locator {
    return this.page.locator('.quick-input-list .monaco-list-row').filter({ hasText: text })
  }

  async pick(text: string): Promise<void> {
    await this.choices(text).first().click()
  }

  async screenshot(name: string): Promise<void> {
    if (process.env.SCREENSHOTS) await this.page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) })
  }
}
