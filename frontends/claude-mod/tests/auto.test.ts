import { expect } from 'claude-code/testing'
import { HANDOFF, HOUR, MINUTE, RESUME, test, World } from './world'

const AUTO = { auto: true }
const FULL = 300_000

function running(type: string) {
  return { background: [{ id: '1', type, status: 'running', description: 'work' }] }
}

test('it is off by default', async ($, on) => {
  const world = await new World($, on).open()
  await world.turn(360_000)
  await world.clock.advance(HOUR)
  expect(world.forks).toEqual([])
})

for (const [compactionPoint, threshold] of [
  [367_000, 293_600],
  [967_000, 600_000],
] as const) {
  test(`with compaction at ${compactionPoint} it hands off at ${threshold}`, async ($, on) => {
    const world = await new World($, on).open(AUTO)
    world.compactionPoint = compactionPoint
    await world.turn(threshold - 1)
    expect(world.forks).toEqual([])
    await world.turn(threshold)
    await world.clock.advance(4000)
    expect(world.notes).toEqual([{ session: 'new-session', text: HANDOFF }])
    expect(world.prompts).toEqual([{ session: 'new-session', text: RESUME }])
  })
}

for (const type of ['shell', 'workflow', 'subagent']) {
  test(`it waits for a background ${type}`, async ($, on) => {
    const world = await new World($, on).open(AUTO)
    await world.turn(FULL, running(type))
    await world.clock.advance(10 * MINUTE)
    expect(world.forks).toEqual([])
    await world.turn(FULL)
    await world.clock.advance(4000)
    expect(world.clears).toBe(1)
  })
}

test('a handoff that is waiting for other work can be skipped', async ($, on) => {
  const world = await new World($, on).open(AUTO)
  await world.turn(FULL, running('shell'))
  await world.press('Skip')
  expect(await world.band()).toBe('Context is at 81% of the compaction point. [Handoff] [Later]')
  await world.turn(FULL)
  await world.clock.advance(HOUR)
  expect(world.forks).toEqual([])
})

test('it waits for an agent that ends without a turn, and for a message being typed', async ($, on) => {
  const world = await new World($, on).open(AUTO)
  world.agents = [{ status: 'running' } as never]
  await world.turn(FULL)
  await world.clock.advance(2 * MINUTE)
  world.agents = []
  world.draft = 'and also'
  await world.clock.advance(2 * MINUTE)
  expect(world.forks).toEqual([])
  world.draft = ''
  await world.clock.advance(2 * MINUTE)
  expect(world.clears).toBe(1)
})

test('it waits twelve hours at most, counted from when it fell due', async ($, on) => {
  const world = await new World($, on).open(AUTO)
  await world.turn(FULL, running('shell'))
  await world.clock.advance(6 * HOUR)
  await world.turn(FULL, running('shell'))
  await world.clock.advance(6 * HOUR - MINUTE)
  expect(world.forks).toEqual([])
  await world.clock.advance(2 * MINUTE)
  expect(world.clears).toBe(1)
})

test("a subagent's turn starts nothing", async ($, on) => {
  const world = await new World($, on).open(AUTO)
  await world.turn(FULL, { agentId: 'helper' })
  await world.clock.advance(HOUR)
  expect(world.forks).toEqual([])
})

test('Skip holds until the context has shrunk', async ($, on) => {
  const world = await new World($, on).open(AUTO)
  await world.turn(FULL)
  await world.press('Skip')
  await world.turn(FULL + 1000)
  await world.clock.advance(HOUR)
  expect(world.forks).toHaveLength(1)
  expect(world.clears).toBe(0)
  await world.turn(20_000)
  await world.turn(FULL)
  expect(world.forks).toHaveLength(2)
})

test('a failed save is not paid for again after every turn', async ($, on) => {
  const world = await new World($, on).open(AUTO)
  world.fails.save = true
  await world.turn(FULL)
  await world.turn(FULL)
  await world.clock.advance(HOUR)
  expect(world.forks).toHaveLength(1)
  expect(world.clears).toBe(0)
})

test('a threshold below the size of a fresh session does not loop', async ($, on) => {
  const world = await new World($, on).open({ auto: true, autoTokens: 100 })
  await world.turn(20_000)
  await world.clock.advance(4000)
  await world.turn(20_000)
  await world.clock.advance(HOUR)
  expect(world.clears).toBe(1)
})

test('a headless run is left alone', async ($, on) => {
  const world = await new World($, on).open({ auto: true, away: true }, false)
  await world.turn(FULL)
  await world.clock.advance(5 * HOUR)
  expect(world.calls).toEqual([])
  expect(world.forks).toEqual([])
})
