// The commands that get carry and its hooks in place.
import { commands, env, window, workspace } from 'vscode'
import { inEditorTerms } from './advice'
import type { Installation } from './json'
import { inform, warn } from './notify'
import type { Project } from './project'
import type { Reports } from './reports'
import { MissingProgram, programAt, run } from './run'
import { plain } from './text'

const INSTALL_COMMAND = 'cargo install --locked --path crates/carry-cli'
const WHERE = `"${INSTALL_COMMAND}" in a clone of carry's repository`

function account({ label, files, trustStep, error }: Installation): string {
  if (error !== null) {
    const advice = 'None of its files was changed. Put this right, and run "carry: Install Hooks" again.'
    return `${label}: failed\n  ${inEditorTerms(error)}\n  ${advice}\n`
  }
  const lines = files.map(({ path, outcome, parts }) => {
    const why = outcome === 'kept' ? ': not as carry wrote it, so left alone' : ''
    return `  ${outcome} ${path} (${parts.join(', ')}${why})\n`
  })
  const toDo = trustStep === null ? '' : `  To do: ${trustStep}\n`
  return `${label}: ${files.length > 0 ? 'installed' : 'already installed'}\n${lines.join('')}${toDo}`
}

export async function installHooks(project: Project, reports: Reports): Promise<void> {
  const { assistants } = await project.carry.doctor()
  const items = assistants
    .filter(assistant => assistant.hookable)
    .map(assistant => ({ assistant, label: plain(assistant.label), picked: assistant.installed }))
  const chosen = await window.showQuickPick(items, {
    canPickMany: true,
    placeHolder: 'Install hooks, commands and MCP into which assistants?',
  })
  if (!chosen?.length) return
  const results = await project.carry.install(chosen.map(item => item.assistant))
  await reports.show('Install Hooks', results.map(account).join('\n'))
  const names = (wanted: (result: Installation) => boolean) =>
    results
      .filter(wanted)
      .map(result => result.label)
      .join(', ')
  const [done, failed] = [names(result => result.error === null), names(result => result.error !== null)]
  const summary = [done && `Hooks are installed for ${done}.`, failed && `They could not be installed for ${failed}.`]
  const text = `${summary.join(' ')} The open report says what changed, and what is left to do.`
  if (failed) warn(text)
  else inform(text)
}

async function version(path: string): Promise<string | undefined> {
  try {
    return /^carry \S+/.exec((await run(programAt(path), ['--version'])).stdout)?.[0]
  } catch (error) {
    if (error instanceof MissingProgram) return undefined
    throw error
  }
}

export async function getCarry(): Promise<void> {
  const path = workspace.getConfiguration('carry').get('path', '').trim()
  const found = await version(path)
  const place = path ? `at ${path}, which the setting carry.path names` : 'on the PATH'
  const buttons = ['Copy Command', 'Set Path']
  const choice = await (found
    ? window.showInformationMessage(plain(`${found} is installed ${place}. To upgrade it, run ${WHERE}.`), ...buttons)
    : window.showErrorMessage(
        plain(`The carry program is not ${place}. Install it by running ${WHERE}, or set its path.`),
        ...buttons,
      ))
  if (choice === 'Copy Command') await env.clipboard.writeText(INSTALL_COMMAND)
  if (choice === 'Set Path') await commands.executeCommand('workbench.action.openSettings', 'carry.path')
}
