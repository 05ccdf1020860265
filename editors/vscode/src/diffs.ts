// The side-by-side diff: opening it, walking its files, and closing it once it is answered.

import { posix } from "node:path";
import * as vscode from "vscode";
import { command } from "./commands";
import { setPlaces } from "./contexts";
import type { Diff, File } from "./protocol";
import type { Server } from "./server";
import type { Store } from "./store";
import { plain } from "./text";
import { allTabs, key, tabUri } from "./uris";

export function registerDiffs(server: Server, store: Store): vscode.Disposable[] {
  const shown = new Map<string, Diff>();
  let asked = store.view.questions;

  async function open(diff: Diff, file: File): Promise<void> {
    const kind = store.subject(diff.id)?.kind ?? "landed";
    const position = diff.files.length > 1 ? `, file ${diff.files.indexOf(file) + 1} of ${diff.files.length}` : "";
    const title = plain(`${posix.basename(file.path)} (${kind}${position}${file.note && `, ${file.note}`})`);
    const sides = [file.beforeUri, file.afterUri].map((uri) => vscode.Uri.parse(uri));
    await vscode.commands.executeCommand("vscode.diff", ...sides, title, { preview: true });
  }

  async function step(by: number): Promise<void> {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    for (const diff of shown.values()) {
      const index = diff.files.findIndex((file) => tab && isOf(tab, file));
      const file = diff.files.at((index + by) % diff.files.length);
      if (index >= 0 && file) return open(diff, file);
    }
  }

  function forget(id: string, files = shown.get(id)?.files ?? []): void {
    shown.delete(id);
    close(files).catch((error) => server.log.warn(`Closing the diff of ${id}: ${error}`));
  }

  return [
    server.on("house/showDiff", async (diff) => {
      shown.set(diff.id, diff);
      const long = [...shown.values()].filter(({ files }) => files.length > 1);
      setPlaces(
        "in.longDiff",
        long.flatMap(({ files }) => files.map((file) => file.afterUri)),
      );
      if (diff.files[0]) await open(diff, diff.files[0]);
    }),
    command("nextFile", () => step(1)),
    command("previousFile", () => step(-1)),
    server.onResult(({ outcome, trial }) => outcome === "undone" && trial && forget(trial)),
    store.onView(() => {
      if (server.health.state !== "running") return; // an empty view then says nothing of the questions
      for (const { id, files } of asked) if (!store.subject(id)) forget(id, files);
      asked = store.view.questions;
    }),
  ];
}

function isOf(tab: vscode.Tab, file: File): boolean {
  const uri = tabUri(tab);
  return !!uri && [file.beforeUri, file.afterUri].map(key).includes(key(uri));
}

/** The real file takes the place of a diff that the person was looking at. */
async function close(files: File[]): Promise<void> {
  const active = vscode.window.tabGroups.activeTabGroup.activeTab;
  const watched = active && files.find((file) => isOf(active, file));
  await vscode.window.tabGroups.close(
    allTabs().filter((tab) => files.some((file) => isOf(tab, file))),
    true,
  );
  const uri = watched && vscode.Uri.parse(watched.fileUri);
  if (uri && (await vscode.workspace.fs.stat(uri).then(Boolean, () => false))) {
    await vscode.commands.executeCommand("vscode.open", uri, { preserveFocus: true });
  }
}
