// One workspace folder, and what carry last said about it.
import { MissingProgram } from './carry'
import type { Carry, SavedHandoff, Session, Status } from './carry'
import { reason } from './text'
import { Watcher } from './watcher'
import type { Listener } from './watcher'

export type View =
  | { kind: 'loading' }
  | { kind: 'missing' }
  | { kind: 'failed'; message: string }
  | { kind: 'ready'; status: Status; handoffs: SavedHandoff[]; sessions: Session[] }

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

  dispose(): void {
    this.isDisposed = true
    this.watcher?.dispose()
  }

  private async read(): Promise<void> {
    const { carry, listener } = this
    try {
      const [status, handoffs, sessions] = await Promise.all([carry.status(), carry.log(), carry.sessions()])
      this.view = { kind: 'ready', status, handoffs, sessions }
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
