// The side view: questions, sessions with their legs, and what landed unasked.

import * as vscode from "vscode";
import { landingRows, questionRows, type Row, sessionRows } from "./rows";
import type { Store } from "./store";
import { counted } from "./text";

export function showSideView(store: Store): vscode.Disposable[] {
  const questions = tree("house.questions", store, questionRows);
  const count = store.onChange(() => {
    const value = store.status.questions;
    questions.view.badge = { value, tooltip: counted(value, "question") };
  });
  return [questions, tree("house.sessions", store, sessionRows), tree("house.landings", store, landingRows), count];
}

function tree(id: string, store: Store, rowsOf: (store: Store) => Row[]) {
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
  // A redraw closes the hover and loses a click, so a run's steps must not redraw the questions.
  const listener = store.onChange(() => {
    const now = rowsOf(store);
    if (JSON.stringify(now) === drawn) return;
    [rows, drawn] = [now, JSON.stringify(now)];
    changed.fire();
  });
  return { view, dispose: () => vscode.Disposable.from(listener, view).dispose() };
}
