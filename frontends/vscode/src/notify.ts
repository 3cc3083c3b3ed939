// Notifications that need no answer. Their text is made plain.
import { window } from 'vscode'
import { plain } from './text'

/** The editor cuts a notification off at about this length, unless it has a button. */
const ONE_LINE = 55

function buttons(text: string): string[] {
  return text.length > ONE_LINE ? ['OK'] : []
}

export function inform(text: string): void {
  void window.showInformationMessage(plain(text), ...buttons(text))
}

export function warn(text: string): void {
  void window.showWarningMessage(plain(text), ...buttons(text))
}

export function fail(text: string): void {
  void window.showErrorMessage(plain(text), ...buttons(text))
}
