// Keeps `carry watch` running.
import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import { createInterface } from 'node:readline'
import type { WatchEvent } from './json'

const FIRST_RETRY_MS = 1000
const LAST_RETRY_MS = 5 * 60_000

export interface Listener {
  changed: () => void
  warn: (text: string) => void
}

export class Watcher {
  private child?: ChildProcessWithoutNullStreams
  private retry?: NodeJS.Timeout
  private delay = FIRST_RETRY_MS

  constructor(
    private readonly spawn: () => ChildProcessWithoutNullStreams,
    private readonly listener: Listener,
  ) {
    this.start()
  }

  dispose(): void {
    clearTimeout(this.retry)
    this.child?.removeAllListeners('close').kill()
  }

  private start(): void {
    const child = this.spawn()
    const startedAt = Date.now()
    this.child = child
    createInterface(child.stdout).on('line', line => this.take(line))
    createInterface(child.stderr).on('line', this.listener.warn)
    child.on('error', error => this.listener.warn(error.message))
    child.on('close', () => {
      if (Date.now() - startedAt > LAST_RETRY_MS) this.delay = FIRST_RETRY_MS
      this.retry = setTimeout(() => this.start(), this.delay)
      this.delay = Math.min(2 * this.delay, LAST_RETRY_MS)
    })
  }

  private take(line: string): void {
    try {
      const { event, message } = JSON.parse(line) as WatchEvent
      if (event === 'warning') this.listener.warn(message ?? '')
      else this.listener.changed()
    } catch {
      this.listener.warn(`carry watch printed something other than JSON: ${line}`)
    }
  }
}
