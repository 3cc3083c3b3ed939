// Rate limits, reached or near: the moment to name another assistant.
import type { EngineInterface, SessionRateLimit } from 'claude-code'
import { switchCommand } from './carry'
import { state } from './state'

const NEAR_PERCENT = 90
const REACHED = 'Rate limit reached.'

async function show($: EngineInterface, text: string): Promise<void> {
  const shown = state.rateLimit
  const isNews = text === REACHED && shown?.text !== REACHED
  state.rateLimit = {
    text,
    command: shown?.command ?? (await switchCommand($)),
    isDismissed: !isNews && (shown?.isDismissed ?? false),
  }
  $.ui.invalidate('ui.render')
}

export async function limitReached($: EngineInterface): Promise<void> {
  await show($, REACHED)
}

/** Called when a turn was answered, which shows that no limit is in the way just now. */
export async function reviewLimits($: EngineInterface): Promise<void> {
  const { rateLimits } = await $.session.usage()
  const fullest = rateLimits.reduce<SessionRateLimit | undefined>(
    (a, b) => (a && a.percentUsed > b.percentUsed ? a : b),
    undefined,
  )
  if (fullest && fullest.percentUsed >= NEAR_PERCENT) {
    const name = fullest.kind.replace(/_limit$/, '').replaceAll('_', '-')
    await show($, `${Math.floor(fullest.percentUsed)}% of the ${name} limit is used.`)
  } else if (state.rateLimit) {
    state.rateLimit = undefined
    $.ui.invalidate('ui.render')
  }
}
