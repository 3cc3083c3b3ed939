// Every call to the carry program, and all that the extension knows of its JSON. No call goes through a shell.
import { execFile, spawn } from 'node:child_process'
import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import { homedir } from 'node:os'
import { reason } from './text'

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024
const WARNING = 'warning: '

export interface Status {
  branch: string | null
  line: string
  handoff: { path: string; description: string; stale: string | null; session: { id: string } | null } | null
}

export interface Handoff {
  path: string
  description: string
}

export interface SavedHandoff {
  branch: string | null
  path: string
  name: string
  updated: string
  /** The branch's handoff, as opposed to a named copy. */
  current: boolean
}

export interface Session {
  id: string
  source: string
  branch: string | null
  summary: string | null
  updatedAt: string
}

export interface Handover {
  path: string
  /** Names the file at `path`. */
  prompt: string
  /** Holds the handoff's text. */
  inline: string
  /** The line that tells the user what was delivered. */
  notice: string
}

export interface Assistant {
  id: string
  label: string
  installed: boolean
  launchable: boolean
  hookable: boolean
}

export interface Doctor {
  assistants: Assistant[]
  summarizers: { id: string; keyEnv: string | null }[]
}

export interface WatchEvent {
  event: string
  message: string | null
}

export class MissingProgram extends Error {}

export interface Options {
  program: string
  folder: string
  /** API keys by the name of their variable. Only the commands that may call a summarizer get them. */
  keys: () => Promise<Record<string, string>>
  /** Takes each line that a successful command wrote on stderr. */
  warn: (text: string) => void
  /** Takes instead a warning that the user should see at once, as when a summarizer failed. */
  tell: (text: string) => void
}

/** The program that the setting `carry.path` names, as typed in a shell or copied with quotes from a file manager. */
export function programAt(path: string): string {
  const bare = path.trim().replace(/^(["'])(.*)\1$/, '$2')
  return bare.replace(/^~(?=[/\\])/, homedir) || 'carry'
}

/** Ids come from session files, so one must not pass for an option. */
function sessionArguments(session: Session | undefined): string[] {
  if (session?.id.startsWith('-')) throw new Error(`"${session.id}" is not a usable session id`)
  return session ? [session.id] : []
}

/** The carry program, for one folder. */
export class Carry {
  constructor(private readonly options: Options) {}

  status(): Promise<Status> {
    return this.json(['status'])
  }

  log(): Promise<SavedHandoff[]> {
    return this.json(['log'])
  }

  sessions(): Promise<Session[]> {
    return this.json(['list', '--here'])
  }

  doctor(): Promise<Doctor> {
    return this.json(['doctor'])
  }

  async handOff(session?: Session): Promise<Handoff> {
    return this.update(['handoff', ...sessionArguments(session)])
  }

  compactAll(): Promise<Handoff> {
    return this.update(['compact-all'])
  }

  async sync(): Promise<void> {
    await this.json(['sync'])
  }

  /** Gives carry's own account of what it changed and what to restart. */
  install(assistants: Assistant[]): Promise<string> {
    return this.run(['install', ...assistants.map(assistant => assistant.id)])
  }

  async handOver(session?: Session): Promise<Handover> {
    const args = ['prompt', 'clipboard', ...sessionArguments(session)]
    await this.summarize(session)
    return this.json(args)
  }

  /**
   * The process for a terminal to run. A terminal closes when its process fails, so a dry run finds the error first.
   * The assistant would inherit any key, and might bill it, so a summarizer does its work beforehand.
   */
  async launch(assistant: Assistant, session?: Session): Promise<{ program: string; args: string[] }> {
    const args = ['to', assistant.id, ...sessionArguments(session)]
    await this.json([...args, '--dry-run'])
    await this.summarize(session)
    return { program: this.options.program, args: this.inFolder([...args, '--summarizer=none']) }
  }

  /** It prints a `WatchEvent` a line, and ends when its stdin closes, so it cannot outlive the editor. */
  watch(): ChildProcessWithoutNullStreams {
    return spawn(this.options.program, this.inFolder(['watch', '--json', '--exit-with-stdin']), { windowsHide: true })
  }

  /** The folder is an argument, not the working directory, where Windows would look for the program first. */
  private inFolder(args: string[]): string[] {
    return [...args, '--cwd', this.options.folder]
  }

  /** Only `handoff` needs a session, as an imported handoff has none. Any other failure stops the next call too. */
  private async summarize(session: Session | undefined): Promise<void> {
    await this.handOff(session).catch((error: unknown) => this.options.warn(reason(error)))
  }

  /** A command that updates a handoff, and so may call a summarizer. */
  private async update<T>(args: string[]): Promise<T> {
    return JSON.parse(await this.run([...args, '--json'], await this.options.keys(), this.options.tell)) as T
  }

  private async json<T>(args: string[]): Promise<T> {
    return JSON.parse(await this.run([...args, '--json'])) as T
  }

  private run(args: string[], keys: Record<string, string> = {}, tell = this.options.warn): Promise<string> {
    const { program, warn } = this.options
    const settings = { env: { ...process.env, ...keys }, maxBuffer: MAX_OUTPUT_BYTES, windowsHide: true }
    return new Promise((resolve, reject) => {
      const child = execFile(program, this.inFolder(args), settings, (error, stdout, stderr) => {
        if (error?.code === 'ENOENT' || error?.code === 'EACCES') {
          reject(new MissingProgram())
        } else if (error) {
          reject(new Error(stderr.trim().replace(/^error: /m, '') || error.message))
        } else {
          for (const line of stderr.split('\n').filter(Boolean)) {
            if (line.startsWith(WARNING)) tell(line.slice(WARNING.length))
            else warn(line)
          }
          resolve(stdout)
        }
      })
      child.stdin?.end()
    })
  }
}
