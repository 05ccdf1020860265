// The side view: questions, the review, and sessions with their legs.

import * as vscode from "vscode";
import { questionRows, reviewRows, type Row, sessionRows } from "./rows";
import { type Shown, type Sight, targetsOf } from "./sight";
import type { Store } from "./store";
import { counted } from "./text";
import { throttled } from "./throttle";

/** VS Code redraws a tree once its changes have paused for 200 ms, which in a fast run they never would. */
const REDRAW_MS = 500;

export function showSideView(store: Store, sight: Sight): vscode.Disposable[] {
  const questions = tree("house.questions", () => questionRows(store), sight);
  const review = tree("house.review", () => reviewRows(store), sight);
  const sessions = tree("house.sessions", () => sessionRows(store), sight);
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

function tree(id: string, rowsNow: () => Row[], sight: Sight) {
  const changed = new vscode.EventEmitter<void>();
  let rows: Row[] = [];
  let drawn = "[]";
  const view: vscode.TreeView<Row> = vscode.window.createTreeView<Row>(id, {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: (row) => (row ? row.children : drawRows()),
      getTreeItem: (row) => row,
    },
  });
  view.onDidChangeVisibility(drawRows);

  /** VS Code fetches the rows as it draws them. */
  function drawRows(): Row[] {
    sight.show("list", id, view.visible ? shownIn(rows) : new Map());
    return rows;
  }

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

/** What each row's buttons answer, with the row's place and its words. */
function shownIn(rows: Row[]): Shown {
  const shown: Shown = new Map();
  for (const [index, row] of rows.flatMap((parent) => [parent, ...(parent.children ?? [])]).entries()) {
    for (const target of new Set(row.subjectId ? [row.subjectId] : row.actions?.flatMap(targetsOf))) {
      shown.set(target, `${shown.get(target) ?? ""} ${index} ${row.description}`);
    }
  }
  return shown;
}
