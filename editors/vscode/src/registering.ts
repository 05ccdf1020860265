// The extension's own commands and settings.

import * as vscode from "vscode";

/** The language client owns `house.*`, the server's own commands. */
export const PREFIX = "house-lsp";

export function command<Arguments extends unknown[]>(
  name: string,
  run: (...given: Arguments) => unknown,
): vscode.Disposable {
  return vscode.commands.registerCommand(`${PREFIX}.${name}`, run);
}

export function runOwn(name: string, ...given: unknown[]): Thenable<unknown> {
  return vscode.commands.executeCommand(`${PREFIX}.${name}`, ...given);
}

/** For a row, a lens or a status item to run. */
export function link(title: string, name: string, ...given: unknown[]): vscode.Command {
  return { title, command: `${PREFIX}.${name}`, arguments: given };
}

export function isOn(setting: string): boolean {
  return vscode.workspace.getConfiguration("house").get(setting, true);
}

export function onSetting(setting: string, listener: () => unknown): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration(
    (event) => event.affectsConfiguration(`house.${setting}`) && listener(),
  );
}
