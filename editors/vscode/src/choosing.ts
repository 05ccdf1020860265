// Which subject a command means. One that isn't in front of the person is picked from a list, never assumed.

import * as vscode from "vscode";
import { hunksAt } from "./hunks";
import type { Action, ActionName } from "./protocol";
import { offered, type Store, type Subject } from "./store";
import { plain } from "./text";
import { key } from "./uris";

/** What a row of the side view or an inline box hands to a command. */
export interface Target {
  subjectId: string;
  path?: string;
  hunk?: number;
}

export function isTarget(given: unknown): given is Target {
  return typeof given === "object" && given !== null && "subjectId" in given;
}

export const ICONS: Record<Subject["kind"], string> = {
  held: "debug-pause",
  observed: "eye",
  asked: "comment-discussion",
  landed: "check",
  session: "history",
};

/** The subjects that a document shows. Of several, those under the cursor if there are any. */
export function subjectsIn(subjects: Subject[], uri = vscode.window.activeTextEditor?.document.uri): Subject[] {
  const shown = uri ? subjects.filter(({ places }) => places.has(key(uri))) : [];
  const editor = editorOf(shown);
  const under = shown.filter(({ files }) => editor && hunksAt(editor, files).length);
  return under.length ? under : shown;
}

/** A subject that offers one of these actions. `from` is a row or a box, or the document whose button was pressed. */
export async function chooseSubject(
  store: Store,
  names: ActionName[],
  from?: Target | vscode.Uri,
): Promise<Subject | undefined> {
  const offers = (subject: Subject) => names.flatMap((name) => offered(subject, name));
  const able = store.subjects.filter((subject) => offers(subject).length);
  if (isTarget(from)) return able.find(({ id }) => id === from.subjectId) ?? say("That isn't offered any more.");
  if (!able[0]) return say("Nothing offers that now.");
  const here = subjectsIn(able, from);
  if (here.length === 1) return here[0];
  if (able.length === 1 && names.every((name) => name.startsWith("show"))) return able[0];
  const items = (here.length ? here : able).map((subject) => ({
    label: plain(subject.label),
    iconPath: new vscode.ThemeIcon(ICONS[subject.kind]),
    description: subject.id,
    detail: plain(subject.detail),
    subject,
  }));
  const title = `House: ${[...new Set(items.map(({ subject }) => offers(subject)[0]?.title))].join(" or ")}`;
  return (await vscode.window.showQuickPick(items, { title, placeHolder: "Which one?", matchOnDescription: true }))
    ?.subject;
}

export async function chooseAction(subject: Subject, name: ActionName, target?: Target): Promise<Action | undefined> {
  if (name === "approveHunk") return chooseHunks(subject, target);
  const actions = offered(subject, name);
  const [first] = actions;
  if (first && name === "showDiff") {
    const document = vscode.window.activeTextEditor?.document.uri;
    const path = target?.path ?? subject.files.find((file) => document && key(file.uri) === key(document))?.path;
    return path ? withArguments(first, { path }) : first;
  }
  if (actions.length < 2) return first;
  const items = actions.map((action) => ({ label: plain(String(action.arguments[0].capability)), action }));
  return (await vscode.window.showQuickPick(items, { title: `House: ${first?.title}` }))?.action;
}

async function chooseHunks(subject: Subject, target?: Target): Promise<Action | undefined> {
  const items = subject.files.flatMap((file) =>
    file.hunks
      .filter((hunk) => hunk.actions.length)
      .map((hunk) => ({
        label: plain(`${file.path}:${hunk.range.start.line + 1}`),
        description: `+${hunk.added.length} −${hunk.removed.length}`,
        detail: plain([...hunk.added, ...hunk.removed].find((line) => line.trim()) ?? ""),
        hunk,
      })),
  );
  const editor = target ? undefined : editorOf([subject]);
  const under = editor ? hunksAt(editor, subject.files) : [];
  const meant = items.filter(({ hunk }) => hunk.number === target?.hunk || under.includes(hunk));
  const options = {
    title: "House: Approve hunks",
    placeHolder: "Only the hunks that you tick land",
    canPickMany: true,
  } as const;
  const picked = meant.length ? meant : await vscode.window.showQuickPick(items, options);
  const action = picked?.[0]?.hunk.actions[0];
  return action && withArguments(action, { hunks: picked.map(({ hunk }) => hunk.number) });
}

/** The active editor, if it shows one of these. */
function editorOf(subjects: Subject[]): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && subjects.some(({ places }) => places.has(key(editor.document.uri))) ? editor : undefined;
}

function withArguments(action: Action, more: object): Action {
  return { ...action, arguments: [{ ...action.arguments[0], ...more }] };
}

export function say(message: string): undefined {
  void vscode.window.showInformationMessage(`house: ${message}`);
}
