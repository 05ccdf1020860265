// What a lens runs when it is clicked.
//
// VS Code forgets a lens's arguments as soon as it has fetched newer lenses, but goes on showing the old ones for a while.
// A click then gives the error "Actual command not found". So each lens gets a command of its own, which needs none.

import * as vscode from "vscode";
import { command, link } from "./registering";

interface Registered {
  name: string;
  registration: vscode.Disposable;
}

export class LensCommands {
  /** For each document, by the command and the arguments that they stand for. */
  private readonly registered = new Map<string, Map<string, Registered>>();
  private count = 0;

  /** A command that does the same as this one, for as long as the document is open. */
  lasting(uri: vscode.Uri, original: vscode.Command | undefined): vscode.Command | undefined {
    if (!original?.arguments?.length) return original;
    const given = original.arguments;
    const ofDocument = this.registered.get(String(uri)) ?? new Map<string, Registered>();
    this.registered.set(String(uri), ofDocument);
    const id = JSON.stringify([original.command, given]);
    if (!ofDocument.has(id)) {
      const name = `lens${++this.count}`;
      const registration = command(name, () => vscode.commands.executeCommand(original.command, ...given));
      ofDocument.set(id, { name, registration });
    }
    return { ...original, ...link(original.title, ofDocument.get(id)!.name) };
  }

  forget(uri: vscode.Uri | string): void {
    for (const { registration } of this.registered.get(String(uri))?.values() ?? []) registration.dispose();
    this.registered.delete(String(uri));
  }

  dispose(): void {
    for (const uri of this.registered.keys()) this.forget(uri);
  }
}
