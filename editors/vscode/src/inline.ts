// A question, drawn in its file: the lines that are there are tinted, and a box under them has the lines that aren't.

import * as vscode from "vscode";
import { namesOf } from "./actions";
import { Boxes, type BoxLook, marked, onEditors, type Part, tint } from "./drawing";
import { needsWords } from "./opening";
import type { File, Hunk, Question } from "./protocol";
import { isOn, onSetting } from "./registering";
import type { Store } from "./store";
import { asRange, key, plainEditors } from "./uris";

const MOST_OTHERS = 3;
/** A box's label is one line, and a narrow editor cuts what is longer. */
const MOST_LABEL_CHARACTERS = 100;

export function drawInline(store: Store): vscode.Disposable[] {
  const tints = { removed: tint("removed"), added: tint("added") };
  const boxes = new Boxes("house", "House");

  function draw(): void {
    const looks = new Map<string, BoxLook>();
    const editors = isOn("inline") ? plainEditors() : [];
    for (const editor of vscode.window.visibleTextEditors) {
      const ranges: Record<File["holds"], vscode.Range[]> = { removed: [], added: [] };
      const { uri } = editor.document;
      for (const question of editors.includes(editor) ? store.view.questions : []) {
        for (const file of question.files.filter((file) => key(file.uri) === key(uri))) {
          ranges[file.holds].push(
            ...file.hunks.filter((hunk) => hunk[file.holds].length).map((hunk) => asRange(hunk.range)),
          );
          boxesOf(question, file, uri).forEach((look, index) => looks.set(`${question.id} ${index} ${uri}`, look));
        }
      }
      editor.setDecorations(tints.removed, ranges.removed);
      editor.setDecorations(tints.added, ranges.added);
    }
    boxes.show(looks);
  }

  return [...Object.values(tints), boxes, store.on(["view"], draw), ...onEditors(draw), onSetting("inline", draw)];
}

function boxesOf(question: Question, file: File, uri: vscode.Uri): BoxLook[] {
  const hunks = file.status === "modified" ? file.hunks.filter((hunk) => hunk.added.length || hunk.removed.length) : [];
  const alone = question.files.length === 1 && hunks.length <= 1 && !question.cut;
  const box = (line: number | undefined, parts: Part[], hunk?: Hunk): BoxLook => ({
    uri,
    line,
    parts,
    label: question.message.length > MOST_LABEL_CHARACTERS ? question.title : question.message,
    buttons: `${alone ? "alone" : "among"} ${namesOf(question, file, ...(hunk ? [hunk] : []))}`,
    target: { subjectId: question.id, path: file.path, hunk: hunk?.number },
  });
  const about = aboutOf(question, file);
  // Otherwise the document is the whole change, or no line of it differs.
  if (!hunks.length) return [box(undefined, about, file.hunks[0])];
  return hunks.map((hunk, index) => {
    const lines = linesOf(question, file, hunk, index === hunks.length - 1);
    return box(hunk.above ? undefined : hunk.range.end.line, index ? [lines] : [...about, lines], hunk);
  });
}

/** What the lines don't tell. */
function aboutOf(question: Question, file: File): Part[] {
  const others = question.files.filter((other) => other !== file);
  const words = [
    question.message.length > MOST_LABEL_CHARACTERS && question.message,
    question.command && `$ ${question.command}`,
    file.warning,
    question.amended && "You edited this change in its diff. Approving applies your version, not the one shown here.",
    ...others.slice(0, MOST_OTHERS).map((other) => `Also ${other.path}: ${other.detail}`),
    others.length > MOST_OTHERS && `And ${others.length - MOST_OTHERS} more, which the diff shows.`,
    question.cut,
    file.cut,
  ].filter(Boolean);
  if (!words.length && !needsWords(file) && file.status === "modified" && file.hunks.length) return [];
  return [{ caption: `${file.path}: ${file.detail}`, body: words.join("\n") }];
}

function linesOf({ kind }: Question, file: File, hunk: Hunk, last: boolean): Part {
  const warning = [hunk.cut, last && file.cut].filter(Boolean).join(" ");
  const [removed, added] = [marked("-", hunk.removed), marked("+", hunk.added)];
  // Spaces can only be counted against others in the same margin.
  if (hunk.note) return { caption: hunk.note, warning, body: [...removed, ...added] };
  return { caption: caption(kind === "held", hunk), warning, body: file.holds === "removed" ? added : removed };
}

function caption(held: boolean, { added, removed }: Hunk): string {
  if (added.length && removed.length) return held ? "Would become" : "Was";
  if (added.length) return held ? "Would be added here" : "These lines were added";
  return held ? "These lines would be removed" : "Was removed from here";
}
