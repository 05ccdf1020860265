// Which questions, hunks and files the editors have in view, and which are under the cursor.

import * as vscode from "vscode";
import { named } from "./actions";
import { onEditors } from "./drawing";
import { hunksAt, linesIn, spanOf } from "./hunks";
import type { File, Question, ReviewFile, ReviewHunk } from "./protocol";
import { EVERYTHING, type Shown, type Sight, targetsOf } from "./sight";
import type { Store } from "./store";
import { isTabOf, titleOfFile } from "./titles";
import { activeTab, activeUri, atLine, key, tabUri } from "./uris";

export function watchScreen(store: Store, sight: Sight): vscode.Disposable[] {
  function look(): void {
    const shown: Shown = new Map();
    const add = (target: string, surroundings: string) => shown.set(target, (shown.get(target) ?? "") + surroundings);
    for (const editor of vscode.window.visibleTextEditors) {
      const surroundings = surroundingsIn(editor.document, store);
      for (const target of targetsIn(editor, store)) add(target, surroundings);
    }
    // A diff of pictures has no text editor, and one of many files only has them for the files in view.
    for (const { activeTab: tab } of vscode.window.tabGroups.all) {
      for (const subject of store.subjects) if (showsWhole(tab, subject)) shown.set(subject.id, "its own tab");
      const picture = pictureIn(tab, store);
      if (picture) for (const target of targetsOfFile(picture)) shown.set(target, picture.detail);
    }
    shown.set(EVERYTHING, store.review.text);
    sight.show("editor", "editors", shown);
  }

  return [
    sight.onJudging(look),
    store.on(["view", "review", "hunks"], look),
    ...onEditors(look),
    vscode.window.onDidChangeTextEditorVisibleRanges(look),
  ];
}

/** The person's own typing changes none of this. */
function surroundingsIn(document: vscode.TextDocument, store: Store): string {
  const shown = key(document.uri);
  const questions = store.subjects.filter(({ id, places }) => places.has(shown) && store.question(id));
  const ids = [...questions, ...(store.hunksIn(shown)?.hunks ?? [])].map(({ id }) => id);
  const reloads = document.uri.scheme === "file" && !document.isDirty ? document.version : "";
  return `${shown} ${reloads} ${ids}`;
}

function targetsIn(editor: vscode.TextEditor, store: Store): string[] {
  const { uri } = editor.document;
  const file = store.unreviewed.get(key(uri));
  return [
    ...store.view.questions.filter((question) => isQuestionInView(editor, question)).map(({ id }) => id),
    ...(store.hunksIn(uri)?.hunks ?? []).filter((hunk) => isHunkInView(editor, hunk)).map(({ id }) => id),
    ...(file ? targetsOfFile(file) : []),
  ];
}

function targetsOfFile(file: ReviewFile): string[] {
  return named(file, "keepFile").flatMap(targetsOf);
}

export function isInView(editor: vscode.TextEditor, lines: vscode.Range): boolean {
  return editor.visibleRanges.some(({ start, end }) => start.line <= lines.end.line && lines.start.line <= end.line);
}

export function isHunkInView(editor: vscode.TextEditor, hunk: ReviewHunk): boolean {
  const { first, last } = spanOf(hunk);
  return isInView(editor, new vscode.Range(first, 0, last, 0));
}

export function isQuestionInView(editor: vscode.TextEditor, question: Question): boolean {
  const document = key(editor.document.uri);
  if (!question.files.length) return key(question.uri) === document;
  return question.files.some((file) => {
    if (isSideOf(file, document) && (question.amended || file.cut || !file.hunks.length)) return true;
    // The file lacks the change, which is drawn elsewhere. Only its lenses are here.
    if (file.warning && key(file.fileUri) === document) return true;
    // Only the box above the first line says that a file is deleted or moved.
    if (key(file.uri) === document && isToldAtTop(file)) return isInView(editor, atLine(0));
    return file.hunks.flatMap((hunk) => linesIn(document, file, hunk) ?? []).some((lines) => isInView(editor, lines));
  });
}

/** A document that shows nothing but the question has it under the cursor anywhere. */
export function isQuestionAtCursor(editor: vscode.TextEditor, question: Question): boolean {
  const document = key(editor.document.uri);
  const isAllOfIt = (file: File) => isSideOf(file, document) || (key(file.uri) === document && isToldAtTop(file));
  if (!question.files.length || question.files.some(isAllOfIt)) return isQuestionInView(editor, question);
  return question.files.some((file) =>
    hunksAt(editor, [file]).some((hunk) => isInView(editor, linesIn(document, file, hunk)!)),
  );
}

export function isOnScreen(question: Question): boolean {
  return vscode.window.visibleTextEditors.some((editor) => isQuestionInView(editor, question));
}

/** Whether a tab is a subject's diff of many files, or its pictures. */
export function showsWhole(tab: vscode.Tab | undefined, subject: Store["subjects"][number]): boolean {
  const uri = tab?.input instanceof vscode.TabInputCustom ? tabUri(tab) : undefined;
  return isTabOf(tab, subject) || (!!uri && subject.places.has(key(uri)));
}

/** The file under review that the tab in front shows, as text or as a picture. */
export function fileInFront(store: Store): ReviewFile | undefined {
  const uri = activeUri();
  return pictureIn(activeTab(), store) ?? (uri && store.unreviewed.get(key(uri)));
}

function pictureIn(tab: vscode.Tab | undefined, store: Store): ReviewFile | undefined {
  const uri = tab && tabUri(tab);
  return [...store.unreviewed.values()].find(
    (file) => file.binary?.picture && (tab?.label === titleOfFile(file) || (uri && key(uri) === key(file.fileUri))),
  );
}

function isSideOf(file: File, document: string): boolean {
  return key(file.beforeUri) === document || key(file.afterUri) === document;
}

function isToldAtTop(file: File): boolean {
  return file.status === "deleted" || !file.hunks.length;
}
