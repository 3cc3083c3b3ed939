import { setTimeout } from 'node:timers/promises'

/** Only a failing test ever meets it. */
export const DEADLINE_MS = Number(process.env.DEADLINE_MS) || 180_000

export async function until(what: string, holds: () => boolean | Promise<boolean>): Promise<void> {
  const end = Date.now() + DEADLINE_MS
  while (!(await holds())) {
    if (Date.now() > end) throw new Error(`gave up waiting for ${what}`)
    await setTimeout(50)
  }
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}
