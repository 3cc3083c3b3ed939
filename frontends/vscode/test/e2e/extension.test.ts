// The extension as a user meets it, with the real carry program. The tests run in order.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, test } from 'node:test'
import type { Locator } from 'playwright-core'
import type { Rule, SavedHandoff } from '../../src/json'
import { until } from '../until'
import { Editor, given, write } from './editor'
import { bin, configure, git, home, installCarry, Model, read, repository, session, standIn, SUMMARY } from './world'

const shop = join(home, 'shop')
const site = join(home, 'site')
const active = join(shop, '.carry/handoff.md')
const starts = join(home, 'codex-starts')
const FEATURE = 'feature/payments'
const RULE = 'Always use Decimal for money'
const KEY = ['open', 'sesame'].join('-')
const MARKUP = 'Fix $(bug) and [this](command:carry.sync)'
const LONG = 'Build a newsletter signup form with double opt-in, a consent box and a page for leaving the list again.'

let editor: Editor
let isBroken = false

function carry(...args: string[]): unknown {
  return JSON.parse(execFileSync(given('CARRY_BIN'), [...args, '--json'], { cwd: shop, stdio: 'pipe' }).toString())
}

function savedFile(fits: (handoff: SavedHandoff) => boolean): string {
  const handoff = (carry('log') as SavedHandoff[]).find(fits)
  assert.ok(handoff)
  return handoff.path
}

/** Runs `git checkout`, and waits until the status bar, the sidebar and the active handoff have followed. */
async function checkOut(branch: string): Promise<void> {
  git(shop, ['checkout', branch])
  await editor.status(`Handoff · ${branch} ·`).waitFor()
  await editor.rows('Handoffs').first().filter({ hasText: branch }).waitFor()
  await until('the active handoff', () => read(active).includes(`shop · ${branch}\n`))
}

async function handOff(title: string): Promise<Locator> {
  await editor.clearNotifications()
  await editor.run('carry: Hand Off a Session')
  await editor.pick(title)
  await editor.notification('Handoff saved').waitFor()
  return editor.notification('Handoff saved')
}

async function copy(choice: string): Promise<string> {
  await editor.clearNotifications()
  await editor.run('carry: Copy Handoff to Clipboard')
  await editor.pick(choice)
  await editor.notification('on the clipboard').filter({ hasText: 'in force' }).waitFor()
  return editor.page.evaluate<string>('navigator.clipboard.readText()')
}

/** Types a rule into the handoff that is in front, which is `file`. */
async function typeRule(file: string, rule: string): Promise<void> {
  await editor.insert(read(file).split('\n').indexOf('## Rules') + 2, `- ${rule}\n`)
}

async function switchTo(destination: string): Promise<void> {
  await editor.status('Handoff ·').click()
  await editor.pick(destination)
}

/** The handoff that each start of the stand-in for Codex was given. */
function delivered(): string[] {
  return [...read(starts).matchAll(/\.carry\/launches\/\w+\.md/g)].map(([file]) => read(join(shop, file)))
}

/** Whether the whole of an element's text is in sight, and not cut off by the end of its row. */
async function isWhole(text: Locator, row: Locator): Promise<boolean> {
  const [inner, outer] = [await text.boundingBox(), await row.boundingBox()]
  return inner !== null && outer !== null && inner.x + inner.width <= outer.x + outer.width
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
  configure()
  standIn('codex', 'echo "$* key=$OPENAI_API_KEY" >>~/codex-starts\nexec cat')
  repository(shop)
  repository(site)
  session(site, { branch: 'main', minutes: 5, prompt: MARKUP, reply: 'Fixed.' })
  editor = await Editor.start('trusted')
})

after(() => editor.stop())

step('without the program it says how to get it', async () => {
  await editor.open('folder', shop)
  await editor.status('Handoff').click()
  await editor.notification('is not on the PATH').filter({ hasText: 'cargo install' }).waitFor()
  await editor.showSidebar()
  await editor.page.getByRole('button', { name: 'Look Again' }).waitFor()
})

step('with the program it does not say that it is missing', async () => {
  installCarry()
  await editor.clearNotifications()
  await editor.run('carry: How to Get carry')
  await editor.notification('is installed on the PATH').waitFor()
})

step('a folder with no sessions says what to do', async () => {
  await editor.clearNotifications()
  await editor.page.getByRole('button', { name: 'Look Again' }).click()
  await editor.view('Handoffs').getByText('Start Claude Code, Codex or another assistant here').waitFor()
  assert.equal(await editor.page.getByRole('button', { name: 'Hand Off a Session' }).count(), 0)
  await editor.status('No handoff · main').click()
  await editor.notification('Start one here').locator('.codicon-info').waitFor()
})

step('an error advises what the editor can do', async () => {
  session(shop, {
    branch: 'main',
    minutes: 9 * 24 * 60,
    prompt: "Add discount codes to the cart total. Don't touch the ledger. Don't add comments to the code.",
    reply: 'Discount codes now apply before shipping.',
  })
  await editor.clearNotifications()
  await editor.run('carry: Compact All Sessions')
  const error = editor.notification('no session that recent').filter({ hasText: 'Run "carry: Hand Off a Session"' })
  assert.doesNotMatch(await error.innerText(), /--|`/)
})

step('a long title hides no assistant, age or branch', async () => {
  session(shop, { branch: 'main', minutes: 150, prompt: LONG, reply: 'The form is in place.' })
  git(shop, ['checkout', '-b', FEATURE], 100)
  session(shop, {
    branch: FEATURE,
    minutes: 90,
    prompt: `Add refunds. ${RULE}.`,
    reply: 'Refunds are in `refund.py`. Their tests are not written yet.',
    creates: ['refund.py', 'def refund(order):\n    return order.paid - order.shipping\n'],
  })
  await editor.clearNotifications()
  await editor.run('carry: Refresh')
  for (const text of [FEATURE, 'main', 'claude · active 2h ago']) {
    const row = editor.rows('Sessions').filter({ hasText: text })
    assert.ok(await isWhole(row.getByText(text), row), text)
  }
  await editor.run('carry: Hand Off a Session')
  const choice = editor.choices('Build a newsletter')
  assert.ok(await isWhole(choice.getByText('claude · active 2h ago · main'), choice))
  await editor.screenshot('the-choice-of-a-session')
  await editor.page.keyboard.press('Escape')
})

step('it hands off a session', async () => {
  await editor.press(editor.rows('Sessions').filter({ hasText: 'Add refunds' }), 'Hand Off a Session')
  await editor.notification('Handoff saved').waitFor()
  await editor.status(`Handoff · ${FEATURE} · active 1h ago`).waitFor()
  // The rows move until the named copy is among them.
  await editor.rows('Handoffs').filter({ hasText: 'named copy' }).waitFor()
  await editor.rows('Handoffs').filter({ hasText: 'latest · active 1h ago' }).click()
  await editor.document(RULE).waitFor()
  await editor.clearNotifications()
  await editor.rows('Rules').filter({ hasText: RULE }).waitFor()
  // The picture in the docs is this step's, so it waits for the headings to be drawn in bold.
  await editor.page.locator('.view-line .mtkb').first().waitFor()
})

step('the Rules view keeps, drops, rewords and adds rules', async () => {
  const row = (text: string) => editor.rows('Rules').filter({ hasText: text })
  const rules = () => (carry('rules') as Rule[]).map(rule => `${rule.inForce ? rule.scope : 'suggested'}: ${rule.text}`)
  await editor.expand('Handoffs', false)
  await editor.expand('Sessions', false)
  await row('Suggested2').waitFor()
  await editor.press(row("Don't touch the ledger."), 'Keep Rule')
  await row('In force2').waitFor()
  await editor.press(row("Don't add comments"), 'Drop Rule')
  await row('Suggested').waitFor({ state: 'detached' })
  await editor.press(row("Don't touch the ledger."), 'Reword Rule')
  await editor.answer('Reword Rule', '-f is never passed to the ledger.')
  await row('-f is never').waitFor()
  await editor.run('carry: Add a Rule')
  await editor.answer('Add a Rule', '--force needs a review.')
  await row('In force3').waitFor()
  await editor.clearNotifications()
  await editor.press(row('--force needs'), 'Drop Rule')
  await row('In force2').waitFor()
  await editor.notification('Dropped: --force').getByRole('button', { name: 'Undo' }).click()
  await row('In force3').waitFor()
  const wanted = ['--force needs a review.', '-f is never passed to the ledger.', `${RULE}.`]
  assert.deepEqual(
    rules().sort(),
    wanted.map(text => `repository: ${text}`),
  )
  await editor.expand('Rules', false)
  await editor.expand('Handoffs', true)
})

step('Why This Line? shows the request behind a line', async () => {
  await editor.run('View: Close All Editors')
  await editor.search('')
  await editor.input.fill('refund.py')
  await editor.pick('refund.py')
  await editor
    .document('order.shipping')
    .locator('.view-line')
    .nth(1)
    .click({ button: 'right', position: { x: 80, y: 8 } })
  await editor.chooseInMenu('Why This Line?')
  await editor.document('refund.py:2').filter({ hasText: '> Add refunds.' }).waitFor()
})

step("a rule that is added to an older session's handoff stays", async () => {
  await editor.run('View: Close All Editors')
  await checkOut('main')
  await (await handOff('Add discount codes')).getByRole('button', { name: 'Open' }).click()
  await editor.document('Add discount codes').waitFor()
  const file = savedFile(handoff => !handoff.current && handoff.name.includes('discount'))
  await typeRule(file, 'Never log card numbers.')
  await editor.save()
  await handOff('Add discount codes')
  await editor.notification('added the rule "Never log card numbers."').waitFor()
  for (const page of [file, active]) assert.ok(read(page).includes('- Never log card numbers. _('), page)
})

step("unsaved edits to another branch's handoff and to a named copy are in what is copied", async () => {
  const edits = [
    { facts: `latest · active 1h ago · ${FEATURE}`, current: true, rule: 'Never refund twice.' },
    { facts: `named copy · active 1h ago · ${FEATURE}`, current: false, rule: 'Never email receipts.' },
  ]
  for (const { facts, current, rule } of edits) {
    const file = savedFile(handoff => handoff.branch === FEATURE && handoff.current === current)
    await editor.run('carry: Open a Handoff')
    await editor.pick(facts)
    await editor.page
      .locator('.tab.active')
      .filter({ hasText: current ? 'handoff.md' : 'refunds' })
      .waitFor()
    await typeRule(file, rule)
  }
  const copied = await copy('Add refunds')
  for (const text of [`shop · ${FEATURE}`, ...edits.map(edit => edit.rule)]) assert.ok(copied.includes(text), copied)
})

step('Copy and Switch Assistant deliver what the status bar names after a checkout', async () => {
  await editor.run('View: Close All Editors')
  const copied = await copy('Handoff of main: Build a newsletter')
  assert.match(copied, /shop · main\n.*## Goal\n> Build a newsletter/s)

  await editor.run('carry: Open a Handoff')
  await editor.pick('latest · active 2h ago · main')
  await editor.page.getByRole('tab', { name: /^handoff\.md/ }).waitFor()
  await typeRule(active, 'Never skip the consent box.')
  await editor.clearNotifications()
  await editor.status('Handoff · main ·').click()
  await editor.page.locator('.quick-input-title').filter({ hasText: 'Handoff of main: Build a newsletter' }).waitFor()
  await editor.screenshot('the-choice-of-an-assistant')
  await editor.pick('Codex')
  await until('the assistant', () => delivered().length === 1)
  assert.match(delivered()[0] ?? '', /shop · main\n.*Build a newsletter.*Never skip the consent box/s)
  await editor.run('Terminal: Kill All Terminals')
})

step("a new branch gets its own handoff, and not the newest session's", async () => {
  git(shop, ['checkout', '-b', 'spike'])
  await editor.status('Handoff · spike ·').waitFor()
  assert.match(await copy('Handoff of spike: no task yet'), /^# Handoff: shop · spike$/m)
  await checkOut('main')
})

step('Switch Assistant offers a choice of session', async () => {
  await switchTo('Choose a session')
  await editor.pick('Add discount codes')
  await editor.pick('Codex')
  await until('the assistant', () => delivered().length === 2)
  assert.match(delivered()[1] ?? '', /## Goal\n> Add discount codes/)
  await editor.run('Terminal: Kill All Terminals')
  await editor.run('View: Close All Editors')
  await checkOut(FEATURE)
})

step('a slow summarizer can be cancelled, a second click starts nothing, and only carry gets the key', async () => {
  const model = await Model.start()
  await editor.run('carry: Set API Key')
  await editor.pick('OPENAI_API_KEY')
  await editor.page.locator('.quick-input-box input[type=password]').fill(KEY)
  await editor.page.keyboard.press('Enter')
  await editor.notification('OPENAI_API_KEY is saved').waitFor()
  await editor.clearNotifications()
  rmSync(starts)

  await switchTo('Codex')
  await until('the request', () => model.waiting.size === 1)
  await editor.status('Handoff ·').click()
  await editor.notification('still writing a handoff').waitFor()
  await editor.screenshot('a-second-click')
  await editor.notification('Writing the handoff').getByRole('button', { name: 'Cancel' }).click()
  await until("the request's end", () => model.waiting.size === 0)
  await editor.notification('Cancelled').getByRole('button', { name: 'Go On Without a Summary' }).click()
  await until('the assistant', () => delivered().length > 0)

  await switchTo('Codex')
  await until('the second request', () => model.waiting.size === 1)
  model.answer()
  await until('the second assistant', () => delivered().length > 1)
  assert.deepEqual(
    delivered().map(page => page.includes(SUMMARY)),
    [false, true],
  )
  assert.deepEqual(model.authorizations, [`Bearer ${KEY}`, `Bearer ${KEY}`])
  assert.ok(!(read(starts) + read(join(home, 'calls')).replaceAll(`key=${KEY}`, '')).includes(KEY))
  configure()
  await editor.run('Terminal: Kill All Terminals')
})

step('an assistant that exits at once keeps its terminal and its message', async () => {
  standIn('codex', 'echo "Please log in first."\nexit 1')
  await editor.clearNotifications()
  await switchTo('Codex')
  const terminal = editor.page.locator('.xterm-rows').filter({ hasText: 'press any key to close' })
  await terminal.filter({ hasText: 'Please log in first.' }).waitFor()
})

step("it fills the editor's chat", async () => {
  await editor.run('Terminal: Kill All Terminals')
  await editor.run('carry: Switch Assistant')
  await editor.pick("This editor's chat")
  // The box draws only the lines that fit, so the prompt's end is not on the page.
  await editor.page
    .locator('.interactive-input-part')
    .filter({ hasText: /Resume\sfrom\sa\scarry\shandoff/ })
    .waitFor()
})

step('it compacts and syncs', async () => {
  await editor.clearNotifications()
  await editor.run('carry: Compact All Sessions')
  await editor.notification('Handoff saved').waitFor()
  await editor.run('carry: Sync Handoff')
  await editor.notification('is synced').waitFor()
})

step('when Install Hooks fails for one assistant, it shows what it changed for the others', async () => {
  standIn('claude', 'exit 0')
  write(join(home, '.claude/settings.json'), '{ broken')
  await editor.clearNotifications()
  await editor.run('carry: Install Hooks')
  await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click()
  await editor
    .notification('installed for Codex')
    .filter({ hasText: 'could not be installed for Claude Code' })
    .waitFor()
  await editor
    .document('Claude Code: failed')
    .filter({ hasText: 'Codex: installed' })
    .filter({ hasText: '(mcp)' })
    .waitFor()
  assert.ok(read(join(home, '.codex/hooks.json')).includes('carry'))
})

step('it shows each folder with its text as text', async () => {
  const workspace = join(home, 'both.code-workspace')
  write(workspace, JSON.stringify({ folders: [{ path: site }, { path: shop }] }))
  await editor.openWorkspace(workspace)
  await editor.status('No handoff · main').waitFor()
  await editor.run('carry: Hand Off a Session')
  await editor.pick('site')
  await editor.pick('(bug)')
  await editor.notification('Handoff saved').waitFor()
  await editor.run('carry: Add a Rule')
  await editor.pick('site')
  await editor.answer('Add a Rule', `Always ${MARKUP}`)
  await editor.showSidebar()
  for (const [view, text] of [
    ['Sessions', MARKUP],
    ['Rules', `Always ${MARKUP}`],
  ] as const) {
    await editor.expand(view, true)
    const row = editor
      .rows(view)
      .filter({ hasText: text.slice(0, text.indexOf('(')) })
      .first()
    assert.ok((await row.innerText()).replaceAll('\u200b', '').includes(text))
  }
  await editor.press(editor.rows('Rules').filter({ hasText: 'Always Fix' }), 'Drop Rule')
  await editor.notification('Dropped: Always').waitFor()
  assert.equal(await editor.page.locator('.notification-list-item-message a').count(), 0)
})

step('a click during a redraw counts', async () => {
  const clickDuring = await editor.openWithLag(shop)
  await editor.status(`Handoff · ${FEATURE} ·`).waitFor()
  await clickDuring(() => git(shop, ['checkout', 'main']), 'Handoff · main ·', editor.status('Handoff ·'))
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
