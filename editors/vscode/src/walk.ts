// Going from one unreviewed hunk to the next, across files, and going on after an answer.

import * as vscode from "vscode";
import { keepingKeys } from "./contexts";
import { flash } from "./messages";
import type { Call, Requests } from "./protocol";
import type { ManyFileDiff, ReviewDiffs } from "./reviewDiffs";
import { fileInFront } from "./screen";
import type { Server } from "./server";
import type { Sight } from "./sight";
import type { Store } from "./store";
import { activeTab, activeUri, atLine, goTo, key } from "./uris";
import type { Visits } from "./visits";
import { eventually } from "./waiting";

type Stop = NonNullable<Requests["house/next"][1]>;
type Start = Requests["house/next"][0];

const LAST_LINE = 2 ** 31 - 1;
const RELOAD_MS = 10_000;
const SETTLE_MS = 1500;

export class Walk {
  /** The many-file diff that the walk left to show a picture, and goes back to. */
  private left?: ManyFileDiff;
  /** Keys come faster than files open, and each step starts where the one before has arrived. */
  private steps: Promise<unknown> = Promise.resolve();
  private stepsLeft = 0;

  constructor(
    private readonly server: Server,
    private readonly store: Store,
    private readonly diffs: ReviewDiffs,
    private readonly visits: Visits,
    private readonly sight: Sight,
  ) {}

  step(backwards: boolean): Promise<void> {
    return this.inTurn(async () => {
      const stop = await this.goOn({ ...this.here(), backwards }, this.diffInUse());
      flash(stop?.text ?? "Nothing is left to review.");
    });
  }

  /** Runs what an answer's key does, unless a step is under way: it would answer what is being left, or isn't drawn yet. */
  async unlessMoving(answer: () => Promise<unknown>): Promise<unknown> {
    return this.stepsLeft ? this.sight.refuseOnTheWay() : keepingKeys(answer);
  }

  /** In place of an answer, when there is no hunk under the cursor. */
  stepInstead(): Promise<void> {
    return this.sight.moving(() => this.step(false));
  }

  /** Keeps or undoes what starts on this line of the file in front, and goes to the hunk after it. */
  async answer(call: Call | undefined, line: number): Promise<void> {
    const [{ uri }, diff, tab] = [this.here(), this.diffInUse(), activeTab()];
    const document = vscode.window.activeTextEditor?.document;
    const version = document?.version;
    const result = await this.server.actions.run(call);
    const hasLeft = activeTab() !== tab && vscode.window.tabGroups.all.some(({ tabs }) => tab && tabs.includes(tab));
    if (!result?.ok || !uri || hasLeft) return;
    await this.inTurn(async () => {
      // Until the editor has read the file again, the lines below are not where they will be.
      if (result.outcome === "undone" && this.store.unreviewed.has(uri)) {
        await eventually(
          vscode.workspace.onDidChangeTextDocument,
          () => document?.version !== version || !document,
          RELOAD_MS,
        );
      }
      await this.goOn({ uri, line: line - 1 }, diff);
    });
  }

  private inTurn(step: () => Promise<void>): Promise<void> {
    this.stepsLeft++;
    const taken = keepingKeys(() => this.steps.then(step)).finally(() => this.stepsLeft--);
    this.steps = taken.catch(() => {}); // whoever asked for the step hears of its failure
    return taken;
  }

  private here(): Start {
    const uri = fileInFront(this.store)?.uri ?? activeUri();
    return uri ? { uri: key(uri), line: vscode.window.activeTextEditor?.selection.active.line ?? 0 } : {};
  }

  private diffInUse(): ManyFileDiff | undefined {
    return this.diffs.inFront() ?? (fileInFront(this.store)?.binary?.picture ? this.left : undefined);
  }

  private async goOn(from: Start, diff: ManyFileDiff | undefined): Promise<Stop | undefined> {
    const stop = await this.nextStop(from, diff);
    if (!stop) return undefined;
    this.visits.leave();
    this.left = diff;
    const file = this.store.unreviewed.get(key(stop.uri));
    if (file?.binary?.picture) {
      await this.diffs.showFile(file);
      return stop;
    }
    if (diff) await this.diffs.reveal(diff, stop.uri, stop.line);
    else if (!editorOf(stop.uri)) await goTo(stop.uri, stop.line); // in a diff of this file, stay in the diff
    await eventually(vscode.window.onDidChangeActiveTextEditor, () => !!editorOf(stop.uri), SETTLE_MS);
    const editor = editorOf(stop.uri);
    if (editor) putCursor(editor, stop.line);
    return stop;
  }

  /** A diff may have only one prompt's files, or one folder's. The others are passed over. */
  private async nextStop(from: Start, diff: ManyFileDiff | undefined): Promise<Stop | null> {
    const wanted = diff && new Set(this.diffs.filesFor(diff).map(({ uri }) => key(uri)));
    if (wanted?.size === 0) return null;
    let stop = await this.server.request("house/next", from);
    for (let tries = this.store.unreviewed.size; stop && wanted && !wanted.has(key(stop.uri)) && tries; tries--) {
      stop = await this.server.request("house/next", { ...from, uri: stop.uri, line: from.backwards ? 0 : LAST_LINE });
    }
    return stop;
  }
}

function editorOf(uri: string): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && key(editor.document.uri) === key(uri) ? editor : undefined;
}

/** After a far jump, boxes come and go and push the text about. The cursor stays in view until they have settled. */
export function putCursor(editor: vscode.TextEditor, line: number): void {
  const { start } = atLine(line);
  const selection = (editor.selection = new vscode.Selection(start, start));
  const center = () => editor.revealRange(selection, vscode.TextEditorRevealType.InCenter);
  const watch = vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor, visibleRanges }) => {
    const lost = !visibleRanges.some((range) => range.contains(selection.active));
    if (textEditor === editor && editor.selection.isEqual(selection) && lost) center();
  });
  setTimeout(() => watch.dispose(), SETTLE_MS);
  center();
}
