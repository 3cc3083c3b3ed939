// The slash commands.
import type { CommandRunResult, EngineInterface, On } from 'claude-code'
import { away, startAway } from './away'
import { skipNextStart } from './carry'
import { isUnderWay, save, saveAndStartFresh, skip } from './handoff'
import { awayMode, report } from './report'
import { reason } from './say'

export async function announceCommands($: EngineInterface): Promise<void> {
  await $.command.register({
    name: 'handoff',
    description: 'Save a handoff, and offer a fresh session',
    argumentHint: '[next step]',
  })
  await $.command.register({
    name: 'handoff-now',
    description: 'Save a handoff and start a fresh session',
    argumentHint: '[next step]',
  })
  await $.command.register({
    name: 'handoff-skip',
    description: 'Drop the waiting handoff, so that the next session starts clean',
  })
  await $.command.register({
    name: 'handoff-status',
    description: 'Show tokens, thresholds, timers and the last handoffs',
  })
  await $.command.register({
    name: 'handoff-refresh',
    description: 'Keep the prompt cache warm while you are away',
    argumentHint: 'on|off',
  })
}

/** A command's answer is for the user, and costs the model no context. */
async function answer(text: Promise<string>): Promise<CommandRunResult> {
  return { text: await text.catch(reason), isTextDisplayOnly: true }
}

async function begin($: EngineInterface, next: string, startsFresh: boolean): Promise<string> {
  if (isUnderWay()) return 'A handoff is already under way.'
  if ((await $.session.turns()) === 0) return 'There is nothing to hand off yet.'
  // The session is not idle, and so cannot be cleared, until this command has returned.
  $.clock.after(0, () => void (startsFresh ? saveAndStartFresh($, next) : save($, { next })))
  return 'Writing the handoff.'
}

async function startClean($: EngineInterface): Promise<string> {
  await skip($)
  await skipNextStart($)
  return 'The next session starts clean. Saved handoffs are kept.'
}

async function setAwayMode($: EngineInterface, word: string): Promise<string> {
  if (word === 'on' || word === 'off') {
    away.override = word === 'on'
    await startAway($)
  } else if (word !== '') {
    return `Expected "on" or "off", not "${word}".`
  }
  return `Away mode in this window is ${awayMode(await $.clock.now())}.`
}

export function answerCommands(on: On): void {
  on('command.run', { command: 'handoff' }, ($, e) => answer(begin($, e.args.trim(), false)))
  on('command.run', { command: 'handoff-now' }, ($, e) => answer(begin($, e.args.trim(), true)))
  on('command.run', { command: 'handoff-skip' }, $ => answer(startClean($)))
  on('command.run', { command: 'handoff-status' }, $ => answer(report($)))
  on('command.run', { command: 'handoff-refresh' }, ($, e) => answer(setAwayMode($, e.args.trim().toLowerCase())))
}
