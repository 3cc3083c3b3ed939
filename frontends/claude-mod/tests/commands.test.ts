import { expect } from 'claude-code/testing'
import { HOUR, MINUTE, test, World } from './world'

test('/handoff passes its words on as one argument, and clears nothing', async ($, on) => {
  const world = await new World($, on).open()
  expect(await world.command('handoff')).toBe('There is nothing to hand off yet.')
  await world.turn(1000)
  await world.command('handoff', '--force; run "the tests"')
  await world.clock.advance(HOUR)
  expect(world.callsOf('handoff')[0]?.argv).toContain('--next=--force; run "the tests"')
  expect(world.clears).toBe(0)
})

test('/handoff-now typed twice starts one session', async ($, on) => {
  const world = await new World($, on).open()
  await world.turn(1000)
  await world.command('handoff-now')
  expect(await world.command('handoff-now')).toBe('A handoff is already under way.')
  await world.clock.advance(HOUR)
  expect(world.prompts).toHaveLength(1)
})

test('/handoff-skip drops the waiting handoff and tells carry', async ($, on) => {
  const world = await new World($, on).open()
  await world.turn(1000)
  await world.command('handoff')
  await world.command('handoff-skip')
  expect(await world.band()).toBe('')
  expect(world.store.size).toBe(0)
  expect(world.callsOf('skip')).toHaveLength(1)
})

test('/handoff-refresh turns away mode on and off', async ($, on) => {
  const world = await new World($, on).open()
  await world.turn(200_000)
  expect(await world.command('handoff-refresh', 'On')).toBe('Away mode in this window is on; refresh 1 of 3 in 55m.')
  expect(await world.command('handoff-refresh', 'of')).toBe('Expected "on" or "off", not "of".')
  await world.clock.advance(HOUR)
  await world.command('handoff-refresh', 'off')
  await world.clock.advance(8 * HOUR)
  expect(world.forks).toHaveLength(1)
})

test('/handoff-status shows tokens, thresholds, timers and the last five handoffs', async ($, on) => {
  const world = await new World($, on).open({ auto: true, away: true })
  await world.turn(200_000)
  await world.clock.advance(10 * MINUTE)
  world.savedLog = [1, 2, 3, 4, 5, 6].map(n => ({
    branch: 'main',
    name: `copy-${n}`,
    updated: new Date(n * MINUTE).toISOString(),
    current: false,
  }))
  expect((await world.command('handoff-status'))?.split('\n')).toEqual([
    '200,000 tokens, 54% of the compaction point (367,000)',
    'Offer:      at 70%',
    'Automatic:  at 293,600 tokens',
    'Away mode:  on; refresh 1 of 3 in 45m',
    'Cache:      expires in 50m',
    'Last handoffs:',
    '  4m ago · main · copy-6',
    '  5m ago · main · copy-5',
    '  6m ago · main · copy-4',
    '  7m ago · main · copy-3',
    '  8m ago · main · copy-2',
  ])
})
