// What lies around the editor: repositories, sessions, stand-ins for assistants, and a model.
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { given, write } from './editor'

export const home = homedir()
export const bin = join(home, 'bin')
export const SUMMARY = 'Refunds work, and lack tests.'

let sessions = 0

function minutesAgo(minutes: number): string {
  return new Date(Date.now() - minutes * 60_000).toISOString()
}

export function read(path: string): string {
  return existsSync(path) ? readFileSync(path, 'utf8') : ''
}

/** Only the extension's commands are to make handoffs here, not the watcher. */
export function configure(settings = ''): void {
  write(join(home, '.config/carry/config.toml'), `idle_seconds = 86400\n${settings}`)
}

export function git(folder: string, args: string[], minutes = 0): void {
  const env = { ...process.env, GIT_AUTHOR_DATE: minutesAgo(minutes), GIT_COMMITTER_DATE: minutesAgo(minutes) }
  execFileSync('git', ['-C', folder, ...args], { stdio: 'pipe', env })
}

export function repository(folder: string): void {
  write(join(folder, 'README.md'), 'A shop.\n')
  git(folder, ['init', '--initial-branch=main'])
  git(folder, ['add', '.'])
  git(folder, ['commit', '--message=Add the cart'], 600)
}

interface Turn {
  branch: string
  minutes: number
  prompt: string
  reply: string
  /** A file that the assistant creates, and its text. */
  creates?: [string, string]
}

/** Writes a Claude Code session of one turn. */
export function session(cwd: string, { branch, minutes, prompt, reply, creates }: Turn): void {
  const sessionId = `${++sessions}`.repeat(8) + '-0000-4000-8000-000000000000'
  const messages: { role: string; content: unknown }[] = [{ role: 'user', content: prompt }]
  if (creates) {
    const input = { file_path: join(cwd, creates[0]), content: creates[1] }
    write(input.file_path, input.content)
    messages.push(
      { role: 'assistant', content: [{ type: 'tool_use', id: 'call', name: 'Write', input }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'call', content: 'File created successfully' }] },
    )
  }
  messages.push({ role: 'assistant', content: [{ type: 'text', text: reply }] })
  const common = { sessionId, cwd, gitBranch: branch, timestamp: minutesAgo(minutes) }
  const lines = messages.map((message, at) => {
    const place = { uuid: `${sessions}-${at}`, parentUuid: at === 0 ? null : `${sessions}-${at - 1}` }
    return `${JSON.stringify({ ...common, ...place, type: message.role, message })}\n`
  })
  write(join(home, '.claude/projects', cwd.replace(/[^A-Za-z0-9]/g, '-'), `${sessionId}.jsonl`), lines.join(''))
}

export function standIn(name: string, script: string): void {
  write(join(bin, name), `#!/bin/sh\n${script}\n`, 0o755)
}

/** Puts carry on the PATH, behind a script that records each command and the key it was given. */
export function installCarry(): void {
  standIn('carry', `echo "$* key=$OPENAI_API_KEY" >>~/calls\nexec '${given('CARRY_BIN')}' "$@"`)
}

/** A summarizer's service, which answers only when it is told to. */
export class Model {
  readonly authorizations: unknown[] = []
  /** The requests whose caller is still waiting. */
  readonly waiting = new Set<ServerResponse>()

  static async start(): Promise<Model> {
    const model = new Model()
    const server = createServer((request, response) => {
      model.authorizations.push(request.headers.authorization)
      request.resume().on('end', () => model.waiting.add(response))
      response.on('close', () => model.waiting.delete(response))
    }).unref()
    await once(server.listen(0, '127.0.0.1'), 'listening')
    configure(`[summarizer]\nid = "openai"\nbase_url = "http://127.0.0.1:${(server.address() as AddressInfo).port}"\n`)
    return model
  }

  answer(): void {
    const content = JSON.stringify({ description: 'Add refunds', status: SUMMARY })
    for (const response of this.waiting) {
      response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: 'stop' }] }))
    }
  }
}
