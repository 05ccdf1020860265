// A badge on each file that a question is about, or that waits to be reviewed.

import * as vscode from "vscode";
import { isOn, onSetting } from "./registering";
import type { Store } from "./store";
import { key } from "./uris";

const WAITING = { color: new vscode.ThemeColor("list.warningForeground"), propagate: true };
const BADGES: Partial<Record<string, vscode.FileDecoration>> = {
  held: { badge: "H", tooltip: "A change is held", ...WAITING },
  observed: { badge: "O", tooltip: "It was changed, and you are asked about that", ...WAITING },
};
const UNREVIEWED: vscode.FileDecoration = {
  badge: "R",
  tooltip: "An agent changed it, and the change waits to be reviewed",
};

export function showBadges(store: Store): vscode.Disposable[] {
  const changed = new vscode.EventEmitter<vscode.Uri[]>();
  let badges = new Map<string, vscode.FileDecoration | undefined>();

  function update(): void {
    const before = badges;
    const wanted = [
      ...[...store.unreviewed.values()].map((file) => [key(file.fileUri), UNREVIEWED] as const),
      ...store.view.questions.flatMap(({ kind, files }) =>
        files.map((file) => [key(file.fileUri), BADGES[kind]] as const),
      ),
    ];
    badges = new Map(isOn("badges") ? wanted : []);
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
    store.on(["view", "review"], update),
    onSetting("badges", update),
  ];
}
