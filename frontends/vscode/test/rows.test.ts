import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Carry } from '../src/carry'
import { Project } from '../src/project'
import type { View } from '../src/project'
import { handoffRows, sessionRows, topRows } from '../src/rows'
import type { Row } from '../src/rows'
import { ruleRows } from '../src/rule-rows'
import { statusItem } from '../src/status'
import { ago, plain } from '../src/text'

const TIME = '2026-01-01T00:00:00Z'

function project(name: string, view: View): Project {
  const ignore = () => undefined
  const folder = `/${name}`
  const carry = new Carry({ program: 'unused', folder, keys: () => Promise.resolve({}), warn: ignore, tell: ignore })
  return Object.assign(new Project(name, folder, carry, { changed: ignore, warn: ignore }), { view })
}

function ready(branch: string | null, saved: (string | null)[], text = 'Add refunds'): View {
  return {
    kind: 'ready',
    status: {
      branch,
      handoff: { path: '/h.md', description: text, stale: text, branch, updated: TIME, limitResetsAt: null },
    },
    handoffs: saved.map((branch, n) => ({
      branch,
      path: `/${text}/${n}`,
      name: text,
      updated: TIME,
      current: saved.indexOf(branch) === n,
    })),
    sessions: [{ id: text, source: 'claude', branch, summary: text, updatedAt: TIME }],
    rules: [true, false].map(inForce => ({
      id: String(inForce),
      text,
      scope: inForce ? 'path' : 'task',
      path: inForce ? text : null,
      inForce,
      time: TIME,
      origin: text,
      teammate: inForce ? null : text,
    })),
  }
}

function outline(rows: Row[]): unknown[] {
  return rows
    .filter(row => row.label !== '')
    .map(row => (row.children ? [row.label, row.isExpanded, outline(row.children)] : row.label))
}

test('handoffs are grouped by branch, with the checked-out one first and open', () => {
  const shop = project('shop', ready('feature', ['main', 'feature', 'feature']))
  assert.deepEqual(outline(topRows([shop], handoffRows)), [
    ['feature', true, ['Add refunds', 'Add refunds']],
    ['main', false, ['Add refunds']],
  ])
})

test('the active handoff opens from the work tree, and the others from the store', () => {
  const branches = topRows([project('shop', ready('feature', ['main', 'feature', 'feature'], 'saved'))], handoffRows)
  const files = branches.flatMap(branch => branch.children ?? []).map(row => row.file)
  assert.deepEqual(files, ['/h.md', '/h.md', '/saved/2', '/saved/2', '/saved/0', '/saved/0'])
})

test('outside git the folder stands in for the branch', () => {
  assert.deepEqual(outline(topRows([project('notes', ready(null, [null]))], handoffRows)), [
    ['notes', true, ['Add refunds']],
  ])
})

test("each of several folders has a row, and one's failure hides no other", () => {
  const projects = [
    project('shop', ready('main', [])),
    project('site', { kind: 'failed', message: 'error: unreadable' }),
  ]
  assert.deepEqual(outline(topRows(projects, sessionRows)), [
    ['shop', true, [['main', true, ['Add refunds']]]],
    ['site', true, ['error: unreadable']],
  ])
})

test('rules in force come before suggested ones, and only one that does not last can be kept', () => {
  const groups = topRows([project('shop', ready('main', [], 'Ask'))], ruleRows)
  assert.deepEqual(outline(groups), [
    ['In force', true, ['In Ask: Ask']],
    ['Suggested', true, ['Ask']],
  ])
  assert.deepEqual(
    groups.map(group => group.children?.[0]?.kind),
    ['lastingRule', 'passingRule'],
  )
})

test('without the program the views are empty, and the status bar says how to get it', () => {
  const shop = project('shop', { kind: 'missing' })
  assert.deepEqual(topRows([shop, shop], handoffRows), [])
  assert.equal(statusItem(shop)?.command, 'carry.getCarry')
})

test('no label or tooltip lets text become an icon, a link or an escape', () => {
  const text = '$(bug) [go](command:carry.sync) \u001b[31m \u202e'
  const shop = project(text, ready(text, [text, text], text))
  const texts = (row: Row): unknown[] => [
    row.label,
    row.description,
    row.tooltip,
    ...(row.children ?? []).flatMap(texts),
  ]
  const rows = [
    ...topRows([shop, project(text, { kind: 'failed', message: text })], handoffRows),
    ...topRows([shop], sessionRows),
    ...topRows([shop], ruleRows),
  ]
  const shown = [...rows.flatMap(texts), statusItem(shop)?.text, statusItem(shop)?.tooltip].join(' ')
  for (const sign of ['$(', '](', '\u001b', '\u202e']) assert.ok(!shown.includes(sign), JSON.stringify(sign))
})

test('plain text keeps its words, on one line of bounded length', () => {
  assert.equal(plain(' 返金 <b>\r\n\t👨‍👩‍👧 f(x) '), '返金 <b> 👨‍👩‍👧 f(x)')
  assert.equal(plain('😀'.repeat(1100)), `${'😀'.repeat(1000)}…`)
})

test('ages are rounded down, and a clock that is ahead gives no negative one', () => {
  const after = (minutes: number) => ago(TIME, Date.parse(TIME) + minutes * 60_000)
  assert.deepEqual([-5, 0.9, 59, 60, 1439, 1440].map(after), [
    'just now',
    'just now',
    '59m ago',
    '1h ago',
    '23h ago',
    '1d ago',
  ])
})
