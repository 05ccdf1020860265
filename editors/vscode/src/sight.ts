// The one rule for what a key or a click may answer: only what is in view, and has been drawn there for a second.
//
// Whatever draws something reports it with `show`, and every command passes `allows` on its way to the server. A thing's
// second starts again when it leaves the view or its surroundings change, and everything's does after an answer, because
// the next thing then slides under the cursor or the pointer.

import * as vscode from "vscode";
import type { Origin } from "./actions";
import { flash } from "./messages";
import type { Call } from "./protocol";
import type { Server } from "./server";

const READING_MS = 1000;
/** A key that is held down repeats faster than this, and never gets through. */
const KEY_REPEAT_MS = 200;
/** How long VS Code may take to draw a lens that it has. Only for the review's does it tell when it does. */
const LENS_DRAWING_MS = 500;

const ANSWERS = ["house.approve", "house.deny", "house.keep", "house.undo"];
const REFUSALS = {
  hidden: "Nothing was done, because that isn't in view.",
  early: "Nothing was done, because that has only just appeared. Read it, then try again.",
};

/** The target of Keep All and Undo All. */
export const EVERYTHING = "everything";
/** Stands for all lenses, which VS Code draws some time after the text that they are about. */
export const LENSES = "lenses";

/** Each thing in view, with its surroundings in any form that differs once it may have moved or changed. */
export type Shown = Map<string, string>;

export class Sight {
  /** By the name of whatever drew them. */
  private readonly drawings = new Map<string, { place: Place; things: Map<string, Sighting> }>();
  private lastAnswer = { at: -Infinity, targets: [] as string[] };
  private lastRefusalAt = -Infinity;

  private readonly asked = new vscode.EventEmitter<void>();
  /** Fires just before a command is judged, for those who report late. */
  readonly onJudging = this.asked.event;

  /** Make it before anything else amends a call, so that no dialog opens for one that is refused. */
  constructor(private readonly server: Server) {
    server.actions.amend((call, origin) => (this.allows(call, origin) ? call : undefined));
    server.actions.onResult(([{ ok }, call]) => {
      if (ok && ANSWERS.includes(call.command)) this.lastAnswer.at = performance.now();
    });
  }

  /** Replaces what `drawer` showed before. */
  show(place: Place, drawer: string, shown: Shown): void {
    const before = this.drawings.get(drawer)?.things;
    const things = new Map<string, Sighting>();
    for (const [target, surroundings] of shown) {
      const earlier = before?.get(target);
      things.set(target, earlier?.surroundings === surroundings ? earlier : { surroundings, since: performance.now() });
    }
    if (things.size) this.drawings.set(drawer, { place, things });
    else this.drawings.delete(drawer);
  }

  /** For an answer's key that only moves the cursor. A second press, then or meanwhile, would act on something else. */
  async moving(move: () => Thenable<unknown>): Promise<void> {
    this.server.log.info("Refused (nothing under the cursor)");
    this.lastAnswer.at = performance.now();
    await move();
    this.lastAnswer.at = performance.now();
  }

  /** For an answer's key that comes while the cursor is on its way to something else. */
  refuseOnTheWay(): void {
    this.server.log.info("Refused (on the way)");
    this.lastRefusalAt = performance.now();
    flash(REFUSALS.early);
  }

  private allows(call: Call, origin: Origin): boolean {
    if (!ANSWERS.includes(call.command)) return true;
    this.asked.fire();
    const targets = targetsOf(call);
    const refusal = origin === "named" ? undefined : this.refusalOf(targets, origin);
    this.server.log.info(`${refusal ? `Refused (${refusal})` : "Allowed"}: ${call.command} ${targets.join(", ")}`);
    if (!refusal) {
      this.lastAnswer = { at: performance.now(), targets };
      return true;
    }
    this.lastRefusalAt = performance.now();
    const isDoubleClick = targets.length > 0 && targets.every((target) => this.lastAnswer.targets.includes(target));
    if (origin === "editor" || !isDoubleClick) flash(REFUSALS[refusal]);
    return false;
  }

  private refusalOf(targets: string[], origin: Exclude<Origin, "named">): keyof typeof REFUSALS | undefined {
    const place = origin === "list" ? "list" : "editor";
    const appearances = targets.map((target) => Math.min(...this.timesOf(place, target)));
    if (appearances.includes(Infinity)) return "hidden";
    const lenses = origin === "lens" ? this.timesOf("editor", LENSES).map((since) => since + LENS_DRAWING_MS) : [];
    const now = performance.now();
    const isEarly = [...appearances, ...lenses, this.lastAnswer.at].some((since) => now - since < READING_MS);
    return isEarly || now - this.lastRefusalAt < KEY_REPEAT_MS ? "early" : undefined;
  }

  /** Since when each drawing of a target has been in view. */
  private timesOf(place: Place, target: string): number[] {
    const drawings = [...this.drawings.values()].filter((drawing) => drawing.place === place);
    return drawings.flatMap(({ things }) => things.get(target)?.since ?? []);
  }
}

type Place = "editor" | "list";

interface Sighting {
  surroundings: string;
  since: number;
}

/** What a call answers: a question, hunks, files, a prompt or everything. */
export function targetsOf({ command, arguments: [given] }: Call): string[] {
  const { id, hunks, paths, root, session, prompt, all } = given;
  if (command === "house.approve" || command === "house.deny") return [String(id)];
  if (Array.isArray(hunks)) return hunks;
  if (Array.isArray(paths)) return paths.map((path) => `${root} ${path}`);
  if (prompt) return [`${session} prompt ${prompt}`];
  return all ? [EVERYTHING] : [];
}
