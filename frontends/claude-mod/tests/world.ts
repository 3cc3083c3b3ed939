// Stands in for all that lies beneath the mod: the client, the model and the carry program.
import type { AgentInfo, On, SessionPromptCache, SessionRateLimit } from 'claude-code'
import { mock, test as timedTest } from 'claude-code/testing'
import type { TestBody } from 'claude-code/testing'
import type { Settings } from '../hooks/carry'

export const MINUTE = 60_000
export const HOUR = 60 * MINUTE
export const BRIEF = '# Add refunds\n## Status\nHalf done.'
export const HANDOFF = '# Handoff: add refunds'
export const RESUME = 'Say what you picked up.'
export const NOTICE = 'carry delivered "Add refunds": 1 rule in force, 0 suggested.'
export const RESUME_FROM_FILE = 'Read the handoff, and say what you picked up.'
export const TRANSCRIPT = '/sessions/old session.jsonl'

type Engine = Parameters<TestBody>[0]
type Background = { id: string; type: string; status: string; description: string }[]

const USAGE = { input_tokens: 1, output_tokens: 1, cache_creation_input_tokens: 0, cache_read_input_tokens: 0 }

/** The clock is mocked, so only a busy machine would ever meet the kit's limit of five seconds. */
export function test(name: string, body: TestBody): void {
  timedTest(name, { timeoutMs: 3 * MINUTE }, body)
}

export class World {
  // What a test arranges.
  settings: Settings = { offerPercent: 70, auto: false, autoTokens: 600_000, away: false }
  compactionPoint = 367_000
  cacheTtl: '5m' | '1h' = '1h'
  rateLimits: SessionRateLimit[] = []
  agents: AgentInfo[] = []
  branchHandoff: { stale: string | null; session: { id: string } } | null = null
  savedLog: unknown[] = []
  rules: unknown[] = []
  answer: string | undefined
  draft = ''
  warning = ''
  fails: { carry?: boolean; fork?: boolean; save?: boolean; clear?: boolean; note?: boolean; submit?: boolean } = {}

  // What the mod did.
  readonly store = new Map<string, unknown>()
  readonly calls: { argv: readonly string[]; stdin: string | undefined }[] = []
  readonly forks: string[] = []
  readonly notes: { session: string; text: unknown }[] = []
  readonly prompts: { session: string; text: string }[] = []
  readonly log: string[] = []
  clears = 0
  questions = 0

  readonly clock
  private session = 'old-session'
  private turns = 0
  private tokens = 0
  private cache: SessionPromptCache | undefined

  constructor(
    private readonly $: Engine,
    on: On,
  ) {
    this.clock = mock.clock(on)
    this.beSession(on)
    this.bePrompt(on)
    on('store.get', (_, e) => ({ value: this.store.get(e.key) }))
    on('store.keys', () => ({ value: [...this.store.keys()] }))
    on('store.set', (_, e) => ({ value: void this.store.set(e.key, e.value) }))
    on('store.delete', (_, e) => ({ value: void this.store.delete(e.key) }))
    on('fs.exists', () => ({ value: false }))
    on('agent.list', () => ({ value: this.agents }))
    on('command.register', (_, e) => ({ value: { command: e.name } }))
    on('ui.log', (_, e) => ({ value: void this.log.push(e.text) }))
    on('ui.render', ($, e) => $.ui.resolve(e).Box({}))
    on('model.fork', (_, e) => {
      this.forks.push(e.prompt)
      return {
        value: this.fails.fork
          ? { isAnswered: false, reason: 'empty-reply', usage: USAGE }
          : { isAnswered: true, text: BRIEF, usage: USAGE },
      }
    })
    on('process.run', (_, e) => {
      if (this.fails.carry) return { deny: 'no such file' }
      this.calls.push({ argv: e.argv, stdin: e.init?.stdin })
      const isFailure = this.fails.save === true && e.argv[1] === 'handoff'
      const stdout = isFailure ? '' : JSON.stringify(this.carryOutput(e.argv[1]))
      return {
        value: {
          exitCode: Number(isFailure),
          stdout,
          stderr: isFailure ? 'error: the disk is full\nhint: free some space\n' : this.warning,
          isStdoutTruncated: false,
          isStderrTruncated: false,
        },
      }
    })
  }

  private carryOutput(command: string | undefined): unknown {
    const outputs: Record<string, unknown> = {
      status: { handoff: this.branchHandoff, mod: this.settings },
      handoff: { path: '/shop/.carry/handoff.md', description: 'Add refunds' },
      prompt: { markdown: HANDOFF, delivered: RESUME, prompt: RESUME_FROM_FILE, notice: NOTICE },
      log: this.savedLog,
      rules: this.rules,
      doctor: { assistants: ['claude', 'codex', 'gemini'].map(id => ({ id, installed: id !== 'codex' })) },
    }
    return outputs[command ?? ''] ?? null
  }

  private beSession(on: On): void {
    on('session.start', (_, e) => ({ cwd: e.cwd }))
    on('session.end', (_, e) => ({ sessionId: e.sessionId }))
    on('session.measure', (_, e) => ({ changed: e.changed }))
    on('session.id', () => ({ value: this.session }))
    on('session.root', () => ({ value: '/shop' }))
    on('session.turns', () => ({ value: this.turns }))
    on('session.info', () => ({ value: { transcriptPath: TRANSCRIPT } }))
    on('session.usage', () => {
      const breakdown = { autoCompactThreshold: this.compactionPoint } as never
      return {
        value: {
          startedAt: 0,
          context: { ...this.context(), breakdown },
          rateLimits: this.rateLimits,
          promptCache: this.cache,
        },
      }
    })
    on('command.run', { command: 'clear' }, () => {
      if (this.fails.clear) return { text: 'blocked by a hook' }
      this.clears += 1
      this.session = 'new-session'
      return {}
    })
    on('session.append', (_, e, next) => {
      if (this.fails.note) return { deny: 'blocked by a hook' }
      this.notes.push(...e.message.content.map(block => ({ session: this.session, text: block.text })))
      return next(e)
    })
    on('turn.start', (_, e) => ({ turnId: e.turnId }))
    on('turn.complete', (_, e) => ({ text: e.answer }))
    on('classic.Stop', () => ({}))
    on('classic.StopFailure', () => ({}))
  }

  private bePrompt(on: On): void {
    on('prompt.read', () => ({ value: { text: this.draft, cursor: 0 } }))
    on('prompt.fill', (_, e) => {
      this.draft = e.text
      return { isFilled: true }
    })
    on('prompt.submit', (_, e) => {
      if (this.fails.submit) return { drop: 'blocked by a hook' }
      this.prompts.push({ session: this.session, text: e.text })
      return { text: e.text }
    })
    on('tool.call', { tool: 'AskUserQuestion' }, (_, e) => {
      this.questions += 1
      const { answer } = this
      if (answer === undefined) return { deny: 'dismissed' }
      return {
        result: {
          questions: e.questions,
          answers: Object.fromEntries(e.questions.map(({ question }) => [question, answer])),
        },
      }
    })
  }

  private context() {
    return { window: 1_000_000, tokens: this.tokens }
  }

  async open(settings: Partial<Settings> = {}, isInteractive = true): Promise<this> {
    Object.assign(this.settings, settings)
    await this.$.session.start({ cwd: '/shop', surface: isInteractive ? 'terminal' : null, isInteractive })
    await this.clock.settle()
    return this
  }

  /** A whole turn, which leaves the context at `tokens`. */
  async turn(
    tokens: number,
    { background = [], agentId }: { background?: Background; agentId?: string } = {},
  ): Promise<void> {
    const turn = { turnId: `turn-${++this.turns}`, agentId }
    await this.$.turn.start({ ...turn, text: 'Go on.' })
    this.tokens = tokens
    this.cache = {
      isWarm: true,
      ttl: this.cacheTtl,
      expiresAt: this.clock.now() + (this.cacheTtl === '1h' ? HOUR : 5 * MINUTE),
    }
    await this.$.session.measure({ context: this.context(), rateLimits: this.rateLimits, changed: ['context'] })
    if (agentId === undefined) await this.$.classic.Stop({ stop_hook_active: false, background_tasks: background })
    await this.$.turn.complete({ ...turn, answer: 'Done.', durationMs: 1, isAborted: false, reason: 'answer' })
    await this.clock.settle()
  }

  async send(text: string): Promise<void> {
    const { drop } = await this.$.prompt.submit({ text, wait: false, origin: { kind: 'composer' } })
    if (drop !== undefined) this.draft = text
    await this.clock.settle()
  }

  async command(command: string, args = ''): Promise<string | undefined> {
    const { text } = await this.$.command.run({ command, args } as never)
    await this.clock.settle()
    return text
  }

  private mount() {
    const props = {
      hasSurvey: false,
      isCollapsed: false,
      isWorking: false,
      maxRows: 10,
      bodyColumns: 120,
      scroll: { offset: 0, bodyRows: 10 },
      view: {},
    }
    return this.$.ui.mount({ plugin: 'carry', surface: 'terminal', component: 'AbovePrompt', props })
  }

  /** The band's text, then each button's label in brackets. */
  async band(): Promise<string> {
    const band = await this.mount()
    const text = (await band.find({ type: 'Text' }))?.text ?? ''
    const buttons = (await band.findAll({ type: 'Button' })).map(button => ` [${button.text}]`)
    await band.unmount()
    return text + buttons.join('')
  }

  async press(label: string): Promise<void> {
    const band = await this.mount()
    const key = (await band.find({ type: 'Button', text: label }))?.key
    if (key === undefined) throw new Error(`the band has no ${label} button`)
    await band.press({ key })
    await band.unmount()
    await this.clock.settle()
  }

  callsOf(command: string) {
    return this.calls.filter(call => call.argv[1] === command)
  }
}
