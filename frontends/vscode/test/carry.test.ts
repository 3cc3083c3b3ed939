import assert from 'node:assert/strict'
import { homedir } from 'node:os'
import { dirname } from 'node:path'
import { test } from 'node:test'
import { Carry, MissingProgram, programAt } from '../src/carry'
import { fakeCarry, FOLDER } from './fake-carry'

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
      { args: ['handoff', SESSION.id, '--json', '--cwd', FOLDER], key: KEYS.SHOP_KEY },
      { args: ['status', '--json', '--cwd', FOLDER], key: undefined },
    ],
  )
})

test('a session id cannot pass for an option', async t => {
  const { carry, calls } = fakeCarry(t)
  const session = { ...SESSION, id: '--brief=/notes' }
  for (const call of [carry.handOff(session), carry.handOver(session), carry.launch(CODEX, session)]) {
    await assert.rejects(call, /not a usable session id/)
  }
  assert.deepEqual(calls(), [])
})

test('a launch is tried first, and its summary is made before the terminal starts', async t => {
  const { carry, calls } = fakeCarry(t, {}, KEYS)
  assert.deepEqual((await carry.launch(CODEX)).args, ['to', 'codex', '--summarizer=none', '--cwd', FOLDER])
  assert.deepEqual(
    calls().map(({ args, key }) => [args[0], args.includes('--dry-run'), key]),
    [
      ['to', true, undefined],
      ['handoff', false, KEYS.SHOP_KEY],
    ],
  )
})

test('a handoff with no session behind it can still be handed over', async t => {
  const { carry } = fakeCarry(t, { handoff: { code: 1 }, prompt: { stdout: '{"inline": "# Handoff"}' } })
  assert.equal((await carry.handOver()).inline, '# Handoff')
})

test("a failure has carry's own words, and only a warning interrupts the user", async t => {
  const { carry, told } = fakeCarry(t, {
    sync: { code: 1, stderr: 'error: the store is newer\n' },
    handoff: { stderr: 'Compacting 2 sessions.\nwarning: no brief\n' },
  })
  await assert.rejects(carry.sync(), { message: 'the store is newer' })
  await carry.handOff()
  assert.deepEqual(told, ['no brief'])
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
