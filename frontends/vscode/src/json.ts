// All that the extension knows of carry's JSON. docs/json.md describes it.

export interface Handoff {
  path: string
  branch: string | null
  /** Empty if the branch has had no task. */
  description: string
  updated: string
  stale: string | null
  limitResetsAt: string | null
}

export interface Status {
  branch: string | null
  handoff: Handoff | null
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

export interface Rule {
  id: string
  text: string
  scope: string
  path: string | null
  inForce: boolean
  time: string
  origin: string
  teammate: string | null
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

export interface Installation {
  label: string
  files: { path: string; outcome: string; parts: string[] }[]
  trustStep: string | null
  error: string | null
}

export interface WatchEvent {
  event: string
  message: string | null
}
