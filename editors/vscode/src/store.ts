// What the server last said. Questions and sessions are also kept as subjects: the things that a person answers.

import * as vscode from "vscode";
import { named } from "./actions";
import type {
  Action,
  ActionName,
  Diff,
  File,
  FileHunks,
  Offer,
  Question,
  Review,
  ReviewFile,
  Status,
  View,
} from "./protocol";
import type { Server } from "./server";
import { key } from "./uris";

export interface Subject extends Offer {
  id: string;
  kind: Question["kind"] | "earlier" | "session";
  label: string;
  detail: string;
  /** The documents that show it, by `key`. */
  places: Set<string>;
  files: File[];
}

const NO_STATUS: Status = {
  questions: 0,
  unreviewed: 0,
  text: "house",
  tone: "plain",
  tooltip: [],
  attention: false,
  problem: null,
  houses: [],
  sessions: [],
};
const NO_VIEW: View = { questions: [] };
const NO_REVIEW: Review = { files: 0, text: "", prompts: [], cut: "", comments: [], actions: [] };

type Part = "status" | "view" | "review" | "hunks";

export class Store {
  status = NO_STATUS;
  view = NO_VIEW;
  review = NO_REVIEW;
  /** Questions, then the earlier changes whose diffs were shown, then sessions. */
  subjects: Subject[] = [];
  /** The files under review, by the `key` of where they are shown. */
  unreviewed = new Map<string, ReviewFile>();
  private readonly hunks = new Map<string, FileHunks>();
  private readonly earlier = new Map<string, Diff>();

  private readonly changed = new vscode.EventEmitter<Part>();

  constructor(server: Server) {
    server.on("house/status", (status) => this.set("status", status));
    server.on("house/view", (view) => this.set("view", view));
    server.on("house/review", (review) => this.set("review", review));
    server.on("house/hunks", (file) => {
      if (file.hunks.length) this.hunks.set(key(file.uri), file);
      else this.hunks.delete(key(file.uri));
      this.changed.fire("hunks");
    });
    server.on("house/hunksMoved", ({ uri, places }) => {
      this.hunksIn(uri)?.hunks.forEach((hunk, index) => Object.assign(hunk, places[index]));
      this.changed.fire("hunks");
    });
    server.on("house/showDiff", (diff) => {
      if (this.question(diff.id)) return;
      this.earlier.set(diff.id, diff);
      this.set("view", this.view);
    });
    server.actions.onResult(([{ outcome, trial }]) => {
      if (outcome === "undone" && trial && this.earlier.delete(trial)) this.set("view", this.view);
    });
    server.onHealth(({ state }) => {
      if (state === "running") return;
      this.hunks.clear();
      this.set("view", NO_VIEW);
      this.set("review", NO_REVIEW);
      this.set("status", NO_STATUS);
      this.changed.fire("hunks");
    });
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.hunks.delete(uri.toString()));
  }

  on(parts: Part[], listener: () => unknown): vscode.Disposable {
    return this.changed.event((part) => parts.includes(part) && listener());
  }

  subject(id: unknown): Subject | undefined {
    return this.subjects.find((subject) => subject.id === id);
  }

  question(id: unknown): Question | undefined {
    return this.view.questions.find((question) => question.id === id);
  }

  /** The unreviewed hunks of an open document. */
  hunksIn(uri: string | vscode.Uri | undefined): FileHunks | undefined {
    return uri ? this.hunks.get(key(uri)) : undefined;
  }

  private set<P extends Exclude<Part, "hunks">>(part: P, value: this[P]): void {
    this[part] = value;
    if (part === "review") {
      const files = this.review.prompts.flatMap((prompt) => prompt.files);
      this.unreviewed = new Map(files.map((file) => [key(file.uri), file]));
    } else {
      const changes = () => [
        ...this.view.questions.map((asked) => subject(asked, asked.kind, asked.title, asked.message, asked.uri)),
        ...[...this.earlier.values()].map((diff) => subject(diff, "earlier", diff.title, diff.message)),
      ];
      this.subjects = [
        ...(part === "view" ? changes() : this.subjects.filter(({ kind }) => kind !== "session")),
        ...this.status.sessions.map((session) => subject(session, "session", session.label, session.text, session.uri)),
      ];
    }
    this.changed.fire(part);
  }
}

/** Its own actions of one name, and those of its files and their hunks. */
export function offered(subject: Subject, name: ActionName): Action[] {
  const parts = name === "approveHunk" ? subject.files.flatMap((file) => file.hunks) : subject.files;
  return [subject, ...parts].flatMap((offer) => named(offer, name));
}

function subject(
  { id, actions, files = [] }: { id: string; actions: Action[]; files?: File[] },
  kind: Subject["kind"],
  label: string,
  detail: string,
  ...uris: string[]
): Subject {
  const places = files.flatMap((file) => [...(kind === "earlier" ? [] : [file.uri]), file.beforeUri, file.afterUri]);
  return { id, kind, label, detail, places: new Set([...uris, ...places].map(key)), files, actions };
}
