// Which question or session a command means, and which of its actions.

import * as vscode from "vscode";
import { joined, named, type Origin, withArguments } from "./actions";
import { hunksAt, linesIn } from "./hunks";
import { flash, say } from "./messages";
import type { Action, ActionName, Hunk } from "./protocol";
import { command, runOwn } from "./registering";
import { isInView, isOnScreen, isQuestionAtCursor, showsWhole } from "./screen";
import type { Sight } from "./sight";
import { offered, type Store, type Subject } from "./store";
import { plain } from "./text";
import { isTabOf } from "./titles";
import { activeTab, activeUri, key } from "./uris";
import type { Visits } from "./visits";

/** What a row of the side view or an inline box hands to a command. */
export interface Target {
  subjectId: string;
  path?: string;
  hunk?: number;
  origin?: Origin;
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

/** The questions that a key would answer: those under the cursor and in view, or the one whose own tab is in front. */
export function questionsAtCursor(store: Store): Subject[] {
  const editor = vscode.window.activeTextEditor;
  return store.subjects.filter((subject) => {
    const question = store.question(subject.id);
    return question && (showsWhole(activeTab(), subject) || (editor && isQuestionAtCursor(editor, question)));
  });
}

/** A subject that offers one of these actions. `from` is a row or a box, or the document whose button was pressed. */
export async function chooseSubject(
  store: Store,
  visits: Visits,
  sight: Sight,
  names: ActionName[],
  from?: Target | vscode.Uri,
): Promise<Subject | undefined> {
  const able = store.subjects.filter((subject) => names.some((name) => offered(subject, name).length));
  if (isTarget(from)) return able.find(({ id }) => id === from.subjectId) ?? flash("That isn't offered any more.");
  if (!able[0]) return say("Nothing offers that now.");

  const isAnswer = names.some((name) => /^(approve|deny|keep|revert)/.test(name));
  const inDocument = subjectsIn(able, from);
  const here = isAnswer ? answerable(store, able, inDocument, !!from) : inDocument;
  if (isAnswer && !here.length) {
    const subjectId = (inDocument[0] ?? able[0]).id;
    await sight.moving(() => runOwn("reveal", { subjectId }));
    return flash("Nothing was done, because no question was under the cursor. Here is one. Read it, then answer.");
  }
  const meant = here.length === 1 ? here[0] : here.find(({ id }) => id === visits.at);
  if (meant) return meant;
  const candidates = here.length ? here : able;
  const onlyShows = names.every((name) => name.startsWith("show"));
  return candidates.length === 1 && onlyShows ? candidates[0] : pickSubject(candidates, names);
}

/** A button of the title bar has no cursor, so failing that it means any question in view. A session has no lines. */
function answerable(store: Store, able: Subject[], inDocument: Subject[], byButton: boolean): Subject[] {
  const atCursor = questionsAtCursor(store).filter((subject) => (byButton ? inDocument : able).includes(subject));
  if (atCursor.length) return atCursor;
  return inDocument.filter(({ id }) => {
    const question = store.question(id);
    return !question || (byButton && isOnScreen(question));
  });
}

async function pickSubject(candidates: Subject[], names: ActionName[]): Promise<Subject | undefined> {
  const items = candidates.map((subject) => ({
    label: plain(subject.label),
    iconPath: new vscode.ThemeIcon(ICONS[subject.kind]),
    description: subject.id,
    detail: plain(subject.detail),
    subject,
  }));
  const titles = candidates.map((subject) => names.flatMap((name) => offered(subject, name))[0]?.title);
  const title = `House: ${[...new Set(titles)].join(" or ")}`;
  const options = { title, placeHolder: "Which one?", matchOnDescription: true };
  return (await vscode.window.showQuickPick(items, options))?.subject;
}

export async function chooseAction(subject: Subject, name: ActionName, target?: Target): Promise<Action | undefined> {
  if (name === "approveHunk") return chooseHunks(subject, target);
  const document = activeUri();
  const file = subject.files.find(({ path, uri, beforeUri, afterUri }) =>
    target ? path === target.path : document && [uri, beforeUri, afterUri].map(key).includes(key(document)),
  );
  if (name === "keepFile" || name === "revertFile") {
    const items = subject.files.map((file) => ({ label: plain(file.path), description: plain(file.detail), file }));
    return named(file ?? (await vscode.window.showQuickPick(items, { title: "House: Which file?" }))?.file, name)[0];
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
  const meant = items.filter(
    ({ hunk }) => hunk.number === target?.hunk || (editor && selectedInView(editor, subject).includes(hunk)),
  );
  const options = {
    title: "House: Approve hunks",
    placeHolder: "Only the hunks that you tick are applied",
    canPickMany: true,
  } as const;
  const picked = meant.length ? meant : await vscode.window.showQuickPick(items, options);
  return joined(picked?.flatMap(({ hunk }) => named(hunk, "approveHunk")) ?? []);
}

/** None, if the selection has a hunk that is out of view. */
function selectedInView(editor: vscode.TextEditor, { files }: Subject): Hunk[] {
  const document = key(editor.document.uri);
  const areInView = files.every((file) =>
    hunksAt(editor, [file]).every((hunk) => isInView(editor, linesIn(document, file, hunk)!)),
  );
  return areInView ? hunksAt(editor, files) : [];
}

/** The active editor, if it shows one of these. */
function editorOf(subjects: Subject[]): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && subjects.some(({ places }) => places.has(key(editor.document.uri))) ? editor : undefined;
}
