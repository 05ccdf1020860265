// What only the editor knows: which files have unsaved text, and whether anyone is there.

import * as vscode from "vscode";
import { agrees } from "./asking";
import type { Asks } from "./protocol";
import type { Server } from "./server";
import { allTabs, tabUri } from "./uris";

const USED_MS = 30_000;

export function reportUnsaved(server: Server): vscode.Disposable[] {
  let sent: string | undefined;
  let sending = Promise.resolve();

  /** Resolves once the server has been told. */
  function report(): Promise<void> {
    // A restored tab can be dirty before its document is loaded, and a notebook or a custom editor has none.
    // Where there is a document, it knows sooner than its tab.
    const { textDocuments } = vscode.workspace;
    const unloaded = allTabs()
      .filter(({ isDirty }) => isDirty)
      .flatMap((tab) => tabUri(tab) ?? [])
      .filter((uri) => !textDocuments.some((document) => String(document.uri) === String(uri)));
    const dirty = [...textDocuments.filter(({ isDirty }) => isDirty).map(({ uri }) => uri), ...unloaded];
    const uris = [...new Set(dirty.filter(({ scheme }) => scheme === "file").map(String))].sort();
    if (uris.join("\n") !== sent) sending = server.notify("house/unsaved", { uris });
    sent = uris.join("\n");
    return sending;
  }

  async function save({ uris, overwrite, message }: Asks["house/save"][0]): Promise<boolean> {
    if (!(await agrees(message, "Save"))) return false;
    for (const uri of overwrite) await takeOverFile(vscode.Uri.parse(uri));
    const saved = await Promise.all(uris.map((uri) => vscode.workspace.save(vscode.Uri.parse(uri))));
    await report();
    return saved.every(Boolean);
  }

  return [
    server.reply("house/save", save),
    server.onHealth(() => {
      sent = undefined;
      return report();
    }),
    vscode.workspace.onDidChangeTextDocument(report),
    vscode.workspace.onDidSaveTextDocument(report),
    vscode.workspace.onDidCloseTextDocument(report),
    vscode.window.tabGroups.onDidChangeTabs(report),
  ];
}

/** Puts a document's text over what its file holds now, so that saving doesn't stop to say that the file is newer. */
async function takeOverFile(uri: vscode.Uri): Promise<void> {
  const editor = await vscode.window.showTextDocument(uri);
  const { document, selections } = editor;
  const text = document.getText();
  await vscode.commands.executeCommand("workbench.action.files.revert");
  const edit = new vscode.WorkspaceEdit();
  edit.replace(uri, new vscode.Range(0, 0, document.lineCount, 0), text);
  if (!(await vscode.workspace.applyEdit(edit))) {
    await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content: text }));
    throw new Error(`Your text couldn't be put back in ${uri.fsPath}, so it is in a new tab.`);
  }
  editor.selections = selections;
}

export function reportUse(server: Server): vscode.Disposable[] {
  let last = 0;

  function used(): void {
    if (Date.now() - last < USED_MS) return;
    last = Date.now();
    void server.notify("house/used", {});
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
