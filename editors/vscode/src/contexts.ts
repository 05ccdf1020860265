// The context keys that show the buttons and arm the keys.

import * as vscode from "vscode";
import { ACTION_NAMES } from "./protocol";
import type { Server } from "./server";
import { offered, type Store } from "./store";

const sent = new Map<string, string>();

export function setContext(name: string, value: unknown): void {
  const text = JSON.stringify(value);
  if (sent.get(name) === text) return;
  sent.set(name, text);
  void vscode.commands.executeCommand("setContext", `house.${name}`, value);
}

/** For `resource in house.NAME`. A remote window spells `file:` differently, and translates a Uri but not a string. */
export function setPlaces(name: string, places: string[]): void {
  const uris = [...new Set(places)].map((place) => vscode.Uri.parse(place));
  setContext(name, uris);
}

/** `house.in.ACTION` lists the documents that offer an action, and `house.can.ACTION` is whether anything does. */
export function keepContexts(server: Server, store: Store): vscode.Disposable[] {
  return [
    server.onHealth(({ state }) => setContext("server", state)),
    store.onChange(() => {
      for (const name of ACTION_NAMES) {
        const able = store.subjects.filter((subject) => offered(subject, name).length);
        setContext(`can.${name}`, able.length > 0);
        setPlaces(
          `in.${name}`,
          able.flatMap(({ places }) => [...places]),
        );
      }
    }),
  ];
}
