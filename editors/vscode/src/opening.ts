// VS Code's own diff editors, for many files and for pictures.

import * as vscode from "vscode";
import type { AnyFile } from "./protocol";

export interface Pair {
  file: AnyFile;
  before: vscode.Uri;
  after: vscode.Uri;
}

/** Such a document's text is its query. */
const SUMMARY = "house-summary";

export function provideSummaries(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SUMMARY, {
    provideTextDocumentContent: (uri) => uri.query,
  });
}

/** The editor has no place for words, so a first entry has `words`, and whatever the files' lines can't show. */
export async function openMany(title: string, pairs: Pair[], words: (string | null)[] = []): Promise<void> {
  const notes = pairs.flatMap(({ file }) => (needsWords(file) ? [`${file.path}: ${file.detail}`] : []));
  const query = [...words, ...notes].filter(Boolean).join("\n");
  const summary = vscode.Uri.from({ scheme: SUMMARY, path: "About these changes", query });
  await vscode.commands.executeCommand("vscode.changes", title, [
    ...(query ? [[summary, undefined, summary]] : []),
    ...pairs.map(({ file, before, after }) => [
      vscode.Uri.parse(file.fileUri),
      file.status === "added" ? undefined : before,
      file.status === "deleted" ? undefined : after,
    ]),
  ]);
}

/** Whether its lines leave something untold. */
export function needsWords({ status, note, binary, flags }: AnyFile): boolean {
  return status === "deleted" || status === "moved" || !!note || !!binary || flags.length > 0;
}

export async function openPictures(title: string, { file, before, after }: Pair): Promise<void> {
  const sides = [...(file.binary?.before === null ? [] : [before]), ...(file.binary?.after === null ? [] : [after])];
  if (sides.length > 1) await vscode.commands.executeCommand("vscode.diff", ...sides, title, { preview: true });
  else await vscode.commands.executeCommand("vscode.open", sides[0], { preview: true }, title);
}
