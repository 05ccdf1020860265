// Where a file's hunks are, in the file and in each side of its diff.

import * as vscode from "vscode";
import type { File, FileHunks, Hunk, Place, ReviewHunk } from "./protocol";
import { asRange, key } from "./uris";

/** The hunk's lines in a document, or the line above the place where they would be. */
export function linesIn(document: string, file: File, hunk: Hunk): vscode.Range | undefined {
  const span = (start: number, count: number) =>
    count ? new vscode.Range(start, 0, start + count - 1, 0) : new vscode.Range(Math.max(0, start - 1), 0, start, 0);
  if (document === key(file.uri)) return asRange(hunk.range);
  if (document === key(file.beforeUri)) return span(hunk.oldStart, hunk.removed.length);
  if (document === key(file.afterUri)) return span(hunk.newStart, hunk.added.length);
  return undefined;
}

/** The hunks that a cursor or a selection touches. */
export function hunksAt(editor: vscode.TextEditor, files: File[]): Hunk[] {
  const document = key(editor.document.uri);
  return files.flatMap((file) =>
    file.hunks.filter((hunk) => {
      const lines = linesIn(document, file, hunk);
      return (
        lines &&
        editor.selections.some(
          (selection) => selection.start.line <= lines.end.line && lines.start.line <= lastLine(selection),
        )
      );
    }),
  );
}

/** A selection of whole lines ends at the start of the next, which isn't meant. */
function lastLine({ start, end }: vscode.Selection): number {
  return end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
}

/** A hunk's lines in the file. One that only removed lines has those on both sides of the gap. */
export function spanOf({ line, count }: Place): { first: number; last: number } {
  return count ? { first: line, last: line + count - 1 } : { first: Math.max(0, line - 1), last: line };
}

export function unreviewedIn(file: FileHunks | undefined, from: number, to: number): ReviewHunk[] {
  const touched = file?.hunks.filter((hunk) => spanOf(hunk).first <= to && from <= spanOf(hunk).last) ?? [];
  return from === to && touched.length > 1 ? [touched.find(({ line }) => line === from) ?? touched[0]!] : touched;
}

/** The unreviewed hunks that a cursor or a selection touches. */
export function unreviewedAt(editor: vscode.TextEditor, file: FileHunks | undefined): ReviewHunk[] {
  return [
    ...new Set(editor.selections.flatMap((selection) => unreviewedIn(file, selection.start.line, lastLine(selection)))),
  ];
}
