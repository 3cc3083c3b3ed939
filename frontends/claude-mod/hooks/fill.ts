// How full the context is, measured against the point where the client would compact it.
import type { EngineInterface } from 'claude-code'
import { state } from './state'

const AUTO_SHARE_OF_COMPACTION = 0.8
/** An offer that was put off returns after this many more points. */
const PUT_OFF_POINTS = 10

export async function measure($: EngineInterface): Promise<void> {
  const { context } = await $.session.usage({ breakdown: 'summary' })
  const { session } = state
  const tokens = context.tokens ?? 0
  if (tokens < session.tokens) {
    // A compaction or a rewind: what the user said of the fuller context no longer holds.
    session.putOffAt = undefined
    session.isAutoPaused = false
  }
  session.tokens = tokens
  session.compactionPoint = context.breakdown?.autoCompactThreshold ?? context.window
  $.ui.invalidate('ui.render')
}

export function percent(): number {
  const { tokens, compactionPoint } = state.session
  return compactionPoint ? Math.floor((100 * tokens) / compactionPoint) : 0
}

export function isWorthOffering(): boolean {
  const { settings, session } = state
  if (!settings || session.tokens === 0) return false
  return percent() >= (session.putOffAt === undefined ? settings.offerPercent : session.putOffAt + PUT_OFF_POINTS)
}

export function autoThreshold(): number {
  const share = Math.floor((state.session.compactionPoint ?? Infinity) * AUTO_SHARE_OF_COMPACTION)
  return Math.min(state.settings?.autoTokens ?? Infinity, share)
}
