// What only the editor knows: which files have unsaved text, and whether anyone is there.

import * as vscode from "vscode";
import type { Server } from "./server";
import { allTabs, tabUri } from "./uris";

const USED_MS = 30_000;

export function reportUnsaved(server: Server): vscode.Disposable[] {
  let sent: string | undefined;

  function report(): void {
    // A restored tab can be dirty before its document is loaded, and a notebook or a custom editor has none.
    const dirty = [
      ...vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty).map(({ uri }) => uri),
      ...allTabs()
        .filter(({ isDirty }) => isDirty)
        .map(tabUri),
    ];
    const uris = [...new Set(dirty.filter((uri) => uri?.scheme === "file").map(String))].sort();
    if (uris.join("\n") === sent) return;
    sent = uris.join("\n");
    server.notify("house/unsaved", { uris });
  }

  return [
    server.onHealth(() => {
      sent = undefined;
      report();
    }),
    vscode.workspace.onDidChangeTextDocument(report),
    vscode.workspace.onDidSaveTextDocument(report),
    vscode.workspace.onDidCloseTextDocument(report),
    vscode.window.tabGroups.onDidChangeTabs(report),
  ];
}

export function reportUse(server: Server): vscode.Disposable[] {
  let last = 0;

  function used(): void {
    if (Date.now() - last < USED_MS) return;
    last = Date.now();
    server.notify("house/used", {});
  }

  // `active` falls a short while after the last key or click anywhere in the window, its terminal included.
  const timer = setInterval(() => vscode.window.state.active && vscode.window.state.focused && used(), USED_MS);
  return [
    new vscode.Disposable(() => clearInterval(timer)),
    vscode.window.onDidChangeWindowState(({ focused, active }) => focused && active && used()),
    // A reload moves the cursor too, with no kind.
    vscode.window.onDidChangeTextEditorSelection(({ kind }) => kind && used()),
  ];
}
