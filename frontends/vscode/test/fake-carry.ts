// A stand-in for the carry program, which answers from a table and records how it was called.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { TestContext } from 'node:test'
import { Carry } from '../src/carry'

export interface Answer {
  stdout?: string
  stderr?: string
  code?: number
  /** Runs on until its stdin closes. */
  stays?: boolean
  /** Runs on until it is killed. */
  hangs?: boolean
}

const SCRIPT = `
const fs = require('fs')
const args = process.argv.slice(2)
fs.appendFileSync(__dirname + '/calls', JSON.stringify({ args, key: process.env.SHOP_KEY, pid: process.pid }) + '\\n')
const { stdout = '{}', stderr = '', code = 0, stays, hangs } = require('./answers.json')[args[0]] ?? {}
process.stdout.write(stdout)
process.stderr.write(stderr)
process.exitCode = code
if (stays) process.stdin.resume()
if (hangs) setInterval(() => {}, 1000)
`

export const FOLDER = '/my shop; $(echo)'

export function fakeCarry(t: TestContext, answers: Record<string, Answer> = {}, keys: Record<string, string> = {}) {
  const home = mkdtempSync(join(tmpdir(), 'carry-fake-'))
  t.after(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }))
  const program = join(home, 'carry.cjs')
  writeFileSync(program, `#!${process.execPath}${SCRIPT}`, { mode: 0o755 })
  writeFileSync(join(home, 'answers.json'), JSON.stringify(answers))
  writeFileSync(join(home, 'calls'), '')
  const told: string[] = []
  const options = {
    program,
    folder: FOLDER,
    keys: () => Promise.resolve(keys),
    warn: () => undefined,
    tell: (text: string) => void told.push(text),
  }
  const calls = () =>
    readFileSync(join(home, 'calls'), 'utf8')
      .split('\n')
      .slice(0, -1)
      .map(line => JSON.parse(line) as { args: string[]; key?: string; pid: number })
  return { carry: new Carry(options), options, calls, told }
}
