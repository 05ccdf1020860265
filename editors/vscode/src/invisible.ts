// Spelling out the format characters in a diff and in a changed file, as the server does in the lines that it sends.

import * as vscode from "vscode";
import { onEditors } from "./drawing";
import type { Store } from "./store";
import { throttled } from "./throttle";
import { key } from "./uris";

const JOINING = String.raw`[\u0620-\u06d3\u06fa-\u07ff\u0900-\u0dff\u1000-\u109f\u1780-\u17dd]`;
const EMOJI = String.raw`[\p{Extended_Pictographic}\p{Emoji_Modifier}\ufe0f]`;
/** A run of them. A joiner within a word or an emoji shapes what is drawn, and so is seen. */
const INVISIBLE = new RegExp(
  String.raw`(?!(?<=${JOINING})[\u200c\u200d]${JOINING}|(?<=${EMOJI})\u200d${EMOJI})[\p{Cf}\u3164\u{e0000}-\u{e0fff}]+`,
  "gu",
);
const MOST_RUNS = 2000;
const REDRAW_MS = 200;

export function spellInvisible(store: Store): vscode.Disposable[] {
  const look = vscode.window.createTextEditorDecorationType({
    after: { color: new vscode.ThemeColor("editorError.foreground") },
  });
  const draw = throttled(REDRAW_MS, () => {
    for (const editor of vscode.window.visibleTextEditors) {
      const { uri } = editor.document;
      const isAsked = store.subjects.some(({ places }) => places.has(key(uri)));
      const isChange = uri.scheme.startsWith("house") || isAsked || store.hunksIn(uri);
      editor.setDecorations(look, isChange ? runsIn(editor.document) : []);
    }
  });
  return [look, store.on(["hunks", "view"], draw), ...onEditors(draw)];
}

function runsIn(document: vscode.TextDocument): vscode.DecorationOptions[] {
  return [...document.getText().matchAll(INVISIBLE)].slice(0, MOST_RUNS).map(({ 0: run, index }) => ({
    range: new vscode.Range(document.positionAt(index), document.positionAt(index + run.length)),
    renderOptions: { after: { contentText: [...run].map(spelled).join("") } },
  }));
}

function spelled(character: string): string {
  const digits = (character.codePointAt(0) ?? 0).toString(16);
  return digits.length > 4 ? `\\U${digits.padStart(8, "0")}` : `\\u${digits.padStart(4, "0")}`;
}
