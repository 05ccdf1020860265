// The review as a diff: the files without their unreviewed changes, beside the files themselves.

import { posix } from "node:path";
import * as vscode from "vscode";
import { setContext } from "./contexts";
import { openMany, openPictures, type Pair } from "./opening";
import { pickAction } from "./pickers";
import type { ReviewDiff, ReviewFile } from "./protocol";
import { command } from "./registering";
import type { Server } from "./server";
import type { Store } from "./store";
import { plain } from "./text";
import { hasTitle } from "./titles";
import { activeTab, allTabs, key, side } from "./uris";

export function registerReviewDiffs(server: Server, store: Store): vscode.Disposable[] {
  /** By title. */
  const shown = new Map<string, ReviewDiff>();
  const inFront = () => [...shown].find(([title]) => hasTitle(activeTab(), title))?.[1];
  const noteFront = () => setContext("tab.review", !!inFront());

  async function show(diff: ReviewDiff): Promise<void> {
    const only = diff.files.length === 1 ? diff.files[0] : undefined;
    const title = plain(
      only ? `${posix.basename(only.path)} (to review, ${only.detail})` : diff.prompt ? diff.title : "To review",
    );
    await close(title);
    shown.set(title, diff);
    if (!only) return openMany(title, diff.files.map(asText));
    if (only.binary?.picture) {
      return openPictures(title, {
        file: only,
        before: side(only, only.baseUri, "bytes"),
        after: vscode.Uri.parse(only.uri),
      });
    }
    const { before, after } = asText(only);
    if (only.binary) return void vscode.window.showInformationMessage(plain(`${only.path}: ${only.detail}`));
    await vscode.commands.executeCommand("vscode.diff", before, after, title, { preview: true });
  }

  /** A tab with unsaved text stays. */
  async function close(title: string): Promise<void> {
    const tabs = allTabs().filter((tab) => (tab.label === title || hasTitle(tab, title)) && !tab.isDirty);
    shown.delete(title);
    await vscode.window.tabGroups.close(tabs, true);
  }

  function closeReviewed(): void {
    if (server.health.state !== "running") return;
    for (const [title, { files }] of shown) {
      if (files.some(({ uri }) => store.unreviewed.has(key(uri)))) continue;
      close(title).catch((error) => server.log.warn(`Closing the diff ${title}: ${error}`));
    }
  }

  const onShown = (verb: string) => async () =>
    server.actions.run(await pickAction(inFront()?.actions.filter(({ name }) => name.startsWith(verb)) ?? []));

  return [
    server.on("house/showReview", show),
    command("keepShown", onShown("keep")),
    command("undoShown", onShown("undo")),
    store.on(["review"], closeReviewed),
    vscode.window.tabGroups.onDidChangeTabs(noteFront),
    vscode.window.tabGroups.onDidChangeTabGroups(noteFront),
  ];
}

function asText(file: ReviewFile): Pair {
  const after = file.status === "deleted" ? side(file, file.uri) : vscode.Uri.parse(file.uri);
  return { file, before: side(file, file.baseUri), after };
}
