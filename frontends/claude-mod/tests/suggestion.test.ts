import { expect } from 'claude-code/testing'
import { HOUR, test, World } from './world'

const BUTTONS = '[Keep] [Drop] [Not now]'
const rule = (id: string, text: string, inForce = false) => ({ id, text, inForce, path: null, teammate: null })
const RULES = [rule('a1', 'Never push to main.', true), rule('b2', "Don't add comments."), rule('c3', 'Use tabs.')]

function withRules(world: World): World {
  world.rules = RULES
  return world
}

test('a new session offers the newest suggested rule, and one key keeps it', async ($, on) => {
  const world = await withRules(new World($, on)).open()
  expect(await world.band()).toBe(`Keep this rule from an earlier task? "Don't add comments." ${BUTTONS}`)
  await world.press('Keep')
  expect(world.callsOf('rules').at(-1)?.argv).toEqual(['carry', 'rules', 'keep', 'b2', '--json'])
  expect(world.log).toEqual(["Kept for every later session in this repository: Don't add comments."])
  expect(await world.band()).toBe('')
  expect(world.prompts).toEqual([])
})

test('another key drops it', async ($, on) => {
  const world = await withRules(new World($, on)).open()
  await world.press('Drop')
  expect(world.callsOf('rules').at(-1)?.argv).toEqual(['carry', 'rules', 'drop', 'b2', '--json'])
})

test('a rule that was passed over is not offered again, and stays suggested', async ($, on) => {
  const world = await withRules(new World($, on)).open()
  await world.press('Not now')
  expect(await world.band()).toBe('')
  await world.open()
  expect(await world.band()).toContain('"Use tabs."')
  expect(world.callsOf('rules').map(call => call.argv[2])).toEqual(['--json', '--json'])
})

test('the offer ends with the first turn, and returns in the fresh session after a handoff', async ($, on) => {
  const world = await withRules(new World($, on)).open()
  await world.turn(1000)
  expect(await world.band()).toBe('')
  await world.command('handoff-now')
  await world.clock.advance(HOUR)
  await world.turn(1000)
  expect(await world.band()).toContain(BUTTONS)
})

test("a teammate's rule is shown as theirs, with its path", async ($, on) => {
  const world = new World($, on)
  world.rules = [{ ...rule('d4', 'Use tabs.'), path: 'db/**', teammate: 'dev@example.test' }]
  await world.open()
  expect(await world.band()).toBe(`Keep this rule from dev@example.test? "In db/**: Use tabs." ${BUTTONS}`)
})

test('a failure is told, and keeps nothing', async ($, on) => {
  const world = await withRules(new World($, on)).open()
  world.fails.carry = true
  await world.press('Keep')
  expect(world.log.join('\n')).toContain('The rule is still only suggested')
})

test('a headless run asks for no rules', async ($, on) => {
  const world = await withRules(new World($, on)).open({}, false)
  expect(world.callsOf('rules')).toEqual([])
})
