// The read-only `house:` documents: timelines, outputs, and the sides of a diff.

import * as vscode from "vscode";
import { SCHEME } from "./protocol";
import type { Server } from "./server";

export function provideDocuments(server: Server): vscode.Disposable[] {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  return [
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent: async (uri) =>
        (await server.request<{ text: string }>("house/document", { uri: uri.toString() })).text,
    }),
    server.on("house/documentChanged", ({ uri }) => changed.fire(vscode.Uri.parse(uri))),
    // A new server doesn't know which documents to report on until they are fetched from it.
    server.onHealth(({ state }) => {
      for (const { uri } of state === "running" ? vscode.workspace.textDocuments : []) {
        if (uri.scheme === SCHEME) changed.fire(uri);
      }
    }),
    vscode.workspace.onDidChangeTextDocument(followTimeline),
  ];
}

/** A timeline that was scrolled to its end stays there as it grows. */
function followTimeline({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
  const [change] = contentChanges;
  if (document.uri.scheme !== SCHEME || !change) return;
  const end = document.lineAt(document.lineCount - 1).range;
  for (const editor of vscode.window.visibleTextEditors) {
    const lastSeen = editor.visibleRanges.at(-1)?.end.line ?? 0;
    if (editor.document === document && lastSeen >= change.range.end.line - 1) editor.revealRange(end);
  }
}
