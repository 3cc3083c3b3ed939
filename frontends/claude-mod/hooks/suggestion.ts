// A rule that ended with its task: the band offers one at the start of a session, and a key makes it last.
import type { EngineInterface } from 'claude-code'
import { changeRule, suggestedRules } from './carry'
import type { Rule } from './carry'
import { reason, say } from './say'
import { state } from './state'

const PASSED = 'passed-rules'
/** How many rules that the user passed over are remembered. */
const REMEMBERED = 500

async function passed($: EngineInterface): Promise<string[]> {
  return ((await $.store.get(PASSED)) as string[] | undefined) ?? []
}

export function ruleText(rule: Rule): string {
  return rule.path === null ? rule.text : `In ${rule.path}: ${rule.text}`
}

/** Offers the newest. No other follows it, since a key that is pressed twice would then keep a rule unread. */
export async function suggestRule($: EngineInterface): Promise<void> {
  if (!state.settings) return
  const seen = await passed($)
  state.suggestion = (await suggestedRules($)).find(rule => !seen.includes(rule.id))
  $.ui.invalidate('ui.render')
}

export async function answerSuggestion(
  $: EngineInterface,
  rule: Rule,
  answer: 'keep' | 'drop' | 'pass',
): Promise<void> {
  if (state.suggestion !== rule) return
  state.suggestion = undefined
  try {
    if (answer === 'pass') {
      await $.store.set(PASSED, [...(await passed($)), rule.id].slice(-REMEMBERED))
    } else {
      await changeRule($, answer, rule)
      say($, `${answer === 'keep' ? 'Kept for every later session in this repository' : 'Dropped'}: ${ruleText(rule)}`)
    }
  } catch (error) {
    say($, `The rule is still only suggested: ${reason(error)}`)
  }
}
