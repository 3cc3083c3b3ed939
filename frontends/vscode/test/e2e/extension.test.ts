// The extension as a user meets it, with the real carry program. The tests run in order.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import { until } from '../until'
import { Editor, given, write } from './editor'

const home = homedir()
const shop = join(home, 'shop')
const site = join(home, 'site')
const bin = join(home, 'bin')
const config = join(home, '.config/carry/config.toml')
const RULE = 'Use Decimal instead of float for money'
const KEY = ['open', 'sesame'].join('-')
const SUMMARY = 'Refunds work, and lack tests.'
/** Only the extension's commands are to make handoffs here, not the watcher. */
const CONFIG = 'idle_seconds = 3600\n'
const MARKUP = 'Fix $(bug) and [this](command:carry.sync)'

let editor: Editor
let sessions = 0
let isBroken = false

function git(folder: string, ...args: string[]): void {
  execFileSync('git', ['-C', folder, ...args], { stdio: 'pipe' })
}

function repository(folder: string): void {
  write(join(folder, 'README.md'), 'A shop.\n')
  git(folder, 'init', '--initial-branch=main')
  git(folder, 'add', '.')
  git(folder, 'commit', '--message=Add the cart')
}

/** Writes a Claude Code session of one turn. */
function session(cwd: string, gitBranch: string, prompt: string, reply: string): void {
  const sessionId = `${++sessions}`.repeat(8) + '-0000-4000-8000-000000000000'
  const common = { sessionId, cwd, gitBranch, timestamp: new Date().toISOString() }
  const records = [
    {
      type: 'user',
      uuid: 'a',
      parentUuid: null,
      origin: { kind: 'human' },
      message: { role: 'user', content: prompt },
    },
    {
      type: 'assistant',
      uuid: 'b',
      parentUuid: 'a',
      message: { role: 'assistant', content: [{ type: 'text', text: reply }] },
    },
  ]
  const path = join(home, '.claude/projects', cwd.replace(/[^A-Za-z0-9]/g, '-'), `${sessionId}.jsonl`)
  write(path, records.map(record => `${JSON.stringify({ ...common, ...record })}\n`).join(''))
}

/** Puts carry on the PATH, behind a script that records each command and the key it was given. */
function installCarry(): void {
  write(
    join(bin, 'carry'),
    `#!/bin/sh\necho "$* key=$OPENAI_API_KEY" >>~/calls\nexec '${given('CARRY_BIN')}' "$@"\n`,
    0o755,
  )
}

function read(path: string): string {
  return existsSync(path) ? readFileSync(path, 'utf8') : ''
}

/** Runs `git checkout`, and waits until the status bar, the sidebar and the active handoff have followed. */
async function checkOut(branch: string): Promise<void> {
  git(shop, 'checkout', branch)
  await editor.status(`Handoff · ${branch} ·`).waitFor()
  await editor.rows('Handoffs').first().filter({ hasText: branch }).waitFor()
  await until('the active handoff', () => read(join(shop, '.carry/handoff.md')).includes(`shop · ${branch}\n`))
}

async function copy(): Promise<string> {
  await editor.run('Notifications: Clear All Notifications')
  await editor.run('carry: Copy Handoff to Clipboard')
  await editor.notification('on the clipboard').filter({ hasText: 'in force' }).waitFor()
  return editor.page.evaluate<string>('navigator.clipboard.readText()')
}

/** Each step builds on those before it, so after a failure the rest would only wait out their deadlines. */
function step(name: string, body: () => Promise<void>): void {
  test(name, async t => {
    if (isBroken) {
      t.skip('an earlier step failed')
      return
    }
    try {
      await body()
    } catch (error) {
      isBroken = true
      t.diagnostic(`the window showed: ${await editor.page.locator('body').innerText()}`)
      throw error
    } finally {
      await editor.screenshot(name.replace(/\W+/g, '-'))
    }
  })
}

before(async () => {
  given('CARRY_BIN')
  process.env.PATH = `${bin}:${process.env.PATH ?? ''}`
  write(join(home, '.gitconfig'), '[user]\nname = Dev\nemail = dev@example.test\n')
  write(config, CONFIG)
  write(join(bin, 'codex'), '#!/bin/sh\necho "$* key=$OPENAI_API_KEY" >~/codex-call\nexec cat\n', 0o755)
  repository(shop)
  repository(site)
  session(shop, 'main', 'Add discount codes to the cart total.', 'Discount codes now apply before shipping.')
  git(shop, 'checkout', '-b', 'feature/payments')
  session(
    shop,
    'feature/payments',
    `Add refunds. ${RULE}.`,
    'Refunds are in `src/refund.py`. Their tests are not written yet.',
  )
  session(site, 'main', MARKUP, 'Fixed.')
  editor = await Editor.start('trusted')
})

after(() => editor.stop())

step('without the program it says how to get it', async () => {
  await editor.open('folder', shop)
  await editor.status('Handoff').click()
  await editor.notification('cargo install').waitFor()
  await editor.showSidebar()
  await editor.page.getByRole('button', { name: 'Look Again' }).waitFor()
})

step('the sidebar lists the sessions', async () => {
  installCarry()
  await editor.run('Notifications: Clear All Notifications')
  await editor.run('carry: Refresh')
  await editor.rows('Sessions').filter({ hasText: 'Add refunds' }).waitFor()
  assert.equal(await editor.rows('Sessions').count(), 2)
})

step('it hands off a session', async () => {
  await editor.run('carry: Hand Off a Session')
  await editor.pick('Add discount codes')
  await editor.notification('Handoff saved').waitFor()
  const row = editor.rows('Sessions').filter({ hasText: 'Add refunds' })
  await row.hover()
  await row.getByRole('button', { name: 'Hand Off a Session' }).click()
  await until('the handoff', () => read(join(shop, '.carry/handoff.md')).includes(RULE))
  await editor.status(/Handoff · feature\/payments · (just now|\d+[sm] ago)/).waitFor()
  await editor.rows('Handoffs').first().filter({ hasText: 'feature/payments' }).waitFor()
  // The rows move until the named copy is among them.
  await editor.rows('Handoffs').filter({ hasText: 'claude: Add refunds' }).waitFor()
  await editor.rows('Handoffs').filter({ hasText: 'Latest handoff' }).click()
  await editor.page.getByRole('tab', { name: /^handoff\.md/ }).waitFor()
  await editor.page
    .locator('.view-line')
    .filter({ hasText: /Next\sstep/ })
    .first()
    .waitFor()
  await editor.run('Notifications: Clear All Notifications')
  await editor.widenSidebar(150)
})

step('the status bar follows a checkout', async () => {
  await checkOut('main')
  await checkOut('feature/payments')
})

step("it copies the checked-out branch's handoff, though the newest session is another branch's", async () => {
  await checkOut('main')
  const copied = await copy()
  assert.ok(copied.includes('Add discount codes') && !copied.includes(RULE), copied)
  await checkOut('feature/payments')
})

step("a key reaches the summarizer, through carry's environment alone", async () => {
  const authorizations: unknown[] = []
  const model = createServer((request, response) => {
    authorizations.push(request.headers.authorization)
    const content = JSON.stringify({ description: 'Add refunds', status: SUMMARY })
    request
      .resume()
      .on('end', () => response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: 'stop' }] })))
  }).unref()
  await once(model.listen(0, '127.0.0.1'), 'listening')
  const address = `http://127.0.0.1:${(model.address() as AddressInfo).port}`
  write(config, `${CONFIG}[summarizer]\nid = "openai"\nbase_url = "${address}"\n`)

  await editor.run('carry: Set API Key')
  await editor.pick('OPENAI_API_KEY')
  await editor.page.locator('.quick-input-box input[type=password]').fill(KEY)
  await editor.page.keyboard.press('Enter')
  await editor.notification('OPENAI_API_KEY is saved').waitFor()
  const copied = await copy()
  assert.ok(copied.includes(RULE) && copied.includes(SUMMARY), copied)
  assert.deepEqual(authorizations, [`Bearer ${KEY}`])
  assert.ok(!read(join(home, 'calls')).replaceAll(`key=${KEY}`, '').includes(KEY))
})

step('the status bar starts another assistant, which gets no key', async () => {
  await editor.status('Handoff ·').click()
  await editor.choices('Codex').waitFor()
  assert.equal(await editor.choices('Clipboard').count(), 1)
  await editor.pick('Codex')
  await until('the assistant', () => read(join(home, 'codex-call')) !== '')
  assert.match(read(join(home, 'codex-call')), /\.carry\/launches\/.* key=\n$/s)
  await editor.run('Terminal: Kill All Terminals')
})

step("it fills the editor's chat", async () => {
  await editor.run('carry: Switch Assistant')
  await editor.pick("This editor's chat")
  // The box draws only the lines that fit, so the prompt's end is not on the page.
  await editor.page
    .locator('.interactive-input-part')
    .filter({ hasText: /Resume\sfrom\sa\scarry\shandoff/ })
    .waitFor()
})

step('it compacts, syncs and installs hooks', async () => {
  await editor.run('Notifications: Clear All Notifications')
  await editor.run('carry: Compact All Sessions')
  await editor.notification('Handoff saved').waitFor()
  await editor.run('carry: Sync Handoff')
  await editor.notification('is synced').waitFor()
  await editor.run('carry: Install Hooks')
  await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click()
  await until('the hooks', () => read(join(home, '.codex/hooks.json')).includes('carry'))
  await editor.page.locator('.output-view .view-line').filter({ hasText: 'hooks' }).first().waitFor()
})

step('it shows each folder with its text as text', async () => {
  const workspace = join(home, 'both.code-workspace')
  write(workspace, JSON.stringify({ folders: [{ path: shop }, { path: site }] }))
  await editor.openWorkspace(workspace)
  await editor.status('Handoff ·').waitFor()
  await editor.run('carry: Hand Off a Session')
  await editor.pick('site')
  await editor.pick('(bug)')
  const notification = editor.notification('Handoff saved')
  await notification.waitFor()
  assert.equal(await notification.locator('.notification-list-item-message a').count(), 0)
  await editor.showSidebar()
  const row = editor.rows('Sessions').filter({ hasText: '(bug)' })
  assert.ok((await row.innerText()).replaceAll('\u200b', '').includes(MARKUP))
})

step('a click during a redraw counts', async () => {
  const clickDuring = await editor.openWithLag(shop)
  await editor.status('Handoff · feature/payments ·').waitFor()
  await clickDuring(() => git(shop, 'checkout', 'main'), 'Handoff · main ·', editor.status('Handoff ·'))
  await editor.pick('Clipboard')
  await editor.notification('on the clipboard').waitFor()
})

step('it runs nothing in an untrusted workspace', async () => {
  await editor.stop()
  editor = await Editor.start('untrusted')
  const download = join(home, 'download')
  repository(download)
  await editor.open('folder', download)
  await editor.status('Restricted Mode').waitFor()
  // A built-in extension has this command, so the extensions have been loaded once it is offered.
  await editor.find('Emmet: Update Image Size')
  await editor.search('carry: Compact All Sessions')
  await editor.page
    .locator('.quick-input-list')
    .filter({ hasText: /No matching|similar commands|Ask/ })
    .waitFor()
  assert.ok(!read(join(home, 'calls')).includes(download))
})
