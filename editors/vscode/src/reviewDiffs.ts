// The review as a diff: the files without their unreviewed changes, beside the files themselves.

import * as vscode from "vscode";
import { named } from "./actions";
import { setContext } from "./contexts";
import { flash } from "./messages";
import { type Entry, entriesOf, openMany, openPictures, type Pair } from "./opening";
import { pickAction } from "./pickers";
import type { ReviewDiff, ReviewFile } from "./protocol";
import { command } from "./registering";
import { fileInFront } from "./screen";
import type { Server } from "./server";
import { type Sight, targetsOf } from "./sight";
import type { Store } from "./store";
import { counted, plain } from "./text";
import { hasTitle, titleOfFile } from "./titles";
import { activeTab, allTabs, atLine, key, side } from "./uris";

export interface ManyFileDiff {
  title: string;
  part: ReviewDiff;
  entries: Entry[];
}

export class ReviewDiffs {
  /** The many-file diffs that are open, by title. */
  private readonly many = new Map<string, ManyFileDiff>();
  /** The URI of each file that has a diff of its own open, by title. */
  private readonly single = new Map<string, string>();
  private opening: Promise<unknown> = Promise.resolve();
  private front?: ManyFileDiff;
  private announced = 0;

  constructor(
    private readonly server: Server,
    private readonly store: Store,
    private readonly sight: Sight,
  ) {}

  register(): vscode.Disposable[] {
    const onShown = (verb: string) => async () => {
      const actions = this.inFront()?.part.actions.filter(({ name }) => name.startsWith(verb)) ?? [];
      await this.server.actions.run(await pickAction(actions), "list");
    };
    return [
      this.server.on("house/showReview", (part) => (this.opening = this.show(part))),
      command("keepShown", onShown("keep")),
      command("undoShown", onShown("undo")),
      this.store.on(["review"], () => this.followReview()),
      vscode.window.tabGroups.onDidChangeTabs(() => this.noteFront()),
      vscode.window.tabGroups.onDidChangeTabGroups(() => this.noteFront()),
    ];
  }

  inFront(): ManyFileDiff | undefined {
    return [...this.many.values()].find(({ title }) => hasTitle(activeTab(), title));
  }

  /** The files that belong in a diff now. */
  filesFor({ part }: ManyFileDiff): ReviewFile[] {
    const prompts = this.store.review.prompts.filter(({ id, root }) =>
      part.prompt ? id === part.prompt : root === rootOf(part),
    );
    return prompts.flatMap(({ files }) => files);
  }

  /** Brings a line of one of its files into view, with the keyboard. Files that have changed since are added first. */
  async reveal(diff: ManyFileDiff, uri: string, line: number): Promise<void> {
    if (!this.many.has(diff.title) || this.missingFrom(diff).length) await this.openAgain(diff);
    const { title, entries } = this.many.get(diff.title) ?? diff;
    const modifiedUri = entries.find(({ modifiedUri }) => modifiedUri && key(modifiedUri) === key(uri))?.modifiedUri;
    if (this.many.has(title) && modifiedUri) await openMany(title, entries, { modifiedUri, line });
  }

  /** A file that is in front opens at the cursor's line. */
  async showFile(file: ReviewFile): Promise<void> {
    const [title, editor] = [titleOfFile(file), vscode.window.activeTextEditor];
    this.single.set(title, file.uri);
    if (file.binary?.picture) {
      const before = side(file, file.baseUri, "bytes");
      return openPictures(title, { file, before, after: vscode.Uri.parse(file.fileUri) });
    }
    const { before, after } = asText(file);
    const line = editor && key(editor.document.uri) === key(file.uri) ? editor.selection.active.line : file.line;
    await vscode.commands.executeCommand("vscode.diff", before, after, title, {
      preview: true,
      selection: atLine(line),
    });
  }

  private async show(part: ReviewDiff): Promise<void> {
    const [first, second] = part.files;
    if (!second) return first && this.showFile(first);
    const title = plain(part.prompt ? part.title.replace(/^.*? to review/, "To review") : "To review");
    await this.close(title);
    const entries = entriesOf(part.files.map(asText));
    this.many.set(title, { title, part, entries });
    await openMany(title, entries);
  }

  /** VS Code can't add a file to an open diff, so a new diff takes its place. */
  private async openAgain({ part }: ManyFileDiff): Promise<void> {
    const offer = this.store.review.prompts.find(({ id }) => id === part.prompt) ?? this.store.review;
    await this.server.actions.run(named(offer, "showReview").find((show) => show.arguments[0].root === rootOf(part)));
    await this.opening;
  }

  private missingFrom(diff: ManyFileDiff): string[] {
    const listed = new Set(diff.part.files.map(({ uri }) => uri));
    return [...new Set(this.filesFor(diff).map(({ uri }) => uri))].filter((uri) => !listed.has(uri));
  }

  /** A tab with unsaved text stays. */
  private async close(title: string): Promise<void> {
    const tabs = allTabs().filter((tab) => (tab.label === title || hasTitle(tab, title)) && !tab.isDirty);
    this.many.delete(title);
    this.single.delete(title);
    await vscode.window.tabGroups.close(tabs, true);
  }

  /**
   * Opening a diff again takes the keyboard, perhaps from the terminal in which the person is typing to the agent. So new
   * files are only announced here, and added at the person's next step in the diff, or when they come back to it.
   */
  private followReview(): void {
    if (this.server.health.state !== "running") return;
    const isWaiting = (uri: string) => this.store.unreviewed.has(key(uri));
    const finished = [
      ...[...this.single].filter(([, uri]) => !isWaiting(uri)).map(([title]) => title),
      ...[...this.many.values()]
        .filter(({ part }) => !part.files.some(({ uri }) => isWaiting(uri)))
        .map(({ title }) => title),
    ];
    for (const title of finished) {
      this.close(title).catch((error) => this.server.log.warn(`Closing the diff ${title}: ${error}`));
    }
    const diff = this.inFront();
    const missing = diff ? this.missingFrom(diff).length : 0;
    if (missing > this.announced)
      flash(`${counted(missing, "more file")} to review. Go to the next change to see it all.`);
    this.announced = missing;
    this.noteFront();
  }

  private noteFront(): void {
    const [before, diff] = [this.front, this.inFront()];
    this.front = diff;
    setContext("tab.review", !!diff);
    setContext("tab.picture", !!fileInFront(this.store)?.binary?.picture);
    const targets = named(diff?.part, "keepAll", "keepPrompt").flatMap(targetsOf);
    this.sight.show("list", "many-file diff", new Map(targets.map((target) => [target, this.store.review.text])));
    if (diff && !before && this.missingFrom(diff).length) void this.openAgain(diff);
  }
}

function rootOf({ actions }: ReviewDiff): unknown {
  return actions[0]?.arguments[0].root;
}

/** Both sides are always there, so that a file which is kept shows no difference, and any file can have the cursor. */
function asText(file: ReviewFile): Pair {
  const isOnDisk = file.uri.startsWith("file:");
  return {
    file,
    before: side(file, file.baseUri),
    after: isOnDisk ? vscode.Uri.parse(file.uri) : side(file, file.uri),
  };
}
