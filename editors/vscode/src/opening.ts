// VS Code's own diff editors, for many files and for pictures.

import * as vscode from "vscode";
import { keepingKeys } from "./contexts";
import type { AnyFile, ReviewFile } from "./protocol";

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

/** One file of a many-file diff. */
export interface Entry {
  originalUri?: vscode.Uri;
  modifiedUri?: vscode.Uri;
}

/** The editor has no place for words, so a first entry has `words`, and whatever the files' lines can't show. */
export function entriesOf(pairs: Pair[], words: (string | null)[] = []): Entry[] {
  const notes = pairs.flatMap(({ file }) => (needsWords(file) ? [`${file.path}: ${file.detail}`] : []));
  const query = [...words, ...notes].filter(Boolean).join("\n");
  return [
    ...(query ? [{ modifiedUri: vscode.Uri.from({ scheme: SUMMARY, path: "About these changes", query }) }] : []),
    ...pairs.map(({ before, after }) => ({ originalUri: before, modifiedUri: after })),
  ];
}

/**
 * A diff of this title that is open already comes to the front, as it is. The command is the one that VS Code's own git
 * extension uses: the public `vscode.changes` always opens a new tab, at its top.
 */
export async function openMany(
  title: string,
  resources: Entry[],
  reveal?: { modifiedUri: vscode.Uri; line: number },
): Promise<void> {
  const line = (reveal?.line ?? 0) + 1;
  await vscode.commands.executeCommand("_workbench.openMultiDiffEditor", {
    title,
    multiDiffSourceUri: vscode.Uri.from({ scheme: "house-diff", query: title }),
    resources,
    reveal: reveal && {
      modifiedUri: reveal.modifiedUri,
      range: { startLineNumber: line, startColumn: 1, endLineNumber: line, endColumn: 1 },
    },
  });
}

/** Whether its lines leave something untold. */
export function needsWords({ status, note, binary, flags, questions }: AnyFile & Partial<ReviewFile>): boolean {
  return status === "deleted" || status === "moved" || !!note || !!binary || flags.length > 0 || !!questions?.length;
}

export async function openPictures(title: string, { file, before, after }: Pair): Promise<void> {
  const sides = [...(file.binary?.before === null ? [] : [before]), ...(file.binary?.after === null ? [] : [after])];
  await keepingKeys(() =>
    sides.length > 1
      ? vscode.commands.executeCommand("vscode.diff", ...sides, title, { preview: true })
      : vscode.commands.executeCommand("vscode.open", sides[0], { preview: true }, title),
  );
}
