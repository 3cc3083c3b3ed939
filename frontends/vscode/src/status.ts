// What the status bar shows, as data.
import { inEditorTerms } from './advice'
import type { Status } from './json'
import type { Project } from './project'
import { activity } from './rows'
import { details, plain } from './text'

function line({ branch, handoff }: Status): string {
  if (!handoff) return details('No handoff', branch)
  const resets = new Date(handoff.limitResetsAt ?? 0)
  const clock = resets.toLocaleString(undefined, { weekday: 'short', hour: 'numeric', minute: '2-digit' })
  const limit = resets.getTime() > Date.now() ? `limit until ${clock}` : undefined
  return details('Handoff', branch, activity(handoff.updated), handoff.stale && 'stale', limit)
}

export function statusItem({ view, name }: Project): { text: string; tooltip: string; command: string } | undefined {
  switch (view.kind) {
    case 'loading':
      return undefined
    case 'missing':
      return {
        text: '$(warning) Handoff',
        tooltip: 'The carry program was not found. Click to see how to get it.',
        command: 'carry.getCarry',
      }
    case 'failed':
      return {
        text: '$(error) Handoff',
        tooltip: `${plain(view.message)}\nClick to try again.`,
        command: 'carry.refresh',
      }
    case 'ready': {
      const { handoff } = view.status
      const lines = [
        details(name, handoff?.description),
        handoff?.stale && plain(`Stale: ${inEditorTerms(handoff.stale)}`),
        handoff || view.sessions.length > 0 ? 'Click to go on in another assistant.' : 'It has had no session yet.',
      ]
      return { text: line(view.status), tooltip: lines.filter(Boolean).join('\n'), command: 'carry.switchAssistant' }
    }
  }
}
