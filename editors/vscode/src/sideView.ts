// The side view: questions, the review, and sessions with their legs.

import * as vscode from "vscode";
import { questionRows, reviewRows, type Row, sessionRows } from "./rows";
import type { Store } from "./store";
import { counted } from "./text";
import { throttled } from "./throttle";

/** VS Code redraws a tree once its changes have paused for 200 ms, which in a fast run they never would. */
const REDRAW_MS = 500;

export function showSideView(store: Store): vscode.Disposable[] {
  const questions = tree("house.questions", () => questionRows(store));
  const review = tree("house.review", () => reviewRows(store));
  const sessions = tree("house.sessions", () => sessionRows(store));
  return [
    ...[questions, review, sessions].map(({ view }) => view),
    store.on(["status"], sessions.redraw),
    store.on(["view"], () => {
      const value = store.view.questions.length;
      questions.view.badge = { value, tooltip: counted(value, "question") };
      questions.redraw();
    }),
    store.on(["review"], () => {
      const { files, text } = store.review;
      review.view.description = files ? text : undefined;
      review.redraw();
    }),
  ];
}

function tree(id: string, rowsNow: () => Row[]) {
  const changed = new vscode.EventEmitter<void>();
  let rows: Row[] = [];
  let drawn = "[]";
  const view = vscode.window.createTreeView<Row>(id, {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: (row) => (row ? row.children : rows),
      getTreeItem: (row) => row,
    },
  });
  // A redraw closes the hover and loses a click, so there is none without a change.
  const redraw = throttled(REDRAW_MS, () => {
    const now = rowsNow();
    const text = JSON.stringify(now);
    if (text === drawn) return;
    [rows, drawn] = [now, text];
    changed.fire();
  });
  return { view, redraw };
}
