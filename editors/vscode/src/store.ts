// What the server last said, as subjects: the things that a person can act on.

import * as vscode from "vscode";
import type { Action, ActionName, File, Question, Result, Status, View } from "./protocol";
import type { Server } from "./server";
import { counted } from "./text";
import { key } from "./uris";

export interface Subject {
  id: string;
  kind: Question["kind"] | "landed" | "session";
  label: string;
  detail: string;
  /** The documents that show it, by `key`. */
  places: Set<string>;
  files: File[];
  actions: Action[];
}

const NO_STATUS: Status = { questions: 0, text: "house", attention: false, sessions: [] };
const NO_VIEW: View = { questions: [], landings: [] };
const MOST_APPROVALS = 20;

export class Store {
  status = NO_STATUS;
  view = NO_VIEW;
  /** Questions, then landings, then sessions. */
  subjects: Subject[] = [];
  /** The view lists only what landed unasked. These are the approvals made in this window, for Undo. */
  private approvals: Subject[] = [];

  private readonly changed = new vscode.EventEmitter<"status" | "view">();
  readonly onChange = this.changed.event;
  /** The same as `onChange`, but not at each step of a run. */
  readonly onView = (listener: () => unknown) => this.onChange((part) => part === "view" && listener());

  constructor(server: Server) {
    server.on("house/status", (status) => this.set("status", status));
    server.on("house/view", (view) => this.set("view", view));
    server.onResult((result) => this.note(result));
    server.onHealth(({ state }) => {
      if (state === "running") return;
      this.set("view", NO_VIEW);
      this.set("status", NO_STATUS);
    });
  }

  subject(id: unknown): Subject | undefined {
    return this.subjects.find((subject) => subject.id === id);
  }

  private set<Part extends "status" | "view">(part: Part, value: this[Part]): void {
    this[part] = value;
    this.subjects = [
      ...this.view.questions.map((one) => subject(one, one.kind, labelOf(one), one.message, one.uri)),
      ...this.approvals,
      ...this.view.landings.map((one) => subject(one, "landed", pathsOf(one.files), one.message)),
      ...this.status.sessions.map((one) => subject(one, "session", one.title || one.id, one.text, one.uri)),
    ];
    this.changed.fire(part);
  }

  private note({ outcome, trial, message }: Result): void {
    if (!trial || (outcome !== "landed" && outcome !== "undone")) return;
    this.approvals = this.approvals.filter(({ id }) => id !== trial);
    if (outcome === "landed") {
      const actions: Action[] = [{ name: "undo", title: "Undo", command: "house.undo", arguments: [{ id: trial }] }];
      this.approvals.unshift(subject({ id: trial, actions }, "landed", message, "You approved it"));
      this.approvals.splice(MOST_APPROVALS);
    }
    this.set("view", this.view);
  }
}

/** Its own actions of one name, and those of its hunks. */
export function offered(subject: Subject, name: ActionName): Action[] {
  const ofHunks = () => subject.files.flatMap((file) => file.hunks.flatMap((hunk) => hunk.actions));
  return (name === "approveHunk" ? ofHunks() : subject.actions).filter((action) => action.name === name);
}

function subject(
  { id, actions, files = [] }: { id: string; actions: Action[]; files?: File[] },
  kind: Subject["kind"],
  label: string,
  detail: string,
  ...uris: string[]
): Subject {
  const places = [...uris, ...files.flatMap((file) => [file.uri, file.beforeUri, file.afterUri])];
  return { id, kind, label, detail, places: new Set(places.map(key)), files, actions };
}

function labelOf(question: Question): string {
  return question.files.length ? pathsOf(question.files, question.moreFiles) : question.message;
}

function pathsOf(files: File[], unlisted = 0): string {
  const more = files.length - 1 + unlisted;
  return `${files[0]?.path ?? ""}${more > 0 ? ` and ${counted(more, "more file")}` : ""}`;
}
