// The text of /handoff-status.
import type { EngineInterface } from 'claude-code'
import { MAX_DEFERRAL_MS } from './auto'
import { away, isOn, MAX_REFRESHES } from './away'
import { lastHandoffs, readStatus } from './carry'
import { autoThreshold, measure, percent } from './fill'
import { state } from './state'

const HANDOFFS_LISTED = 5

function count(tokens: number): string {
  return tokens.toLocaleString('en-US')
}

function span(ms: number): string {
  const minutes = Math.max(0, Math.round(ms / 60_000))
  if (minutes < 1) return 'under a minute'
  if (minutes < 120) return `${minutes}m`
  return minutes < 48 * 60 ? `${Math.round(minutes / 60)}h` : `${Math.round(minutes / (24 * 60))}d`
}

function automatic(isEnabled: boolean, now: number): string {
  const { isAutoPaused, deferredSince } = state.session
  const threshold = `${count(autoThreshold())} tokens`
  if (!isEnabled) return `off (its threshold would be ${threshold})`
  if (isAutoPaused) return `at ${threshold}, but paused for this session`
  if (deferredSince === undefined) return `at ${threshold}`
  return `due since ${threshold}; waiting for other work, ${span(deferredSince + MAX_DEFERRAL_MS - now)} more at most`
}

export function awayMode(now: number): string {
  if (!isOn()) return 'off'
  if (away.obstacle) return `on, but idle because ${away.obstacle}`
  if (away.saved) return 'on; a handoff was saved'
  if (!away.next) return 'on, from the end of the next turn'
  const step =
    away.refreshes < MAX_REFRESHES ? `refresh ${away.refreshes + 1} of ${MAX_REFRESHES}` : 'a handoff is saved'
  return `on; ${step} in ${span(away.next.at - now)}`
}

export async function report($: EngineInterface): Promise<string> {
  const settings = (await readStatus($)).mod
  state.settings = settings
  await measure($)
  const now = await $.clock.now()
  const { promptCache } = await $.session.usage()
  const cache =
    promptCache?.isWarm && promptCache.expiresAt ? `expires in ${span(promptCache.expiresAt - now)}` : 'cold'
  const handoffs = await lastHandoffs($, HANDOFFS_LISTED)
  const { tokens, compactionPoint = 0 } = state.session
  return [
    `${count(tokens)} tokens, ${percent()}% of the compaction point (${count(compactionPoint)})`,
    `Offer:      at ${settings.offerPercent}%`,
    `Automatic:  ${automatic(settings.auto, now)}`,
    `Away mode:  ${awayMode(now)}`,
    `Cache:      ${cache}`,
    handoffs.length === 0 ? 'No handoffs are saved yet.' : 'Last handoffs:',
    ...handoffs.map(
      ({ updated, branch, name }) =>
        `  ${[`${span(now - Date.parse(updated))} ago`, branch, name].filter(Boolean).join(' · ')}`,
    ),
  ].join('\n')
}
