import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Carry } from '../src/carry'
import { Project } from '../src/project'
import { Watcher } from '../src/watcher'
import { fakeCarry, FOLDER } from './fake-carry'
import { isRunning, until } from './until'

const QUIET = { changed: () => undefined, warn: () => undefined }

test('a burst of refreshes is one reading, and the watcher ends with the project', async t => {
  const { carry, calls } = fakeCarry(t, { watch: { stdout: '', stays: true } })
  const of = (command: string) => calls().filter(call => call.args[0] === command)
  const project = new Project('shop', FOLDER, carry, QUIET)
  t.after(project.dispose.bind(project))
  await Promise.all([project.refresh(), project.refresh(), project.refresh()])
  assert.equal(of('status').length, 1)
  await project.refresh()
  await until('the watcher', () => of('watch').length > 0)
  project.dispose()
  await until('its end', () => !of('watch').some(call => isRunning(call.pid)))
  assert.equal(of('watch').length, 1)
})

test('a missing program and a failure each become a view', async t => {
  const { carry, options } = fakeCarry(t, { log: { code: 1, stderr: 'error: unreadable' } })
  const failing = new Project('shop', FOLDER, carry, QUIET)
  const missing = new Project('shop', FOLDER, new Carry({ ...options, program: `${options.program}-gone` }), QUIET)
  await Promise.all([failing.refresh(), missing.refresh()])
  assert.deepEqual([failing.view, missing.view], [{ kind: 'failed', message: 'unreadable.' }, { kind: 'missing' }])
})

test('the watcher reports events and warnings, and is started again when it ends', async t => {
  const { carry } = fakeCarry(t, {
    watch: { stdout: '{"event":"checkout"}\nnoise\n{"event":"warning","message":"slow disk"}\n' },
  })
  const heard: string[] = []
  const watcher = new Watcher(() => carry.watch(), {
    changed: () => heard.push('changed'),
    warn: text => heard.push(text),
  })
  t.after(watcher.dispose.bind(watcher))
  await until('a second run', () => heard.length >= 6)
  watcher.dispose()
  assert.deepEqual(heard.slice(0, 4), [
    'changed',
    'carry watch printed something other than JSON: noise',
    'slow disk',
    'changed',
  ])
})
