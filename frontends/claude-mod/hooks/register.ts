// Connects Claude Code's events to the mod. Slow work goes on a timer, so that no turn waits for it.
import type { EngineInterface, Register, TurnCompleteReason } from 'claude-code'
import { considerAuto, noteBackground, stopAuto } from './auto'
import { holdMessage, startAway, stopAway } from './away'
import { drawBand } from './band'
import { announceCommands, answerCommands } from './commands'
import { measure } from './fill'
import { open, withdraw } from './handoff'
import { limitReached, reviewLimits } from './limits'
import { reason, say } from './say'
import { enter, newSession, state } from './state'
import { suggestRule } from './suggestion'

function later($: EngineInterface, work: () => Promise<void>): void {
  $.clock.after(0, () => {
    work().catch((error: unknown) => {
      say($, reason(error))
    })
  })
}

async function afterTurn($: EngineInterface, ending: TurnCompleteReason, wasResuming: boolean): Promise<void> {
  // The user heard at the start if carry could not be run, and may have mended that since.
  if (!state.settings) await open($).catch(() => undefined)
  await startAway($)
  if (ending !== 'answer') return
  await reviewLimits($)
  // With a threshold below the size of a fresh session, handing off after the resume turn would never end.
  if (wasResuming) await suggestRule($)
  else await considerAuto($)
}

export const register: Register = on => {
  on('session.start', async ($, e, next) => {
    state.isInteractive = e.isInteractive
    if (e.isInteractive) {
      await announceCommands($)
      later($, () => open($).then(() => suggestRule($)))
    }
    return next(e)
  })

  on('session.end', ($, e, next) => {
    stopAuto()
    stopAway()
    state.session = newSession()
    state.rateLimit = undefined
    state.suggestion = undefined
    const { phase } = state
    // After the mod's own clear, the offer waits for the resume turn.
    if (e.reason === 'clear' && phase.kind !== 'starting') later($, () => suggestRule($))
    if (phase.kind === 'saved' && e.reason === 'clear') enter($, { ...phase, isOwn: false })
    else if (phase.kind !== 'starting') enter($, { kind: 'idle' })
    return next(e)
  })

  on('session.measure', async ($, e, next) => {
    if (state.isInteractive && e.changed.includes('context')) await measure($)
    return next(e)
  })

  on('prompt.submit', async ($, e, next) => {
    const drop = await holdMessage($, e)
    return drop === undefined ? next(e) : { drop }
  }).catch((_, e, next) => next(e))

  on('turn.start', async ($, e, next) => {
    if (state.isInteractive && e.agentId === undefined) {
      state.isTurnRunning = true
      state.suggestion = undefined
      stopAuto()
      stopAway()
      await withdraw($)
    }
    return next(e)
  })

  on('turn.complete', ($, e, next) => {
    if (state.isInteractive && e.agentId === undefined) {
      const wasResuming = state.isResuming
      state.isTurnRunning = false
      state.isResuming = false
      later($, () => afterTurn($, e.reason, wasResuming))
    }
    return next(e)
  })

  on('classic.Stop', (_, e, next) => {
    noteBackground(e.background_tasks ?? [])
    return next(e)
  }).catch((_, e, next) => next(e))

  on('classic.StopFailure', ($, e, next) => {
    if (state.isInteractive && e.error === 'rate_limit') later($, () => limitReached($))
    return next(e)
  }).catch((_, e, next) => next(e))

  on('ui.render', { component: 'AbovePrompt' }, ($, e, next) => drawBand($, e) ?? next(e))

  answerCommands(on)
}
