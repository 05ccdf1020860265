// Unreviewed hunks, drawn in their files. Added lines are tinted, and a lens has the buttons. A few removed words are
// struck out where they stood, and anything more is in a box above.

import * as vscode from "vscode";
import { Boxes, type BoxLook, marked, onEditors, tint } from "./drawing";
import type { FileHunks, ReviewHunk } from "./protocol";
import { isOn, link, onSetting } from "./registering";
import type { Store } from "./store";
import { plain } from "./text";
import { throttled } from "./throttle";
import { atLine, plainEditors } from "./uris";
import { wordChanges } from "./words";

/** A box is costly, so a file with more has them only around the lines in view. */
const MOST_BOXES = 16;
const MOST_STRUCK_CHARACTERS = 30;
const REDRAW_MS = 200;

export function drawReview(store: Store): vscode.Disposable[] {
  const added = tint("added");
  const reworded = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("diffEditor.insertedTextBackground"),
    before: {
      backgroundColor: new vscode.ThemeColor("diffEditor.removedTextBackground"),
      textDecoration: "line-through",
    },
  });
  const boxes = new Boxes("house-review", "House: removed lines");
  const boxed = new WeakMap<vscode.TextEditor, string[]>();

  /** They stay the same while they cover the view, since each one that comes or goes shifts the text. */
  function toBox(editor: vscode.TextEditor, all: ReviewHunk[]): ReviewHunk[] {
    const top = editor.visibleRanges[0]?.start.line ?? 0;
    const bottom = editor.visibleRanges.at(-1)?.end.line ?? 0;
    const distance = ({ line }: ReviewHunk) => Math.max(top - line, line - bottom, 0);
    const nearest = all.toSorted((a, b) => distance(a) - distance(b)).slice(0, MOST_BOXES);
    const before = boxed.get(editor) ?? [];
    const enough = all.length > MOST_BOXES && nearest.slice(0, MOST_BOXES / 2).every(({ id }) => before.includes(id));
    const chosen = enough ? all.filter(({ id }) => before.includes(id)) : nearest;
    boxed.set(
      editor,
      chosen.map(({ id }) => id),
    );
    return chosen;
  }

  const draw = throttled(REDRAW_MS, () => {
    const looks = new Map<string, BoxLook>();
    const editors = isOn("inline") ? plainEditors() : [];
    for (const editor of vscode.window.visibleTextEditors) {
      const { uri } = editor.document;
      const file = editors.includes(editor) ? store.hunksIn(uri) : undefined;
      editor.setDecorations(added, file?.hunks.flatMap(agentsLines) ?? []);
      const removing =
        (isOn("removedLines") && file?.hunks.filter(({ removed, remark }) => removed.length || remark)) || [];
      const struck = new Map(removing.map((hunk) => [hunk, inWords(hunk)]));
      editor.setDecorations(reworded, [...struck.values()].flat());
      const others = removing.filter((hunk) => !struck.get(hunk)?.length);
      for (const hunk of toBox(editor, others)) looks.set(`${hunk.id} ${uri}`, boxOf(uri, hunk));
    }
    boxes.show(looks);
  });

  return [
    added,
    reworded,
    boxes,
    store.on(["hunks"], draw),
    ...onEditors(draw),
    vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => {
      if ((store.hunksIn(textEditor.document.uri)?.hunks.length ?? 0) > MOST_BOXES) draw();
    }),
    onSetting("inline", draw),
    onSetting("removedLines", draw),
  ];
}

/** A hunk's lines, less those that the person has typed on. */
function agentsLines({ line, count, edited }: ReviewHunk): vscode.Range[] {
  const ranges = [];
  let start = 0;
  for (const end of [...(edited?.own.filter((row) => row < count) ?? []), count]) {
    if (end > start) ranges.push(new vscode.Range(line + start, 0, line + end - 1, 0));
    start = end + 1;
  }
  return ranges;
}

/** Nothing, unless it changes a few words in each of its lines. */
function inWords({ line, count, removed, added, note, cut, remark }: ReviewHunk): vscode.DecorationOptions[] {
  if (note || cut || remark || removed.length !== count || added.length !== count) return [];
  const lines = removed.map((before, index) => wordChanges(before, added[index] ?? ""));
  if (lines.flat().some((change) => change.removed.length > MOST_STRUCK_CHARACTERS)) return [];
  return lines.flatMap((changes, index) =>
    changes.map(({ start, end, removed }) => ({
      range: new vscode.Range(line + index, start, line + index, end),
      renderOptions: { before: { contentText: removed.replaceAll(" ", "\u00a0"), margin: removed && "0 1ch 0 0" } },
    })),
  );
}

function boxOf(uri: vscode.Uri, hunk: ReviewHunk): BoxLook {
  const absent = hunk.edited?.replaced ?? (hunk.note ? hunk.added : []);
  const body = [...marked("-", hunk.removed), ...marked("+", absent)];
  const parts = [{ caption: hunk.remark || hunk.note, warning: hunk.cut, body }];
  return {
    uri,
    line: hunk.line ? hunk.line - 1 : undefined,
    label: !hunk.count ? "Removed from here" : hunk.remark ? "About the lines below" : "Replaced by the lines below",
    parts,
    quiet: true,
  };
}

/** A lens says whose hunk it is, unless the one above has just said so. */
export function reviewLenses(file: FileHunks, lineCount: number): vscode.CodeLens[] {
  return file.hunks.flatMap((hunk, index) => {
    const { actions } = hunk;
    const words = [
      !index && (file.flags.length || hunk.kind === "file" || file.status !== "modified") && file.detail,
      hunk.label !== file.hunks[index - 1]?.label && hunk.label,
      index === file.hunks.length - 1 && file.cut,
    ];
    return [
      link("$(check)\u00a0Keep", "keepHunk", { actions }),
      link("$(discard)\u00a0Undo", "undoHunk", { actions }),
      link("$(comment)\u00a0Comment", "comment", { actions }),
      ...words.flatMap((text) => (text ? [{ title: plain(text), command: "" }] : [])),
    ].map((command) => new vscode.CodeLens(atLine(Math.min(hunk.line, lineCount - 1)), command));
  });
}
