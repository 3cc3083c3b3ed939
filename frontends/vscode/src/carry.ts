// Every call to the carry program.
import { spawn } from 'node:child_process'
import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import { failure, inEditorTerms, sentence } from './advice'
import type { Assistant, Doctor, Handoff, Handover, Installation, Rule, SavedHandoff, Session, Status } from './json'
import { Cancelled, MissingProgram, run } from './run'
import type { RunOptions } from './run'
import { reason } from './text'

const WARNING = 'warning: '
/** The lines on stderr that only say what a command is busy with. */
const PROGRESS = /^(Taking in|Compacting|Masked) \d/

/** What is handed over: one session's task, or the handoff of a branch, which is `null` outside git. */
export type Subject = { session: Session } | { branch: string | null; hasWork: boolean }

export interface Options {
  program: string
  folder: string
  /** API keys by the name of their variable. Only the commands that may call a summarizer get them. */
  keys: () => Promise<Record<string, string>>
  /** Takes each line that a command wrote on stderr. */
  warn: (text: string) => void
  /** Also takes what a command that changed something has to tell the user, such as what became of an edit. */
  tell: (text: string, isWarning: boolean) => void
}

/** The calls that one command of the user's makes. */
export interface Job {
  signal: AbortSignal
  /** What the user has been told already. */
  told: Set<string>
}

interface Call extends Pick<RunOptions, 'variables'> {
  job?: Job
  /** Arguments from a session, a file's name or the user. None of them can pass for an option. */
  words?: string[]
  /** carry tells some things only once, to a command that changes something. */
  changes?: boolean
}

function sessionName(session: Session): string {
  return `${session.source}:${session.id}`
}

/** The branch is named, so that neither a checkout nor the editor's environment can change what is meant. */
function subjectArguments(subject: Subject): string[] {
  if ('session' in subject) return [sessionName(subject.session)]
  return subject.branch === null ? [] : [`--branch=${subject.branch}`]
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

  /** The handoff of `branch`, which is checked out, as it will be once its sessions are taken in. None if it has no work. */
  async preview(branch: string | null): Promise<Handoff | undefined> {
    const handoff = await this.unlessRefused(this.json<Handoff>(['handoff', '--stdout', '--summarizer=none']))
    return handoff?.branch === branch ? handoff : undefined
  }

  /** With no session, that of the checked-out branch. */
  handOff(session: Session | undefined, job?: Job): Promise<Handoff> {
    return this.update(['handoff', ...(session ? [sessionName(session)] : [])], job)
  }

  compactAll(job?: Job): Promise<Handoff> {
    return this.update(['compact-all'], job)
  }

  /** Has the summarizer, if one is set, do its work. Any failure but the summarizer's own stops the delivery too. */
  async summarize(subject: Subject, job?: Job): Promise<void> {
    if ('session' in subject) await this.unlessRefused(this.handOff(subject.session, job))
    else if (subject.hasWork) await this.unlessRefused(this.handOff(undefined, job))
  }

  sync(): Promise<Handoff | null> {
    return this.json(['sync'], { changes: true })
  }

  handOver(subject: Subject, job?: Job): Promise<Handover> {
    return this.json(['prompt', 'clipboard', ...subjectArguments(subject)], { job, changes: true })
  }

  /**
   * The process for a terminal to run. A dry run finds any error first, so that its advice can be the editor's.
   * The assistant would inherit any key, and might bill it, so the process calls no summarizer.
   */
  async launch(assistant: Assistant, subject: Subject, job?: Job): Promise<[string, ...string[]]> {
    const args = ['to', assistant.id, ...subjectArguments(subject), '--summarizer=none']
    await this.json([...args, '--dry-run'], { job })
    return [this.options.program, ...this.inFolder(args)]
  }

  /** If one assistant fails, carry still reports on all. */
  async install(assistants: Assistant[]): Promise<Installation[]> {
    const args = this.inFolder(['install', ...assistants.map(assistant => assistant.id), '--json'])
    const { stdout, stderr } = await run(this.options.program, args)
    if (stdout.trim() === '') throw new Error(failure(stderr))
    return (JSON.parse(stdout) as { assistants: Installation[] }).assistants
  }

  rules(): Promise<Rule[]> {
    return this.json(['rules'])
  }

  addRule(text: string, { scope, path }: Pick<Rule, 'scope' | 'path'>): Promise<Rule> {
    const reach = [...(scope === 'user' ? ['--global'] : []), ...(path === null ? [] : [`--path=${path}`])]
    return this.json(['rules', 'add', ...reach], { words: [text], changes: true })
  }

  async keepRule(rule: Rule, forAllProjects: boolean): Promise<void> {
    await this.json(['rules', 'keep', ...(forAllProjects ? ['--global'] : [])], { words: [rule.id], changes: true })
  }

  async dropRule(rule: Rule): Promise<void> {
    await this.json(['rules', 'drop'], { words: [rule.id], changes: true })
  }

  async rewordRule(rule: Rule, text: string): Promise<void> {
    await this.json(['rules', 'edit'], { words: [rule.id, text], changes: true })
  }

  /** carry's own account, as text. Lines count from 1. */
  why(file: string, line: number): Promise<string> {
    return this.text(['why'], { words: [`${file}:${line}`] })
  }

  /** It prints a `WatchEvent` a line, and ends when its stdin closes, so it cannot outlive the editor. */
  watch(): ChildProcessWithoutNullStreams {
    return spawn(this.options.program, this.inFolder(['watch', '--json', '--exit-with-stdin']), { windowsHide: true })
  }

  /** The folder is an argument, not the working directory, where Windows would look for the program first. */
  private inFolder(args: string[]): string[] {
    return [...args, '--cwd', this.options.folder]
  }

  private async unlessRefused<T>(call: Promise<T>): Promise<T | undefined> {
    try {
      return await call
    } catch (error) {
      if (error instanceof Cancelled || error instanceof MissingProgram) throw error
      this.options.warn(reason(error))
      return undefined
    }
  }

  /** A command that updates a handoff, and so may call a summarizer. */
  private async update(args: string[], job?: Job): Promise<Handoff> {
    return this.json(args, { variables: await this.options.keys(), job, changes: true })
  }

  private async json<T>(args: string[], call: Call = {}): Promise<T> {
    return JSON.parse(await this.text([...args, '--json'], call)) as T
  }

  private async text(args: string[], call: Call): Promise<string> {
    const { program, warn } = this.options
    const words = call.words ? ['--', ...call.words] : []
    const options = { variables: call.variables, signal: call.job?.signal }
    const { succeeded, stdout, stderr } = await run(program, [...this.inFolder(args), ...words], options)
    const lines = stderr.split(/\r?\n/).filter(Boolean)
    for (const line of lines) warn(line)
    if (!succeeded) throw new Error(failure(stderr))
    if (call.changes) this.tell(lines, call.job?.told ?? new Set())
    return stdout
  }

  /** In one message, since the editor hides a notification that follows three others at once. */
  private tell(lines: string[], told: Set<string>): void {
    const news = lines.filter(line => !PROGRESS.test(line) && !told.has(line))
    if (news.length === 0) return
    for (const line of news) told.add(line)
    const text = news
      .map(line => sentence(inEditorTerms(line.startsWith(WARNING) ? line.slice(WARNING.length) : line)))
      .join(' ')
    this.options.tell(
      text,
      news.some(line => line.startsWith(WARNING)),
    )
  }
}
