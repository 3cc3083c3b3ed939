import { expect } from 'claude-code/testing'
import { BRIEF, HANDOFF, HOUR, NOTICE, RESUME, RESUME_FROM_FILE, TRANSCRIPT, test, World } from './world'

const WAITING = { session: 'earlier', transcript: '/sessions/earlier.jsonl', description: 'Add taxes', savedAt: 0 }

async function saved(world: World): Promise<World> {
  await world.open()
  await world.turn(300_000)
  await world.press('Handoff')
  return world
}

function withWaiting(world: World, stale: string | null): Promise<World> {
  world.store.set('waiting:earlier', WAITING)
  world.branchHandoff = { stale, session: { id: 'earlier' } }
  return world.open()
}

test('the offer comes at 70% of the compaction point, not of the window', async ($, on) => {
  const world = await new World($, on).open()
  await world.turn(256_000)
  expect(await world.band()).toBe('')
  await world.turn(257_000)
  expect(await world.band()).toBe('Context is at 70% of the compaction point. [Handoff] [Later]')
})

test("the offer follows carry's settings, and returns ten points after Later", async ($, on) => {
  const world = await new World($, on).open({ offerPercent: 50 })
  await world.turn(184_000)
  await world.press('Later')
  await world.turn(220_000)
  expect(await world.band()).toBe('')
  await world.turn(221_000)
  expect(await world.band()).toContain('60%')
})

test('two presses save the brief, then clear and resume once', async ($, on) => {
  const world = await saved(new World($, on))
  expect(world.callsOf('handoff')).toEqual([
    { argv: ['carry', 'handoff', TRANSCRIPT, '--summarizer=none', '--brief', '-', '--json'], stdin: BRIEF },
  ])
  expect(await world.band()).toBe('Handoff saved: Add refunds [Start fresh] [Skip]')
  await world.clock.advance(HOUR)
  expect(world.clears).toBe(0)
  await world.press('Start fresh')
  await world.clock.advance(HOUR)
  expect(world.notes).toEqual([{ session: 'new-session', text: HANDOFF }])
  expect(world.prompts).toEqual([{ session: 'new-session', text: RESUME }])
  expect(world.log.filter(line => line === NOTICE)).toEqual([NOTICE])
  expect(await world.band()).toBe('')
  expect(world.store.size).toBe(0)
})

test('Skip can be pressed for four seconds, and then nothing is cleared', async ($, on) => {
  const world = await saved(new World($, on))
  await world.press('Start fresh')
  await world.clock.advance(3999)
  expect(await world.band()).toBe('Starting a fresh session in 1 s… [Skip]')
  await world.press('Skip')
  await world.clock.advance(HOUR)
  expect(world.clears).toBe(0)
  expect(world.store.size).toBe(0)
})

test('a new turn ends the countdown and withdraws the handoff', async ($, on) => {
  const world = await saved(new World($, on))
  await world.press('Start fresh')
  await world.turn(310_000)
  await world.clock.advance(HOUR)
  expect(world.clears).toBe(0)
  expect(await world.band()).toContain('[Handoff]')
})

test('a failed brief falls back on the built-in handoff', async ($, on) => {
  const world = new World($, on)
  world.fails.fork = true
  await saved(world)
  expect(world.callsOf('handoff')[0]?.argv).toEqual(['carry', 'handoff', TRANSCRIPT, '--summarizer=none', '--json'])
  expect(world.log[0]).toContain('built-in handoff')
  expect(await world.band()).toContain('[Start fresh]')
})

test('a failed save clears nothing and says why', async ($, on) => {
  const world = await new World($, on).open()
  world.fails.save = true
  await world.turn(1000)
  await world.command('handoff-now')
  await world.clock.advance(HOUR)
  expect(world.clears).toBe(0)
  expect(world.log).toEqual([
    'The handoff was not saved, and nothing was cleared: the disk is full',
    'hint: free some space',
  ])
})

test("carry's warnings are shown, each once", async ($, on) => {
  const world = new World($, on)
  world.warning = 'warning: unknown setting mod.offer\n'
  await saved(world)
  expect(world.log.filter(line => line.startsWith('warning'))).toEqual(['warning: unknown setting mod.offer'])
})

test('a refused clear leaves the handoff on offer', async ($, on) => {
  const world = await saved(new World($, on))
  world.fails.clear = true
  await world.press('Start fresh')
  await world.clock.advance(HOUR)
  expect(world.prompts).toEqual([])
  expect(await world.band()).toContain('[Start fresh]')
})

test("if the handoff's text is refused, the prompt names its file", async ($, on) => {
  const world = await saved(new World($, on))
  world.fails.note = true
  await world.press('Start fresh')
  await world.clock.advance(4000)
  expect(world.prompts).toEqual([{ session: 'new-session', text: RESUME_FROM_FILE }])
})

test('a refused resume prompt is left in the prompt box, and not tried again', async ($, on) => {
  const world = await saved(new World($, on))
  world.fails.submit = true
  await world.press('Start fresh')
  await world.clock.advance(4000)
  world.fails.submit = false
  await world.clock.advance(HOUR)
  expect(world.notes).toEqual([{ session: 'new-session', text: HANDOFF }])
  expect(world.prompts).toEqual([])
  expect(world.draft).toBe(RESUME)
})

test('a waiting handoff is offered in a new window', async ($, on) => {
  const world = await withWaiting(new World($, on), null)
  expect(await world.band()).toBe('A handoff is waiting: Add taxes [Start fresh] [Skip]')
  await world.press('Start fresh')
  await world.clock.advance(4000)
  expect(world.callsOf('prompt')[0]?.argv).toEqual(['carry', 'prompt', 'claude', WAITING.transcript, '--json'])
  expect(world.prompts).toHaveLength(1)
})

test('a stale handoff is not offered', async ($, on) => {
  const world = await withWaiting(new World($, on), 'older than the last commit')
  expect(await world.band()).toBe('')
})

test('a handoff that another window resumed is not resumed again', async ($, on) => {
  const world = await withWaiting(new World($, on), null)
  await world.press('Start fresh')
  world.store.clear()
  await world.clock.advance(4000)
  expect(world.clears).toBe(0)
})

test("the offer outlives the user's own /clear", async ($, on) => {
  const world = await saved(new World($, on))
  await $.session.end({ reason: 'clear', sessionId: 'old-session', resume: { id: 'old-session' } })
  expect(await world.band()).toContain('A handoff is waiting: Add refunds')
})

test('without carry the mod says so once, and works when it is there', async ($, on) => {
  const world = new World($, on)
  world.fails.carry = true
  await world.open()
  await world.turn(300_000)
  expect(world.log).toHaveLength(1)
  expect(world.log[0]).toContain('could not run carry')
  world.fails.carry = false
  await world.turn(300_000)
  expect(await world.band()).toContain('[Handoff]')
})

test('a rate limit, near or reached, shows the command for another installed assistant', async ($, on) => {
  const world = await new World($, on).open()
  world.rateLimits = [{ kind: 'five_hour', percentUsed: 93.5 }]
  await world.turn(1000)
  expect(await world.band()).toBe(
    '93% of the five-hour limit is used. To go on elsewhere, run carry to gemini old-sess [Hide]',
  )
  await world.press('Hide')
  await world.turn(2000)
  expect(await world.band()).toBe('')
  await $.classic.StopFailure({ error: 'rate_limit' } as never)
  await world.clock.settle()
  expect(await world.band()).toContain('Rate limit reached. To go on elsewhere, run carry to gemini')
  world.rateLimits = []
  await world.turn(3000)
  expect(await world.band()).toBe('')
})
