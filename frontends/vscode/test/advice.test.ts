import assert from 'node:assert/strict'
import { test } from 'node:test'
import { failure, inEditorTerms, NO_SESSIONS } from '../src/advice'

test('a failure advises what the editor can do', () => {
  const cases = {
    'error: no session was found for this project. carry looked in:\n  /a\nhint: name a file: `carry handoff FILE`':
      NO_SESSIONS,
    'error: there is no handoff for main yet\nhint: name a branch from `carry log` with --branch':
      'There is no handoff for main yet. Run "carry: Hand Off a Session", and choose one.',
    'warning: slow disk\nerror: the disk is full\nhint: free some space\nhint: or add --here':
      'The disk is full. Free some space.',
    "error: unrecognized subcommand 'rules'\n\nUsage: carry <COMMAND>\n\nFor more information, try '--help'.":
      'This carry program is older than the extension. Upgrade the carry program.',
    'error: /shop/.carry.toml: line 1 is wrong\r\n': '/shop/.carry.toml: line 1 is wrong.',
  }
  assert.deepEqual(Object.keys(cases).map(failure), Object.values(cases))
})

test('a command gets its name in the editor, or is said to be for a terminal', () => {
  assert.equal(
    inEditorTerms('see `carry rules`, `carry import` or `carry constructor`'),
    'see the Rules view, `carry import` in a terminal or `carry constructor` in a terminal',
  )
})
