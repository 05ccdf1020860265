// The commands that answer a question or steer a session. Each finds one of the server's actions, and runs it.

import * as vscode from "vscode";
import { chooseAction, chooseSubject, isTarget, questionsAtCursor, rowCommand, subjectsIn } from "./choosing";
import { unreviewedAt } from "./hunks";
import { pickUndo } from "./pickers";
import { ACTION_NAMES, type ActionName } from "./protocol";
import { command, PREFIX, runOwn } from "./registering";
import { fileInFront } from "./screen";
import type { Server } from "./server";
import type { Sight } from "./sight";
import { offered, type Store } from "./store";
import { plain } from "./text";
import { plainEditors } from "./uris";
import type { Visits } from "./visits";

const OF_FILE = { keepHunk: "keepReviewedFile", undoHunk: "undoFile", showFileReview: "showFileReview" };

export function registerCommands(server: Server, store: Store, visits: Visits, sight: Sight): vscode.Disposable[] {
  const perform =
    (...names: ActionName[]) =>
    async (from?: unknown) => {
      await server.running();
      const target = isTarget(from) ? from : undefined;
      const subject = await chooseSubject(store, visits, sight, names, from instanceof vscode.Uri ? from : target);
      const name = subject && names.find((name) => offered(subject, name).length);
      await server.actions.run(name && (await chooseAction(subject, name, target)), target?.origin);
    };

  /** One key serves a question and the review. This is whether it means the review. */
  function isReviewing(from: unknown): boolean {
    if (from) return false; // a row, a box and the title bar have these buttons only for a question
    const [editor, questions] = [vscode.window.activeTextEditor, questionsAtCursor(store)];
    const file = fileInFront(store);
    const isOnlyInQuestion = !!file?.questions.length && !store.hunksIn(file.uri);
    if (isOnlyInQuestion) return false;
    if (!questions.length) return !!file || (store.review.files > 0 && !store.view.questions.length);
    const isOnHunk = !!editor && unreviewedAt(editor, store.hunksIn(editor.document.uri)).length > 0;
    return isOnHunk && !questions.some(({ id }) => id === visits.at);
  }
  /** The review's diff has neither a question's words nor its other files. Answering for the file shows the words. */
  function isOnQuestionInReviewDiff(): boolean {
    const editor = vscode.window.activeTextEditor;
    return !!editor && !plainEditors().includes(editor) && !!fileInFront(store)?.questions.length;
  }
  const either =
    (ofReview: keyof typeof OF_FILE, ...names: ActionName[]) =>
    (from?: unknown) => {
      if (isReviewing(from)) return runOwn(ofReview);
      return !from && isOnQuestionInReviewDiff() ? runOwn(OF_FILE[ofReview]) : perform(...names)(from);
    };

  const special: Partial<Record<ActionName, (from?: unknown) => unknown>> = {
    keep: either("keepHunk", "keep"),
    showDiff: either("showFileReview", "showDiff"),
    undo: (from) => (from ? perform("undo")(from) : pickUndo(server)),
  };
  return [
    ...ACTION_NAMES.map((name) => rowCommand(name, special[name] ?? perform(name))),
    command("yes", either("keepHunk", "approve", "keep", "answer")),
    command("no", either("undoHunk", "denyWithReason", "revert")),
    // A box shows one hunk, so its buttons say whether they mean that or more.
    command("approveBox", perform("approveHunk")),
    command("approveWhole", perform("approve")),
    command("keepWhole", perform("keep")),
    command("revertWhole", perform("revert")),
    command("menu", () => showMenu(server, store)),
    command("restart", () => server.restart()),
    command("showServerLog", () => server.log.show()),
    command("settings", (query = `@ext:${PREFIX}.${PREFIX}`) =>
      // In a remote window, settings of the machine's scope are only on the page of the remote ones.
      vscode.commands.executeCommand(`workbench.action.open${vscode.env.remoteName ? "Remote" : ""}Settings`, {
        query,
      }),
    ),
  ];
}

/** What is offered for this document, for the review and for the first session, then what is always there. */
async function showMenu(server: Server, store: Store): Promise<void> {
  type Item = vscode.QuickPickItem & { run?: () => unknown };
  const heading = (label: string): Item => ({ label: plain(label), kind: vscode.QuickPickItemKind.Separator });
  const own = (label: string, name: string): Item => ({ label, run: () => runOwn(name) });
  const editor = vscode.window.activeTextEditor;
  const file = store.hunksIn(editor?.document.uri);
  const groups = [
    ...questionsAtCursor(store),
    ...subjectsIn(store.subjects).filter(({ id }) => !store.question(id)),
    ...(editor ? unreviewedAt(editor, file).slice(0, 1) : []),
    ...(file ? [{ label: "this file", actions: file.actions }] : []),
    { label: store.review.text, actions: store.review.actions },
    ...store.subjects.filter(({ kind }) => kind === "session").slice(0, 1),
  ];
  const items: Item[] = [...new Set(groups)].flatMap(({ label, actions }) => [
    heading(label),
    ...actions.map((action) => ({ label: plain(action.title), run: () => server.actions.run(action) })),
  ]);
  items.push(
    heading("house"),
    own("Start a run…", "run"),
    own("Undo an earlier change…", "undo"),
    own("Show the prompts…", "prompts"),
    own("Take back the last keep", "undoKeep"),
    own("Switch the mode…", "mode"),
    store.status.houses.some(({ paused }) => paused) ? own("Resume asking", "resume") : own("Pause asking", "pause"),
    own("Show or revoke what agents may change…", "grants"),
    { label: "Show the side view", run: () => vscode.commands.executeCommand("workbench.view.extension.house") },
    own("Settings", "settings"),
    own("Restart the server", "restart"),
    own("Show the server's log", "showServerLog"),
  );
  await (await vscode.window.showQuickPick(items, { title: plain(store.status.text) }))?.run?.();
}
