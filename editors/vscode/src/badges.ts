// A badge on each file that a question or an unasked landing is about.

import * as vscode from "vscode";
import type { Store } from "./store";
import { key } from "./uris";

const WAITING = { color: new vscode.ThemeColor("list.warningForeground"), propagate: true };
const BADGES: Partial<Record<string, vscode.FileDecoration>> = {
  held: { badge: "H", tooltip: "A change is held", ...WAITING },
  observed: { badge: "O", tooltip: "A command changed it", ...WAITING },
  landed: { badge: "L", tooltip: "A change landed unasked" },
};

export function showBadges(store: Store): vscode.Disposable[] {
  const changed = new vscode.EventEmitter<vscode.Uri[]>();
  let badges = new Map<string, vscode.FileDecoration | undefined>();

  function update(): void {
    const wanted = vscode.workspace.getConfiguration("house").get("badges", true) ? store.subjects : [];
    const before = badges;
    // Questions come first, and in reverse they overwrite a landing's badge.
    badges = new Map(
      wanted.toReversed().flatMap(({ kind, files }) => files.map((file) => [key(file.fileUri), BADGES[kind]])),
    );
    const differing = [...new Set([...before.keys(), ...badges.keys()])].filter(
      (uri) => before.get(uri) !== badges.get(uri),
    );
    if (differing.length) changed.fire(differing.map((uri) => vscode.Uri.parse(uri)));
  }

  return [
    vscode.window.registerFileDecorationProvider({
      onDidChangeFileDecorations: changed.event,
      provideFileDecoration: (uri) => badges.get(key(uri)),
    }),
    store.onView(update),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("house.badges") && update()),
  ];
}
