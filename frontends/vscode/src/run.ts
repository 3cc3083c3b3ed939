// Runs the carry program once. No call goes through a shell.
import { execFile } from 'node:child_process'
import { homedir } from 'node:os'

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024

export class MissingProgram extends Error {}

/** The user ended the program before it had finished. */
export class Cancelled extends Error {}

export interface Output {
  succeeded: boolean
  stdout: string
  stderr: string
}

export interface RunOptions {
  /** Added to the editor's environment. */
  variables?: Record<string, string>
  signal?: AbortSignal
}

/** The program that the setting `carry.path` names, as typed in a shell or copied with quotes from a file manager. */
export function programAt(path: string): string {
  const bare = path.trim().replace(/^(["'])(.*)\1$/, '$2')
  return bare.replace(/^~(?=[/\\])/, homedir) || 'carry'
}

export function run(program: string, args: string[], { variables, signal }: RunOptions = {}): Promise<Output> {
  if (signal?.aborted) return Promise.reject(new Cancelled())
  const settings = { env: { ...process.env, ...variables }, maxBuffer: MAX_OUTPUT_BYTES, windowsHide: true, signal }
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, settings, (error, stdout, stderr) => {
      if (signal?.aborted) reject(new Cancelled())
      else if (error?.code === 'ENOENT' || error?.code === 'EACCES') reject(new MissingProgram())
      else if (error && stderr.trim() === '') resolve({ succeeded: false, stdout, stderr: error.message })
      else resolve({ succeeded: !error, stdout, stderr })
    })
    child.stdin?.end()
  })
}
