// Which subject a command means. One that the person didn't go to is picked from a list, never assumed.

import * as vscode from "vscode";
import { joined, named, withArguments } from "./actions";
import { hunksAt } from "./hunks";
import type { Action, ActionName } from "./protocol";
import { command } from "./registering";
import { offered, type Store, type Subject } from "./store";
import { plain } from "./text";
import { isTabOf } from "./titles";
import { activeTab, activeUri, goTo, key } from "./uris";
import type { Visits } from "./visits";

/** What a row of the side view or an inline box hands to a command. */
export interface Target {
  subjectId: string;
  path?: string;
  hunk?: number;
}

export function isTarget(given: unknown): given is Target {
  return typeof given === "object" && given !== null && "subjectId" in given;
}

/**
 * For a command that rows offer. While a tree is redrawn VS Code forgets its rows, and hands over an empty argument.
 * Taken for no argument, that would act on the file in front, which isn't the one that was clicked.
 */
export function rowCommand(name: string, run: (from?: unknown) => unknown): vscode.Disposable {
  return command(name, (...given: unknown[]) =>
    given.length && !given[0] ? flash("The list changed just then. Please click again.") : run(given[0]),
  );
}

export const ICONS: Record<Subject["kind"], string> = {
  held: "debug-pause",
  observed: "terminal",
  asked: "comment-discussion",
  earlier: "check",
  session: "history",
};

/** The subjects that the tab in front shows, or a given document. Of several, those under the cursor if there are any. */
export function subjectsIn(subjects: Subject[], from?: vscode.Uri): Subject[] {
  const uri = from ?? activeUri();
  const inDocument = subjects.filter(({ places }) => uri && places.has(key(uri)));
  const shown = inDocument.length ? inDocument : subjects.filter((subject) => isTabOf(activeTab(), subject));
  const editor = editorOf(shown);
  const under = shown.filter(({ files }) => editor && hunksAt(editor, files).length);
  return under.length ? under : shown;
}

/** A subject that offers one of these actions. `from` is a row or a box, or the document whose button was pressed. */
export async function chooseSubject(
  store: Store,
  visits: Visits,
  names: ActionName[],
  from?: Target | vscode.Uri,
): Promise<Subject | undefined> {
  const offers = (subject: Subject) => names.flatMap((name) => offered(subject, name));
  const able = store.subjects.filter((subject) => offers(subject).length);
  const here = isTarget(from) ? able.filter(({ id }) => id === from.subjectId) : subjectsIn(able, from);
  if (isTarget(from) && !here[0]) return flash("That isn't offered any more.");
  if (!able[0]) return say("Nothing offers that now.");
  const candidates = here.length ? here : able;
  // These change nothing by themselves: they show something, or ask for words first.
  const harmless = names.every((name) => /^(show|answer$|denyWithReason$)/.test(name));
  const meant = here.length === 1 ? here[0] : here.find(({ id }) => id === visits.at);
  if (meant && (harmless || (isTarget(from) ? !visits.hasJustSlid(meant.id) : visits.hasBefore(meant.id))))
    return meant;
  if (candidates.length === 1 && names.every((name) => name.startsWith("show"))) return candidates[0];

  const items = candidates.map((subject) => ({
    label: plain(subject.label),
    iconPath: new vscode.ThemeIcon(ICONS[subject.kind]),
    description: subject.id,
    detail: plain(subject.detail),
    subject,
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title: `House: ${[...new Set(candidates.map((subject) => offers(subject)[0]?.title))].join(" or ")}`,
    placeHolder: items.length > 1 ? "Which one?" : "You didn't go to this question. Press Enter if you mean it.",
    matchOnDescription: true,
    onDidSelectItem: (item) => {
      const question = store.question((item as (typeof items)[number]).subject.id);
      return question && goTo(question.uri, question.range.start.line, true);
    },
  });
  return picked?.subject;
}

export async function chooseAction(subject: Subject, name: ActionName, target?: Target): Promise<Action | undefined> {
  if (name === "approveHunk") return chooseHunks(subject, target);
  const document = activeUri();
  const file = subject.files.find(({ path, uri, beforeUri, afterUri }) =>
    target ? path === target.path : document && [uri, beforeUri, afterUri].map(key).includes(key(document)),
  );
  if (name === "keepFile" || name === "revertFile") {
    const items = subject.files.map((one) => ({ label: plain(one.path), description: plain(one.detail), one }));
    return named(file ?? (await vscode.window.showQuickPick(items, { title: "House: Which file?" }))?.one, name)[0];
  }
  const actions = named(subject, name);
  const [first] = actions;
  if (first && name === "showDiff" && file) return withArguments(first, { path: file.path });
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
        description: plain(hunk.cut || `+${hunk.added.length} −${hunk.removed.length}`),
        detail: plain([...hunk.added, ...hunk.removed].find((line) => line.trim()) ?? ""),
        hunk,
      })),
  );
  const editor = target ? undefined : editorOf([subject]);
  const under = editor ? hunksAt(editor, subject.files) : [];
  const meant = items.filter(({ hunk }) => hunk.number === target?.hunk || under.includes(hunk));
  const options = {
    title: "House: Approve hunks",
    placeHolder: "Only the hunks that you tick are applied",
    canPickMany: true,
  } as const;
  const picked = meant.length ? meant : await vscode.window.showQuickPick(items, options);
  return joined(picked?.flatMap(({ hunk }) => named(hunk, "approveHunk")) ?? []);
}

/** The active editor, if it shows one of these. */
function editorOf(subjects: Subject[]): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && subjects.some(({ places }) => places.has(key(editor.document.uri))) ? editor : undefined;
}

export function say(message: string): undefined {
  void vscode.window.showInformationMessage(`house: ${message}`);
}

const FLASH_MS = 6000;
let flashed: vscode.Disposable | undefined;

/** A line in the status bar, in place of the one before. */
export function flash(message: string): undefined {
  flashed?.dispose();
  flashed = vscode.window.setStatusBarMessage(plain(message), FLASH_MS);
}
