import { expect } from 'claude-code/testing'
import { BRIEF, HOUR, MINUTE, RESUME, test, World } from './world'

const MESSAGE = 'Now the refund tests.\nKeep them short.'

async function left(world: World, tokens = 200_000): Promise<World> {
  await world.open({ away: true })
  await world.turn(tokens)
  return world
}

async function returned(world: World, answer: string | undefined): Promise<World> {
  await left(world)
  await world.clock.advance(8 * HOUR)
  world.answer = answer
  await world.send(MESSAGE)
  return world
}

test('it is off by default', async ($, on) => {
  const world = await new World($, on).open()
  await world.turn(200_000)
  await world.clock.advance(8 * HOUR)
  expect(world.forks).toEqual([])
})

test('it refreshes three times before expiry, then saves and clears nothing', async ($, on) => {
  const world = await left(new World($, on))
  for (const refreshes of [0, 1, 2]) {
    await world.clock.advance(54 * MINUTE)
    expect(world.forks).toHaveLength(refreshes)
    await world.clock.advance(MINUTE)
    expect(world.forks).toHaveLength(refreshes + 1)
  }
  expect(world.callsOf('handoff')).toEqual([])
  await world.clock.advance(24 * HOUR)
  expect(world.forks).toHaveLength(4)
  expect(world.callsOf('handoff').map(call => call.stdin)).toEqual([BRIEF])
  expect(world.clears).toBe(0)
})

test('a turn starts the count again, and a message before the handoff is not held', async ($, on) => {
  const world = await left(new World($, on))
  await world.clock.advance(3 * HOUR)
  await world.send(MESSAGE)
  await world.turn(201_000)
  await world.clock.advance(3 * HOUR)
  expect(world.questions).toBe(0)
  expect(world.forks).toHaveLength(6)
  expect(world.callsOf('handoff')).toEqual([])
})

test('it turns itself off for a 5-minute cache', async ($, on) => {
  const world = new World($, on)
  world.cacheTtl = '5m'
  await left(world)
  await world.clock.advance(8 * HOUR)
  expect(world.forks).toEqual([])
  expect(await world.command('handoff-refresh')).toContain('only 5 minutes')
})

test('it turns itself off for a small context', async ($, on) => {
  const world = await left(new World($, on), 30_000)
  await world.clock.advance(8 * HOUR)
  expect(world.forks).toEqual([])
})

test('after a failed refresh it saves without asking the model again', async ($, on) => {
  const world = await left(new World($, on))
  world.fails.fork = true
  await world.clock.advance(8 * HOUR)
  expect(world.forks).toHaveLength(1)
  expect(world.callsOf('handoff')).toHaveLength(1)
})

test('the held message can stay in the old session', async ($, on) => {
  const world = await returned(new World($, on), 'This session')
  expect(world.questions).toBe(1)
  expect(world.prompts).toEqual([{ session: 'old-session', text: MESSAGE }])
})

test('the held message can follow the handoff into a fresh session', async ($, on) => {
  const world = await returned(new World($, on), 'Fresh session')
  expect(world.prompts).toEqual([RESUME, MESSAGE].map(text => ({ session: 'new-session', text })))
  expect(world.draft).toBe('')
})

test('what is typed while the fresh session starts stays in the prompt box', async ($, on) => {
  const world = await left(new World($, on))
  await world.clock.advance(8 * HOUR)
  world.answer = 'Fresh session'
  await $.prompt.submit({ text: MESSAGE, wait: false, origin: { kind: 'composer' } })
  world.draft = 'And the receipts'
  await world.clock.settle()
  expect(world.prompts).toHaveLength(2)
  expect(world.draft).toBe('And the receipts')
})

test('the held message returns to the prompt box if the question is dismissed', async ($, on) => {
  const world = await returned(new World($, on), undefined)
  expect(world.prompts).toEqual([])
  expect(world.draft).toBe(MESSAGE)
})

for (const step of ['clear', 'submit'] as const) {
  test(`the held message returns to the prompt box if the ${step} is refused`, async ($, on) => {
    const world = new World($, on)
    world.fails[step] = true
    await returned(world, 'Fresh session')
    expect(world.draft).toContain(MESSAGE)
  })
}
