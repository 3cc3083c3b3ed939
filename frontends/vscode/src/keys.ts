// API keys, kept in the editor's secret storage by the name of the variable that carry reads.
import { window } from 'vscode'
import type { SecretStorage } from 'vscode'
import type { Doctor } from './json'
import { inform } from './notify'

const SECRET = 'apiKeys'

export class Keys {
  constructor(private readonly secrets: SecretStorage) {}

  async all(): Promise<Record<string, string>> {
    return JSON.parse((await this.secrets.get(SECRET)) ?? '{}') as Record<string, string>
  }

  /** Asks which key, and for its value. An empty value removes it. */
  async edit(summarizers: Doctor['summarizers']): Promise<void> {
    const keys = await this.all()
    const variable = await pickVariable(summarizers, Object.keys(keys))
    if (!variable) return
    const prompt = `The value of ${variable}. Leave it empty to remove the key.`
    const value = (
      await window.showInputBox({ title: 'Set API Key', prompt, password: true, ignoreFocusOut: true })
    )?.trim()
    if (value === undefined) return
    await this.secrets.store(SECRET, JSON.stringify({ ...keys, [variable]: value || undefined }))
    inform(
      value
        ? `${variable} is saved. It is used when carry's settings name a summarizer that needs it.`
        : `${variable} is removed.`,
    )
  }
}

async function pickVariable(summarizers: Doctor['summarizers'], saved: string[]): Promise<string | undefined> {
  const variables = new Set([...summarizers.flatMap(summarizer => summarizer.keyEnv ?? []), ...saved])
  const known = [...variables].map(label => {
    const users = summarizers.filter(summarizer => summarizer.keyEnv === label).map(summarizer => summarizer.id)
    return { label, description: [...users, ...(saved.includes(label) ? ['saved'] : [])].join(', ') }
  })
  const other = { label: 'Another variable…', description: 'the one that key_env names' }
  const choice = await window.showQuickPick([...known, other], {
    title: 'Set API Key',
    placeHolder: 'The variable that carry reads',
  })
  if (choice !== other) return choice?.label
  const validateInput = (name: string) =>
    /^[A-Za-z_]\w*$/.test(name.trim()) ? undefined : 'Use letters, digits and underscores, as in MY_API_KEY.'
  return (await window.showInputBox({ title: 'Set API Key', prompt: "The variable's name", validateInput }))?.trim()
}
