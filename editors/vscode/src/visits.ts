// Which question the person has before them.
//
// An answer takes its question away, and the next one slides under the cursor or the pointer. So after an answer,
// being on screen counts for nothing until the person has moved.

import * as vscode from "vscode";
import type { Question } from "./protocol";
import type { Server } from "./server";
import type { Store } from "./store";
import { asRange, key } from "./uris";

/** Long enough to notice that something new is there. */
const GLANCE_MS = 1000;
/** Longer than a slow double click, and the redraw between its halves. */
const SLIDE_MS = 2000;

export class Visits {
  /** The subject that the person last went to. */
  at?: string;
  private readonly went = new vscode.EventEmitter<string>();
  readonly onVisit = this.went.event;
  /** When something was last answered, unless the person has moved since. */
  private answered?: number;
  private arrivals = new Map<string, number>();

  constructor(
    server: Server,
    private readonly store: Store,
  ) {
    store.on(["view"], () => {
      const before = this.arrivals;
      this.arrivals = new Map(store.view.questions.map(({ id }) => [id, before.get(id) ?? Date.now()]));
      if ([...before.keys()].some((id) => !this.arrivals.has(id))) this.answered = Date.now();
    });
    server.actions.amend((call) => {
      if (call.command === "house.keep" || call.command === "house.undo") {
        this.answered = Date.now();
        this.at = undefined;
      }
      return call;
    });
    const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
    vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
      if (kind === Keyboard || kind === Mouse) this.answered = undefined;
    });
  }

  go(id: string): void {
    this.at = id;
    this.went.fire(id);
  }

  /** Whether a key or a button of the title bar may answer it. */
  hasBefore(id: string): boolean {
    const question = this.store.question(id);
    if (!question || id === this.at) return true;
    const noticed = Date.now() - (this.arrivals.get(id) ?? Date.now()) > GLANCE_MS;
    return !this.answered && noticed && (isOnScreen(question) || !vscode.window.activeTextEditor);
  }

  /** Whether a click on its own button may be the second half of a double click on another's. */
  hasJustSlid(id: string): boolean {
    return !!this.store.question(id) && id !== this.at && Date.now() - (this.answered ?? 0) < SLIDE_MS;
  }
}

export function isOnScreen({ uri, range, files }: Question): boolean {
  return vscode.window.visibleTextEditors.some(({ document, visibleRanges }) => {
    const shown = key(document.uri);
    if (files.some((file) => [file.beforeUri, file.afterUri].map(key).includes(shown))) return true;
    const ranges = files
      .filter((file) => key(file.uri) === shown)
      .flatMap((file) => file.hunks.map((one) => one.range));
    if (key(uri) === shown) ranges.push(range);
    return ranges.some((one) => visibleRanges.some((seen) => seen.intersection(asRange(one))));
  });
}
