// Registers the commands, and shows how one failed. Each runs from the palette with no argument, or from a row with that.
import { commands } from 'vscode'
import type { Disposable } from 'vscode'
import { copy, switchAssistant } from './delivery'
import { compactAll, handOff, openHandoff, sync } from './handoffs'
import type { Keys } from './keys'
import { fail, inform } from './notify'
import { NothingYet } from './picks'
import type { Project } from './project'
import type { Projects } from './projects'
import type { Reports } from './reports'
import type { Row } from './rows'
import { addRule, dropRule, keepRule, rewordRule } from './rules'
import { Cancelled, MissingProgram } from './run'
import { getCarry, installHooks } from './setup'
import { reason } from './text'
import { whyThisLine } from './why'

type ProjectCommand = (project: Project, row?: Partial<Row>) => Promise<void>

function report(error: unknown): void {
  if (error instanceof MissingProgram) void getCarry()
  else if (error instanceof Cancelled) inform('Cancelled.')
  else if (error instanceof NothingYet) inform(error.message)
  else fail(reason(error))
}

export function registerCommands(projects: Projects, keys: Keys, reports: Reports): Disposable[] {
  const inProject = (command: ProjectCommand) => async (row?: Partial<Row>) => {
    const project = row?.project ?? (await projects.pick())
    if (project) await command(project, row).finally(() => void project.refresh())
  }
  const table: Record<string, (row?: Partial<Row>) => Promise<void>> = {
    handOff: inProject(handOff),
    compactAll: inProject(compactAll),
    switchAssistant: inProject(switchAssistant),
    copy: inProject(copy),
    openHandoff: inProject(openHandoff),
    sync: inProject(sync),
    addRule: inProject(addRule),
    keepRule: inProject(keepRule(false)),
    keepRuleEverywhere: inProject(keepRule(true)),
    dropRule: inProject(dropRule),
    rewordRule: inProject(rewordRule),
    installHooks: inProject(project => installHooks(project, reports)),
    setApiKey: inProject(async project => keys.edit((await project.carry.doctor()).summarizers)),
    why: () => whyThisLine(projects, reports),
    refresh: () => projects.refresh(),
    getCarry,
  }
  return Object.entries(table).map(([name, command]) =>
    commands.registerCommand(`carry.${name}`, (row?: Partial<Row>) => command(row).catch(report)),
  )
}
