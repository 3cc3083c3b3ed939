// Every call to the carry program, and all that the mod knows of its JSON.
import type { EngineInterface } from 'claude-code'
import { reason, say } from './say'

const ASSISTANT = 'claude'
const TIMEOUT_MS = 5 * 60_000

export interface Settings {
  offerPercent: number
  auto: boolean
  autoTokens: number
  away: boolean
}

export interface Status {
  handoff: { stale: string | null; session: { id: string } | null } | null
  mod: Settings
}

export interface Saved {
  path: string
  description: string
}

export interface LogEntry {
  branch: string | null
  name: string
  updated: string
  current: boolean
}

export interface Handover {
  markdown: string
  /** The first prompt for a session that has to read the handoff's file. */
  prompt: string
  /** The first prompt for a session that already holds `markdown`. */
  delivered: string
  /** The line that tells the user what was delivered. */
  notice: string
}

export interface Rule {
  id: string
  text: string
  path: string | null
  inForce: boolean
  teammate: string | null
}

interface Doctor {
  assistants: { id: string; installed: boolean }[]
}

/** Every call repeats a warning about the settings, and the user needs it once. */
const warned = new Set<string>()

/** `carry install` records where the program is; a copy from a marketplace looks on the PATH. */
async function program($: EngineInterface): Promise<string> {
  const record = `${$.plugin.root}/carry-path`
  return (await $.fs.exists(record)) ? (await $.fs.read(record)).trim() : 'carry'
}

async function run($: EngineInterface, args: string[], stdin = ''): Promise<string> {
  const carry = await program($)
  const cwd = await $.session.root()
  const result = await $.process
    .run([carry, ...args], { cwd, stdin, timeoutMs: TIMEOUT_MS })
    .catch((error: unknown) => {
      throw new Error(`could not run ${carry} (${reason(error)}). Install it, then run: carry install claude --mod`)
    })
  if (result.exitCode !== 0) {
    throw new Error(result.stderr.trim().replace(/^error: /m, '') || `${carry} ended with exit code ${result.exitCode}`)
  }
  for (const warning of result.stderr.split('\n')) {
    if (!warned.has(warning)) say($, warning)
    warned.add(warning)
  }
  return result.stdout
}

async function json<T>($: EngineInterface, args: string[], stdin = ''): Promise<T> {
  return JSON.parse(await run($, [...args, '--json'], stdin)) as T
}

export function readStatus($: EngineInterface): Promise<Status> {
  return json($, ['status'])
}

export function saveHandoff(
  $: EngineInterface,
  transcript: string,
  brief: string | undefined,
  next: string,
): Promise<Saved> {
  // The fork is the summarizer here. A configured one would be paid for too, and would replace the fork's brief.
  const args = ['handoff', transcript, '--summarizer=none']
  if (brief !== undefined) args.push('--brief', '-')
  if (next !== '') args.push(`--next=${next}`)
  return json($, args, brief)
}

/** Also tells carry that the next session is served, so that its SessionStart hook injects nothing. */
export function handOver($: EngineInterface, transcript: string): Promise<Handover> {
  return json($, ['prompt', ASSISTANT, transcript])
}

export async function skipNextStart($: EngineInterface): Promise<void> {
  await run($, ['skip'])
}

export async function lastHandoffs($: EngineInterface, count: number): Promise<LogEntry[]> {
  const entries = await json<LogEntry[]>($, ['log'])
  return entries
    .filter(entry => !entry.current)
    .sort((a, b) => Date.parse(b.updated) - Date.parse(a.updated))
    .slice(0, count)
}

/** Newest first. */
export async function suggestedRules($: EngineInterface): Promise<Rule[]> {
  return (await json<Rule[]>($, ['rules'])).filter(rule => !rule.inForce)
}

export async function changeRule($: EngineInterface, change: 'keep' | 'drop', rule: Rule): Promise<void> {
  await json($, ['rules', change, rule.id])
}

/** The command that moves this session to another installed assistant, or else to the clipboard. */
export async function switchCommand($: EngineInterface): Promise<string> {
  const doctor = await json<Doctor>($, ['doctor']).catch(() => undefined)
  const other = doctor?.assistants.find(assistant => assistant.installed && assistant.id !== ASSISTANT)
  return `carry to ${other?.id ?? 'clipboard'} ${(await $.session.id()).slice(0, 8)}`
}
