// The commands that add, keep, drop and reword rules.
import { window } from 'vscode'
import type { Rule } from './json'
import { inform } from './notify'
import { pick } from './picks'
import type { Project } from './project'
import type { Row } from './rows'
import { isLasting, ruleFacts, ruleText } from './rule-rows'
import { saveEdits } from './work'

const NO_RULES = 'There is no such rule. Run "carry: Add a Rule" to add one.'

async function pickRule(
  project: Project,
  question: string,
  fits: (rule: Rule) => boolean = () => true,
): Promise<Rule | undefined> {
  const rules = (await project.ready()).rules.filter(fits)
  const items = rules.map(rule => ({ rule, label: ruleText(rule), detail: ruleFacts(rule) }))
  return (await pick(items, question, NO_RULES))?.rule
}

async function askForWords(title: string, prompt: string, value = ''): Promise<string | undefined> {
  const validateInput = (text: string) => (text.trim() === '' ? 'Type the rule, or press Escape.' : undefined)
  return (await window.showInputBox({ title, prompt, value, validateInput, ignoreFocusOut: true }))?.trim()
}

export async function addRule(project: Project): Promise<void> {
  const text = await askForWords('Add a Rule', 'It will bind every session in this repository, on every branch.')
  if (!text) return
  await saveEdits(project)
  await project.carry.addRule(text, { scope: 'repository', path: null })
}

export function keepRule(forAllProjects: boolean) {
  return async (project: Project, row?: Partial<Row>): Promise<void> => {
    const fits = (rule: Rule) => !isLasting(rule) || (forAllProjects && rule.scope !== 'user')
    const rule = row?.rule ?? (await pickRule(project, 'Keep which rule?', fits))
    if (!rule) return
    await saveEdits(project)
    await project.carry.keepRule(rule, forAllProjects)
    const reach = forAllProjects ? 'all your projects' : 'this repository'
    inform(`Kept for ${reach}: ${ruleText(rule)}`)
  }
}

/** One click drops a rule, so one that lasted can be put back. */
export async function dropRule(project: Project, row?: Partial<Row>): Promise<void> {
  const rule = row?.rule ?? (await pickRule(project, 'Drop which rule?'))
  if (!rule) return
  await saveEdits(project)
  await project.carry.dropRule(rule)
  void project.refresh()
  const choices = isLasting(rule) ? ['Undo'] : []
  if (await window.showInformationMessage(`Dropped: ${ruleText(rule)}`, ...choices)) {
    await project.carry.addRule(rule.text, rule)
  }
}

export async function rewordRule(project: Project, row?: Partial<Row>): Promise<void> {
  const rule = row?.rule ?? (await pickRule(project, 'Reword which rule?'))
  if (!rule) return
  const text = await askForWords('Reword Rule', 'It will bind as far as it does now.', rule.text)
  if (!text || text === rule.text) return
  await saveEdits(project)
  await project.carry.rewordRule(rule, text)
}
