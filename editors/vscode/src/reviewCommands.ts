// Keeping or undoing a hunk, a file, a prompt or everything.

import * as vscode from "vscode";
import { joined, named } from "./actions";
import { rowCommand } from "./choosing";
import { unreviewedAt, unreviewedIn } from "./hunks";
import { flash } from "./messages";
import { pickAction } from "./pickers";
import type { ActionName, Offer } from "./protocol";
import { command } from "./registering";
import { fileInFront, isHunkInView } from "./screen";
import type { Server } from "./server";
import type { Store } from "./store";
import { plain } from "./text";
import { activeUri, goTo, key } from "./uris";
import { putCursor, type Walk } from "./walk";

/** What quick diff hands to a button. Lines count from 1, and a removal ends at 0. */
type LineChange = { modifiedStartLineNumber: number; modifiedEndLineNumber: number };

const NOTHING_FOR: Partial<Record<ActionName, string>> = { redo: "There is no undo to take back." };

export function registerReviewCommands(server: Server, store: Store, walk: Walk): vscode.Disposable[] {
  /** Acts on the hunks under the cursor, and goes on to the next. With none there or in view, it only goes to one. */
  async function atCursor(name: ActionName): Promise<unknown> {
    const [editor, file] = [vscode.window.activeTextEditor, fileInFront(store)];
    if (file?.binary || file?.status === "deleted") return wholeFile(name === "keepHunk" ? "keepFile" : "undoFile");
    const hunks = editor ? unreviewedAt(editor, store.hunksIn(editor.document.uri)) : [];
    if (!editor || !hunks[0]) return walk.stepInstead();
    const { line } = hunks[0];
    const isInView = hunks.some((hunk) => isHunkInView(editor, hunk));
    await walk.answer(joined(hunks.flatMap((hunk) => named(hunk, name))), line);
    return isInView || putCursor(editor, line);
  }

  const onHunk =
    (name: ActionName) =>
    (from?: unknown, changes?: LineChange[], index = 0) => {
      if (isOffer(from)) return server.actions.run(named(from, name)[0], "lens");
      const change = Array.isArray(changes) ? changes[index] : undefined;
      if (!change || !(from instanceof vscode.Uri)) return walk.unlessMoving(() => atCursor(name));
      const first = change.modifiedStartLineNumber - (change.modifiedEndLineNumber ? 1 : 0);
      const hunks = unreviewedIn(store.hunksIn(from), first, Math.max(first, change.modifiedEndLineNumber - 1));
      return server.actions.run(joined(hunks.flatMap((hunk) => named(hunk, name))));
    };

  const onFile = (name: ActionName) => (from?: unknown) => {
    if (isOffer(from)) return server.actions.run(named(from, name)[0], "list");
    if (from instanceof vscode.Uri) return wholeFile(name, from);
    return name === "showReview" ? wholeFile(name) : walk.unlessMoving(() => wholeFile(name));
  };

  /** A key means the file in front, and goes on to the next. A button gives its file, and stays where it is. */
  async function wholeFile(name: ActionName, given?: vscode.Uri): Promise<unknown> {
    const isInFront = !given || !vscode.window.activeTextEditor || String(given) === String(activeUri());
    const uri = (isInFront && fileInFront(store)?.uri) || given;
    // The list may have only one prompt's part of the file.
    const whole = uri && (await server.request("house/hunks", { uris: [key(uri)] })).files[0];
    const [action] = whole ? named(whole, name) : [];
    if (!action) return flash("This file has nothing to review.");
    return given || name === "showReview" ? server.actions.run(action) : walk.answer(action, 0);
  }

  const onPrompt = (name: ActionName) => async (from?: unknown) => {
    if (isOffer(from)) return server.actions.run(named(from, name)[0], "list");
    const items = store.review.prompts.map((prompt) => ({
      label: plain(prompt.title),
      detail: plain(prompt.detail),
      prompt,
    }));
    const title = `House: ${name === "keepPrompt" ? "Keep" : "Undo"} the changes of which prompt?`;
    const picked = await vscode.window.showQuickPick(items, { title });
    return server.actions.run(named(picked?.prompt, name)[0], "named");
  };

  const onAll = (name: ActionName) => async () => {
    await server.running();
    const actions = named(store.review, name);
    if (actions.length) await server.actions.run(await pickAction(actions));
    else flash(NOTHING_FOR[name] ?? "Nothing is left to review.");
  };

  return [
    command("nextChange", () => walk.step(false)),
    command("previousChange", () => walk.step(true)),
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

/** A row or a lens, which carries its own actions. */
export function isOffer(given: unknown): given is Offer {
  return typeof given === "object" && given !== null && "actions" in given;
}
