// A question, drawn in its file: the lines that are there are tinted, and a box under them has the lines that aren't.

import * as vscode from "vscode";
import type { Target } from "./choosing";
import type { File, Hunk, Question } from "./protocol";
import type { Store } from "./store";
import { fenced } from "./text";
import { asRange, key } from "./uris";

type Side = "removed" | "added";
// The API has no way to put lines between a file's own, but a comment thread sits there and takes buttons.
type Box = vscode.CommentThread & Target;

export function drawInline(store: Store): vscode.Disposable[] {
  const tints = { removed: tint("removed", "deleted"), added: tint("inserted", "added") };
  const controller = vscode.comments.createCommentController("house", "House");
  let boxes = new Map<string, Box>();

  function draw(): void {
    const wanted = vscode.workspace.getConfiguration("house").get("inline", true) ? store.view.questions : [];
    const before = boxes;
    boxes = new Map();
    for (const editor of vscode.window.visibleTextEditors) {
      const ranges: Record<Side, vscode.Range[]> = { removed: [], added: [] };
      for (const [question, file] of filesIn(editor.document, wanted)) {
        const side = sideInFile(question, file);
        for (const hunk of file.hunks) {
          if (hunk[side].length) ranges[side].push(asRange(hunk.range));
          if (file.status !== "modified") continue; // the document is the whole change
          const id = `${question.id} ${hunk.number} ${key(file.uri)}`;
          const box = boxes.get(id) ?? before.get(id) ?? createBox(controller, question, file, hunk);
          box.range = asRange(hunk.range);
          box.contextValue = [...question.actions, ...hunk.actions].map(({ name }) => name).join(" ");
          boxes.set(id, box);
        }
      }
      editor.setDecorations(tints.removed, ranges.removed);
      editor.setDecorations(tints.added, ranges.added);
    }
    for (const [id, box] of before) if (!boxes.has(id)) box.dispose();
  }

  return [
    ...Object.values(tints),
    controller,
    store.onView(draw),
    vscode.window.onDidChangeVisibleTextEditors(draw),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("house.inline") && draw()),
  ];
}

function filesIn(document: vscode.TextDocument, questions: Question[]): [Question, File][] {
  return questions.flatMap((question) =>
    question.files
      .filter((file) => key(file.uri) === key(document.uri))
      .map((file): [Question, File] => [question, file]),
  );
}

/** Which of a hunk's lines `file.uri` holds. */
function sideInFile(question: Question, file: File): Side {
  const removed = question.kind === "held" ? file.status !== "added" : file.status === "deleted";
  return removed ? "removed" : "added";
}

function createBox(controller: vscode.CommentController, question: Question, file: File, hunk: Hunk): Box {
  const held = question.kind === "held";
  const lines = held ? hunk.added.map((line) => `+ ${line}`) : hunk.removed.map((line) => `- ${line}`);
  const comment: vscode.Comment = {
    author: { name: caption(held, hunk) },
    body: lines.length ? new vscode.MarkdownString(fenced("diff", lines)) : "",
    mode: vscode.CommentMode.Preview,
  };
  const box = controller.createCommentThread(vscode.Uri.parse(file.uri), asRange(hunk.range), [comment]);
  box.label = `${held ? "Held" : "Observed"}: ${question.message}`;
  box.canReply = false;
  box.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
  return Object.assign(box, { subjectId: question.id, path: file.path, hunk: hunk.number });
}

function caption(held: boolean, { added, removed, above }: Hunk): string {
  const where = above ? "above the first line" : "here";
  if (added.length && removed.length) return held ? "Would become" : "Was";
  if (added.length) return held ? `Would be added ${where}` : "These lines were added";
  if (removed.length) return held ? "These lines would be removed" : `Was removed from ${where}`;
  return "No line differs";
}

function tint(diff: string, ruler: string): vscode.TextEditorDecorationType {
  return vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor(`diffEditor.${diff}TextBackground`),
    overviewRulerColor: new vscode.ThemeColor(`editorOverviewRuler.${ruler}Foreground`),
    overviewRulerLane: vscode.OverviewRulerLane.Center,
  });
}
