// Walking the review, and keeping or undoing a hunk, a file, a prompt or everything.

import * as vscode from "vscode";
import { joined, named } from "./actions";
import { flash, rowCommand } from "./choosing";
import { unreviewedAt, unreviewedIn } from "./hunks";
import { pickAction } from "./pickers";
import type { ActionName, Offer, Requests } from "./protocol";
import { command } from "./registering";
import type { Server } from "./server";
import type { Store } from "./store";
import { plain } from "./text";
import { activeUri, atLine, goTo, key } from "./uris";

type Next = Requests["house/next"][1];
/** What quick diff hands to a button. Lines count from 1, and a removal ends at 0. */
type LineChange = { modifiedStartLineNumber: number; modifiedEndLineNumber: number };

export function registerReviewCommands(server: Server, store: Store): vscode.Disposable[] {
  function findNext(
    backwards = false,
    line = vscode.window.activeTextEditor?.selection.active.line ?? 0,
  ): Promise<Next> {
    const uri = activeUri();
    return server.request("house/next", { ...(uri && { uri: key(uri), line }), backwards });
  }

  async function visit(next: Next): Promise<void> {
    if (!next) return flash("Nothing is left to review.");
    // In a diff of this file, stay in the diff.
    const { activeTextEditor: before } = vscode.window;
    if (!before || key(before.document.uri) !== key(next.uri)) await goTo(next.uri, next.line);
    const editor = vscode.window.activeTextEditor;
    if (!editor || key(editor.document.uri) !== key(next.uri)) return;
    const { start } = atLine(next.line);
    editor.selection = new vscode.Selection(start, start);
    holdInView(editor);
  }

  async function walk(backwards: boolean): Promise<void> {
    const next = await findNext(backwards);
    await visit(next);
    if (next) flash(next.text);
  }

  /** Acts on the hunks under the cursor, and goes on to the next. With none there, it only goes there. */
  async function atCursor(name: ActionName): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (!editor) return onFile(name === "keepHunk" ? "keepFile" : "undoFile")();
    const { document } = editor;
    const hunks = unreviewedAt(editor, store.hunksIn(document.uri));
    const last = hunks.at(-1);
    if (!last) return walk(false);
    const [next, lineCount] = [await findNext(false, last.line), document.lineCount];
    const result = await server.actions.run(joined(hunks.flatMap((hunk) => named(hunk, name))));
    if (!result?.ok || !next || vscode.window.activeTextEditor !== editor) return;
    const sameFile = key(next.uri) === key(document.uri);
    if (sameFile && hunks.some(({ line }) => line === next.line)) return;
    // If an undo hasn't reached the document yet, the cursor moves with the text when it does.
    const shift = sameFile && next.line > last.line ? document.lineCount - lineCount : 0;
    await visit({ ...next, line: next.line + shift });
  }

  const onHunk =
    (name: ActionName) =>
    (from?: unknown, changes?: LineChange[], index = 0) => {
      if (isOffer(from)) return server.actions.run(named(from, name)[0]);
      const change = Array.isArray(changes) ? changes[index] : undefined;
      if (!change || !(from instanceof vscode.Uri)) return atCursor(name);
      const first = change.modifiedStartLineNumber - (change.modifiedEndLineNumber ? 1 : 0);
      const hunks = unreviewedIn(store.hunksIn(from), first, Math.max(first, change.modifiedEndLineNumber - 1));
      return server.actions.run(joined(hunks.flatMap((hunk) => named(hunk, name))));
    };

  const onFile = (name: ActionName) => async (from?: unknown) => {
    const uri = from instanceof vscode.Uri ? from : activeUri();
    const asked = !isOffer(from) && uri ? await server.request("house/hunks", { uris: [key(uri)] }) : undefined;
    const [action] = named(isOffer(from) ? from : asked?.files[0], name);
    if (action) await server.actions.run(action);
    else flash("This file has nothing to review.");
  };

  const onPrompt = (name: ActionName) => async (from?: unknown) => {
    const items = store.review.prompts.map((one) => ({ label: plain(one.title), detail: plain(one.detail), one }));
    const title = `House: ${name === "keepPrompt" ? "Keep" : "Undo"} the changes of which prompt?`;
    const prompt = isOffer(from) ? from : (await vscode.window.showQuickPick(items, { title }))?.one;
    await server.actions.run(named(prompt, name)[0]);
  };

  const onAll = (name: ActionName) => async () => {
    await server.running();
    const actions = named(store.review, name);
    if (actions.length) await server.actions.run(await pickAction(actions));
    else flash(name === "redo" ? "There is no undo to take back." : "Nothing is left to review.");
  };

  return [
    command("nextChange", () => walk(false)),
    command("previousChange", () => walk(true)),
    command("goTo", goTo),
    command("keepHunk", onHunk("keepHunk")),
    command("undoHunk", onHunk("undoHunk")),
    rowCommand("keepReviewedFile", onFile("keepFile")),
    rowCommand("undoFile", onFile("undoFile")),
    rowCommand("showFileReview", onFile("showReview")),
    rowCommand("keepPrompt", onPrompt("keepPrompt")),
    rowCommand("undoPrompt", onPrompt("undoPrompt")),
    command("keepAll", onAll("keepAll")),
    command("undoAll", onAll("undoAll")),
    command("redo", onAll("redo")),
    command("showReview", onAll("showReview")),
  ];
}

const SETTLE_MS = 1500;

/** After a far jump, boxes come and go and push the text about. The cursor stays in view until they have settled. */
function holdInView(editor: vscode.TextEditor): void {
  const { selection } = editor;
  const center = () => editor.revealRange(selection, vscode.TextEditorRevealType.InCenter);
  const watch = vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor, visibleRanges }) => {
    const lost = !visibleRanges.some((range) => range.contains(selection.active));
    if (textEditor === editor && editor.selection.isEqual(selection) && lost) center();
  });
  setTimeout(() => watch.dispose(), SETTLE_MS);
  center();
}

/** A row or a lens, which carries its own actions. */
export function isOffer(given: unknown): given is Offer {
  return typeof given === "object" && given !== null && "actions" in given;
}
