// One workspace folder, and what carry last said about it.
import type { Carry } from './carry'
import type { Rule, SavedHandoff, Session, Status } from './json'
import { MissingProgram } from './run'
import { reason } from './text'
import { Watcher } from './watcher'
import type { Listener } from './watcher'

export type View =
  | { kind: 'loading' }
  | { kind: 'missing' }
  | { kind: 'failed'; message: string }
  | { kind: 'ready'; status: Status; handoffs: SavedHandoff[]; sessions: Session[]; rules: Rule[] }

export type Ready = Extract<View, { kind: 'ready' }>

export class Project {
  view: View = { kind: 'loading' }
  private watcher?: Watcher
  private isDisposed = false
  private running: Promise<void> = Promise.resolve()
  private queued?: Promise<void>

  constructor(
    readonly name: string,
    readonly folder: string,
    readonly carry: Carry,
    private readonly listener: Listener,
  ) {}

  /** Reads everything again. Calls that come during a reading share the next one. */
  refresh(): Promise<void> {
    this.queued ??= this.running.then(() => {
      this.queued = undefined
      this.running = this.read()
      return this.running
    })
    return this.queued
  }

  /** The project as it is now. It throws what kept carry from saying. */
  async ready(): Promise<Ready> {
    await this.refresh()
    const { view } = this
    if (view.kind === 'ready') return view
    throw view.kind === 'failed' ? new Error(view.message) : new MissingProgram()
  }

  dispose(): void {
    this.isDisposed = true
    this.watcher?.dispose()
  }

  private async read(): Promise<void> {
    const { carry, listener } = this
    try {
      const [status, handoffs, sessions, rules] = await Promise.all([
        carry.status(),
        carry.log(),
        carry.sessions(),
        carry.rules(),
      ])
      this.view = { kind: 'ready', status, handoffs, sessions, rules }
    } catch (error) {
      this.view = error instanceof MissingProgram ? { kind: 'missing' } : { kind: 'failed', message: reason(error) }
    }
    if (this.isDisposed) return
    if (this.view.kind === 'ready') {
      this.watcher ??= new Watcher(() => carry.watch(), { changed: () => void this.refresh(), warn: listener.warn })
    }
    listener.changed()
  }
}
