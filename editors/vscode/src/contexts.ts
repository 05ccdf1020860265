// The context keys that show the buttons and arm the keys.

import * as vscode from "vscode";
import { named } from "./actions";
import { ACTION_NAMES } from "./protocol";
import type { Server } from "./server";
import { offered, type Store, type Subject } from "./store";
import { isTabOf } from "./titles";
import { activeTab, side, sidesOf } from "./uris";

const sent = new Map<string, string>();

export function setContext(name: string, value: unknown): void {
  // A Uri's own JSON changes as it caches its parts.
  const text = String(value);
  if (sent.get(name) === text) return;
  sent.set(name, text);
  void vscode.commands.executeCommand("setContext", `house.${name}`, value);
}

let moves = 0;

/**
 * Keeps the keys that answer armed while the extension goes to another tab. Until its editor is there, VS Code's context
 * is partly that of the tab before, and a key would do what VS Code has for it: in a browser, open a new file.
 */
export async function keepingKeys<T>(move: () => Thenable<T>): Promise<T> {
  setContext("moving", ++moves > 0);
  try {
    return await move();
  } finally {
    setContext("moving", --moves > 0);
  }
}

/**
 * `house.can.ACTION` is whether anything offers an action, `house.in.ACTION` lists the documents that do, and
 * `house.tab.ACTION` is whether the many-file diff in front does. The lists hold Uris: a remote window spells `file:`
 * differently, and translates a Uri but not a string.
 */
export function keepContexts(server: Server, store: Store): vscode.Disposable[] {
  const documents = new WeakMap<Subject, vscode.Uri[]>();

  function documentsOf(subject: Subject): vscode.Uri[] {
    const found = documents.get(subject) ?? [
      ...[...subject.places].map((place) => vscode.Uri.parse(place)),
      ...subject.files.flatMap(sidesOf),
    ];
    documents.set(subject, found);
    return found;
  }

  function ofSubjects(): void {
    for (const name of ACTION_NAMES) {
      const able = store.subjects.filter((subject) => offered(subject, name).length);
      setContext(`can.${name}`, able.length > 0);
      setContext(`in.${name}`, able.flatMap(documentsOf));
    }
    setContext("in.longDiff", store.subjects.filter(({ files }) => files.length > 1).flatMap(documentsOf));
    ofTab();
  }

  function ofTab(): void {
    const subject = store.subjects.find((subject) => isTabOf(activeTab(), subject));
    for (const name of ACTION_NAMES) setContext(`tab.${name}`, !!subject && offered(subject, name).length > 0);
  }

  function ofReview(): void {
    const files = [...store.unreviewed.values()];
    setContext("can.review", files.length > 0);
    setContext("can.redo", named(store.review, "redo").length > 0);
    setContext(
      "in.review",
      files.flatMap((file) => [
        vscode.Uri.parse(file.uri),
        ...(file.uri.startsWith("file:") ? [] : [side(file, file.uri)]),
      ]),
    );
  }

  return [
    server.onHealth(({ state }) => setContext("server", state)),
    store.on(["status", "view"], ofSubjects),
    store.on(["review"], ofReview),
    vscode.window.tabGroups.onDidChangeTabs(ofTab),
    vscode.window.tabGroups.onDidChangeTabGroups(ofTab),
  ];
}
