// The parts of the plugin protocol that this extension reads. docs/lsp.md describes them, and
// tests/server/test_protocol_types.py checks them against the server's own types.

import type { Range } from "vscode-languageclient";

export const VERSION = 2;
export const SCHEME = "house";

/** What a question or a session offers. Each is a command of the same name. */
export const ACTION_NAMES = [
  "approve",
  "approveOnce",
  "approveFile",
  "approveFolder",
  "approvePrompt",
  "approveHunk",
  "deny",
  "denyWithReason",
  "keep",
  "revert",
  "keepFile",
  "revertFile",
  "answer",
  "undo",
  "continue",
  "stop",
  "dismiss",
  "showDiff",
  "showLog",
  "showOutput",
] as const;

export type ActionName =
  | (typeof ACTION_NAMES)[number]
  | `${"keep" | "undo"}${"Hunk" | "File" | "Prompt" | "All"}`
  | "amend"
  | "comment"
  | "commitPrompt"
  | "commitSession"
  | "editComment"
  | "goBack"
  | "goBackInOthers"
  | "withdrawComment"
  | "mode"
  | "next"
  | "redo"
  | "retry"
  | "revoke"
  | "revokeAll"
  | "showPrompt"
  | "showReview"
  | "undoTogether"
  | "undoOthers";

export interface Call {
  command: string;
  arguments: [Record<string, unknown>];
  title?: string;
  confirm?: string;
}

export interface Action extends Call {
  name: ActionName;
  title: string;
}

export interface Offer {
  actions: Action[];
}

export type Tone = "plain" | "busy" | "good" | "warning" | "error";

export interface Status {
  questions: number;
  unreviewed: number;
  text: string;
  tone: Tone;
  tooltip: string[];
  attention: boolean;
  problem: { message: string; uri: string; range: Range } | null;
  houses: House[];
  sessions: Session[];
}

export interface House {
  root: string;
  name: string;
  mode: string | null;
  paused: boolean;
  modes: { mode: string; detail: string; current: boolean; action: Action }[];
}

export interface Session extends Offer {
  id: string;
  root: string;
  agentName: string;
  label: string;
  state: "running" | "waiting" | "paused" | "done" | "interrupted" | "failed" | "crashed";
  text: string;
  tone: Tone;
  live: boolean;
  attention: boolean;
  uri: string;
  allLegs: { key: string; text: string; tone: Tone }[];
}

export interface View {
  questions: Question[];
}

export interface Question extends Offer {
  id: string;
  root: string;
  kind: "held" | "observed" | "asked";
  title: string;
  message: string;
  command: string | null;
  grave: boolean;
  amended: boolean;
  uri: string;
  range: Range;
  files: File[];
  cut: string;
}

export interface AnyFile extends Offer {
  path: string;
  status: "added" | "modified" | "deleted" | "moved";
  detail: string;
  /** What its lines can't show. */
  note: string;
  flags: { words: string }[];
  binary: { before: number | null; after: number | null; picture: boolean } | null;
  fileUri: string;
  uri: string;
}

export interface File extends AnyFile {
  grave: boolean;
  warning: string;
  editable: boolean;
  holds: "removed" | "added";
  beforeUri: string;
  afterUri: string;
  hunks: Hunk[];
  cut: string;
}

export interface Hunk extends Offer {
  number: number;
  range: Range;
  above: boolean;
  oldStart: number;
  newStart: number;
  removed: string[];
  added: string[];
  note: string;
  cut: string;
}

export interface Review extends Offer {
  files: number;
  text: string;
  prompts: Prompt[];
  cut: string;
  comments: Comment[];
}

export interface Prompt extends Offer {
  id: string;
  root: string;
  title: string;
  detail: string;
  files: ReviewFile[];
}

export interface ReviewFile extends AnyFile {
  baseUri: string;
  line: number;
  /** The open questions that some of its changes are in. */
  questions: string[];
}

export interface FileHunks extends Offer {
  uri: string;
  status: AnyFile["status"];
  detail: string;
  flags: AnyFile["flags"];
  baseUri: string;
  hunks: ReviewHunk[];
  cut: string;
}

/** The added lines are [line, line + count), and the removed ones belong above them. */
export interface Place {
  line: number;
  count: number;
}

export interface ReviewHunk extends Place, Offer {
  id: string;
  kind: "add" | "change" | "delete" | "file";
  removed: string[];
  added: string[];
  note: string;
  cut: string;
  label: string;
  remark: string;
  /** `own` are the person's lines, counted from the hunk's first. `replaced` are the agent's, which those replaced. */
  edited: { own: number[]; replaced: string[] } | null;
}

export interface Comment extends Offer {
  id: string;
  uri: string;
  path: string;
  line: number | null;
  text: string;
  delivered: boolean;
  state: string;
}

/** A change that can be undone, or a yes that can be revoked. */
export interface Entry extends Offer {
  label: string;
  detail: string;
}

export interface PastPrompt extends Offer {
  title: string;
  detail: string;
}

/** An agent's line. */
export interface Blame extends Offer {
  text: string;
}

export interface Notice extends Offer {
  kind: "continued" | "question" | "ended" | "judged" | "conflict" | "done";
  id: string | null;
  tone: Tone;
  message: string;
}

export interface Diff extends Offer {
  id: string;
  title: string;
  message: string;
  command: string | null;
  cut: string;
  files: File[];
}

export interface ReviewDiff extends Offer {
  title: string;
  /** The prompt whose changes these are, if it isn't the whole review. */
  prompt: string | null;
  files: ReviewFile[];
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
  "house/review": Review;
  "house/hunks": FileHunks;
  "house/hunksMoved": { uri: string; places: Place[] };
  "house/notice": Notice;
  "house/showDiff": Diff;
  "house/showReview": ReviewDiff;
  "house/documentChanged": { uri: string };
}

/** To the server: the parameters, then the reply. */
export interface Requests {
  "workspace/executeCommand": [Call, Result];
  "house/view": [object, View];
  "house/document": [{ uri: string }, { text: string }];
  "house/bytes": [{ uri: string }, { base64: string }];
  "house/hunks": [{ uris: string[] }, { files: FileHunks[] }];
  "house/next": [
    { uri?: string; line?: number; backwards?: boolean },
    { uri: string; line: number; text: string } | null,
  ];
  "house/history": [{ skip: number }, { changes: Entry[]; more: number }];
  "house/prompts": [{ skip: number }, { prompts: PastPrompt[]; more: boolean }];
  "house/blame": [{ uri: string; line: number }, Blame | null];
  "house/grants": [object, { grants: Entry[] } & Offer];
}

/** From the server: the same. */
export interface Asks {
  "house/input": [{ title: string; prompt: string; action: Call; key: string }, string | null];
  "house/confirm": [{ message: string; button: string }, boolean];
  "house/save": [{ uris: string[]; overwrite: string[]; message: string }, boolean];
}
