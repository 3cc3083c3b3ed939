import assert from 'node:assert/strict'
import { homedir } from 'node:os'
import { dirname } from 'node:path'
import { test } from 'node:test'
import { Carry } from '../src/carry'
import { Cancelled, MissingProgram, programAt } from '../src/run'
import { fakeCarry, FOLDER } from './fake-carry'
import { isRunning, until } from './until'

const SESSION = { id: 'a b"; rm', source: 'claude', branch: null, summary: null, updatedAt: '' }
const CODEX = { id: 'codex', label: 'Codex', installed: true, launchable: true, hookable: true }
const KEYS = { SHOP_KEY: 'open-sesame' }

test('arguments arrive as they are, and a key only in the environment', async t => {
  const { carry, calls } = fakeCarry(t, { handoff: { stdout: '{"path": "/h.md"}' } }, KEYS)
  assert.equal((await carry.handOff(SESSION)).path, '/h.md')
  await carry.status()
  assert.deepEqual(
    calls().map(({ args, key }) => ({ args, key })),
    [
      { args: ['handoff', `claude:${SESSION.id}`, '--json', '--cwd', FOLDER], key: KEYS.SHOP_KEY },
      { args: ['status', '--json', '--cwd', FOLDER], key: undefined },
    ],
  )
})

test('no id, branch, rule or file can pass for an option', async t => {
  const { carry, calls } = fakeCarry(t)
  const word = '--brief=/notes'
  const rule = { id: 'a1', text: '', scope: 'path', path: word, inForce: true, time: '', origin: '', teammate: null }
  await carry.handOver({ session: { ...SESSION, id: word } })
  await carry.handOver({ branch: word, hasWork: true })
  await carry.addRule(word, rule)
  await carry.rewordRule(rule, word)
  await carry.why(word, 3)
  const end = ['--json', '--cwd', FOLDER]
  assert.deepEqual(
    calls().map(call => call.args),
    [
      ['prompt', 'clipboard', `claude:${word}`, ...end],
      ['prompt', 'clipboard', `--branch=${word}`, ...end],
      ['rules', 'add', `--path=${word}`, ...end, '--', word],
      ['rules', 'edit', ...end, '--', 'a1', word],
      ['why', '--cwd', FOLDER, '--', `${word}:3`],
    ],
  )
})

test('a launch is tried first, and calls no summarizer', async t => {
  const { carry, options, calls } = fakeCarry(t, {}, KEYS)
  const command = await carry.launch(CODEX, { branch: null, hasWork: true })
  assert.deepEqual(command, [options.program, 'to', 'codex', '--summarizer=none', '--cwd', FOLDER])
  assert.deepEqual(
    calls().map(({ args, key }) => [args.includes('--dry-run'), key]),
    [[true, undefined]],
  )
})

test("another branch's work is neither previewed nor summarized", async t => {
  const { carry, calls } = fakeCarry(t, { handoff: { stdout: '{"branch": "side"}' } })
  await carry.summarize({ branch: 'main', hasWork: false })
  assert.deepEqual(calls(), [])
  assert.deepEqual([await carry.preview('main'), await carry.preview('side')], [undefined, { branch: 'side' }])
})

test('a session of which only the saved handoff is left does not stop a delivery', async t => {
  const { carry, calls } = fakeCarry(t, { handoff: { code: 1 } })
  await carry.summarize({ branch: 'main', hasWork: true })
  assert.equal(calls().length, 1)
})

test('cancelling ends the program', async t => {
  const { carry, calls } = fakeCarry(t, { handoff: { hangs: true } })
  const controller = new AbortController()
  const summary = carry.summarize({ session: SESSION }, { signal: controller.signal, told: new Set() })
  await until('its start', () => calls().length > 0)
  controller.abort()
  await assert.rejects(summary, Cancelled)
  await until('its end', () => !calls().some(call => isRunning(call.pid)))
})

test('the user hears once of warnings and edits, but not of progress, and not from a command that only reads', async t => {
  const stderr = 'Compacting 2 sessions.\nwarning: no brief\nAn edit added a rule\n'
  const { carry, told } = fakeCarry(t, { handoff: { stderr }, status: { stderr } })
  await carry.status()
  const job = { signal: new AbortController().signal, told: new Set<string>() }
  await carry.handOff(SESSION, job)
  await carry.handOff(SESSION, job)
  assert.deepEqual(told, ['No brief. An edit added a rule.'])
})

test('a missing program is told apart from a failure', async t => {
  const { options } = fakeCarry(t)
  for (const program of [`${options.program}-gone`, dirname(options.program)]) {
    await assert.rejects(new Carry({ ...options, program }).status(), MissingProgram)
  }
})

test("the program's path may be blank, quoted or under ~", () => {
  const typed = [' ', '"C:\\My Tools\\carry.exe"', '~/.cargo/bin/carry ', '/opt/~/carry']
  const meant = ['carry', 'C:\\My Tools\\carry.exe', `${homedir()}/.cargo/bin/carry`, '/opt/~/carry']
  assert.deepEqual(typed.map(programAt), meant)
})
