// What the Rules view shows, as data.
import type { Rule } from './json'
import type { Project, Ready } from './project'
import { withFacts } from './rows'
import type { Row } from './rows'
import { ago, details, plain } from './text'

const REACH: Partial<Record<string, string>> = {
  task: 'this task only',
  repository: 'this repository',
  path: 'these files',
  user: 'all your projects',
}

export function isLasting(rule: Rule): boolean {
  return rule.inForce && rule.scope !== 'task'
}

export function ruleText(rule: Rule): string {
  return plain(rule.path === null ? rule.text : `In ${rule.path}: ${rule.text}`)
}

export function ruleFacts(rule: Rule): string {
  const source = rule.teammate === null ? 'earlier task' : `from ${rule.teammate}`
  return details(rule.inForce ? (REACH[rule.scope] ?? rule.scope) : source, `stated ${ago(rule.time)}`)
}

function rowsOf(project: Project, rule: Rule): Row[] {
  const row: Row = {
    project,
    rule,
    kind: isLasting(rule) ? 'lastingRule' : 'passingRule',
    id: `${project.folder}\0${rule.id}`,
    label: ruleText(rule),
    tooltip: `${ruleText(rule)}\n${details(ruleFacts(rule), rule.origin)}`,
    icon: rule.inForce ? 'law' : 'lightbulb',
  }
  return withFacts(row, ruleFacts(rule))
}

export function ruleRows(project: Project, { rules }: Ready): Row[] {
  const groups = [
    { inForce: true, label: 'In force', icon: 'pass', tooltip: 'A session that starts now is bound by these.' },
    { inForce: false, label: 'Suggested', icon: 'question', tooltip: 'These bind no session until you keep them.' },
  ]
  return groups.flatMap(({ inForce, ...group }) => {
    const members = rules.filter(rule => rule.inForce === inForce)
    const children = members.flatMap(rule => rowsOf(project, rule))
    const id = `${project.folder}\0${group.label}`
    return members.length > 0
      ? [{ project, id, ...group, description: `${members.length}`, isExpanded: true, children }]
      : []
  })
}
