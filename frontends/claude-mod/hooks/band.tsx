// The band above the prompt.
import type { EngineInterface, RenderElement, RenderInput } from 'claude-code'
import { isWorthOffering, percent } from './fill'
import { countDown, save, skip } from './handoff'
import { state } from './state'
import { answerSuggestion, ruleText } from './suggestion'

// A digit typed into an empty prompt presses its button, and people answer questions with 1, 2 and 3.
const ACCEPT_KEY = '9'
const DECLINE_KEY = '0'
// A rule has keys of its own, so that the habit of accepting a handoff keeps none.
const KEEP_KEY = '8'
const DROP_KEY = '7'

interface Action {
  label: string
  run: () => unknown
}

interface Offer {
  text: string
  command?: string
  accept?: Action
  keep?: Action
  drop?: Action
  decline?: Action
}

function offerOfRule($: EngineInterface): Offer | undefined {
  const rule = state.suggestion
  if (!rule) return undefined
  return {
    text: `Keep this rule from ${rule.teammate ?? 'an earlier task'}? "${ruleText(rule)}"`,
    keep: { label: 'Keep', run: () => answerSuggestion($, rule, 'keep') },
    drop: { label: 'Drop', run: () => answerSuggestion($, rule, 'drop') },
    decline: { label: 'Not now', run: () => answerSuggestion($, rule, 'pass') },
  }
}

function offer($: EngineInterface): Offer | undefined {
  const { phase, rateLimit, session } = state
  const decline = { label: 'Skip', run: () => skip($) }
  switch (phase.kind) {
    case 'saving':
      return { text: 'Writing the handoff…', decline }
    case 'saved': {
      const run = () => {
        if (state.phase === phase) countDown($, phase.handoff)
      }
      const text = `${phase.isOwn ? 'Handoff saved' : 'A handoff is waiting'}: ${phase.handoff.description}`
      return { text, accept: { label: 'Start fresh', run }, decline }
    }
    case 'countdown':
      return { text: `Starting a fresh session in ${phase.seconds} s…`, decline }
    case 'starting':
      return { text: 'Starting a fresh session…' }
    case 'idle':
  }
  if (rateLimit && !rateLimit.isDismissed) {
    const run = () => (rateLimit.isDismissed = true)
    return {
      text: `${rateLimit.text} To go on elsewhere, run`,
      command: rateLimit.command,
      decline: { label: 'Hide', run },
    }
  }
  if (!isWorthOffering()) return offerOfRule($)
  const text = `Context is at ${percent()}% of the compaction point.`
  const accept = { label: 'Handoff', run: () => save($) }
  if (session.deferredSince !== undefined) return { text: `${text} The automatic handoff is waiting.`, accept, decline }
  return { text, accept, decline: { label: 'Later', run: () => (session.putOffAt = percent()) } }
}

export function drawBand($: EngineInterface, e: RenderInput<'AbovePrompt'>): RenderElement | undefined {
  const shown = e.props.hasSurvey || e.props.isWorking ? undefined : offer($)
  if (!shown) return undefined
  const { Box, Button, Text } = $.ui.resolve(e)
  const button = (key: string, hotkey: string, action?: Action) => {
    if (!action) return null
    const press = () => {
      action.run()
      $.ui.invalidate('ui.render')
    }
    return <Button key={key} hotkey={hotkey} label={action.label} plain onPress={press} />
  }
  return (
    <Box columnGap={2} flexWrap="wrap">
      <Text>
        {shown.text}
        {shown.command === undefined ? '' : <Text weight="semibold">{` ${shown.command}`}</Text>}
      </Text>
      {button('accept', ACCEPT_KEY, shown.accept)}
      {button('keep', KEEP_KEY, shown.keep)}
      {button('drop', DROP_KEY, shown.drop)}
      {button('decline', DECLINE_KEY, shown.decline)}
    </Box>
  )
}
