// The parts of the plugin protocol that this extension reads. docs/lsp.md describes them.

import type { Range } from "vscode-languageclient";

export const SCHEME = "house";

export const ACTION_NAMES = [
  "approve",
  "approveOnce",
  "approveFolder",
  "approveHunk",
  "deny",
  "denyWithReason",
  "keep",
  "revert",
  "answer",
  "undo",
  "continue",
  "stop",
  "dismiss",
  "showDiff",
  "showLog",
  "showOutput",
] as const;

export type ActionName = (typeof ACTION_NAMES)[number];

export interface Action {
  name: ActionName;
  title: string;
  command: string;
  arguments: [Record<string, unknown>];
}

export interface Status {
  questions: number;
  text: string;
  attention: boolean;
  sessions: Session[];
}

export interface Session {
  id: string;
  root: string;
  agent: string;
  title: string;
  state: "running" | "waiting" | "paused" | "done" | "interrupted" | "failed" | "crashed";
  text: string;
  live: boolean;
  attention: boolean;
  uri: string;
  legList: { number: number; reason: string | null; text: string }[];
  actions: Action[];
}

export interface View {
  questions: Question[];
  landings: Landing[];
}

export interface Question {
  id: string;
  root: string;
  kind: "held" | "observed" | "asked";
  message: string;
  uri: string;
  range: Range;
  files: File[];
  moreFiles: number;
  actions: Action[];
}

export interface Landing {
  id: string;
  root: string;
  message: string;
  files: File[];
  actions: Action[];
}

export interface File {
  path: string;
  status: "added" | "modified" | "deleted";
  note: string;
  fileUri: string;
  uri: string;
  beforeUri: string;
  afterUri: string;
  hunks: Hunk[];
}

export interface Hunk {
  number: number;
  range: Range;
  above: boolean;
  oldStart: number;
  newStart: number;
  removed: string[];
  added: string[];
  actions: Action[];
}

export interface Notice {
  kind: "continued" | "question" | "ended" | "done";
  message: string;
  actions: Action[];
}

export interface Diff {
  id: string;
  files: File[];
}

/** What a `house.*` command returns. */
export interface Result {
  ok: boolean;
  message: string;
  outcome?: string;
  trial?: string | null;
}

export interface Notifications {
  "house/status": Status;
  "house/view": View;
  "house/notice": Notice;
  "house/showDiff": Diff;
  "house/documentChanged": { uri: string };
}
