// What a question and the review are both drawn with: tinted lines, and boxes between the lines.

import * as vscode from "vscode";
import { fenced } from "./text";

export interface BoxLook {
  uri: vscode.Uri;
  /** It is drawn under this line, or with none above the first. */
  line: number | undefined;
  label: string;
  parts: Part[];
  /** With a grey border, since nothing waits. */
  quiet?: boolean;
  /** The names of its buttons. */
  buttons?: string;
  /** What its buttons hand to their commands. */
  target?: object;
}

/** Words, or the lines of a diff. `warning` stands beside the caption, where no scrolling hides it. */
export type Part = { caption: string; warning?: string; body: string | string[] };

/** The API has no way to put lines between a file's own, but a comment thread sits there and takes buttons. */
export class Boxes {
  private readonly controller: vscode.CommentController;
  private drawn = new Map<string, { thread: vscode.CommentThread; look: BoxLook }>();

  constructor(id: string, label: string) {
    this.controller = vscode.comments.createCommentController(id, label);
  }

  /** Leaves alone what is as it was, so that a box that the person folded stays so. */
  show(looks: Map<string, BoxLook>): void {
    const before = this.drawn;
    this.drawn = new Map();
    for (const [id, look] of looks) {
      const old = before.get(id);
      // No range means above the first line, which the declarations only admit from VS Code 1.97 on.
      const range = (
        look.line === undefined ? undefined : new vscode.Range(look.line, 0, look.line, 0)
      ) as vscode.Range;
      const thread = old?.thread ?? this.create(look, range);
      if (old && old.look.line !== look.line) thread.range = range;
      if (old?.look.label !== look.label) thread.label = look.label;
      if (old?.look.buttons !== look.buttons) thread.contextValue = look.buttons;
      if (JSON.stringify(old?.look.parts) !== JSON.stringify(look.parts)) thread.comments = look.parts.map(asComment);
      this.drawn.set(id, { thread: Object.assign(thread, look.target), look });
    }
    for (const [id, { thread }] of before) if (!this.drawn.has(id)) thread.dispose();
  }

  dispose(): void {
    this.controller.dispose();
  }

  private create({ uri, quiet }: BoxLook, range: vscode.Range): vscode.CommentThread {
    const thread = this.controller.createCommentThread(uri, range, []);
    thread.canReply = false;
    if (quiet) thread.state = vscode.CommentThreadState.Resolved;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    return thread;
  }
}

function asComment({ caption, warning, body }: Part): vscode.Comment {
  return {
    author: { name: caption },
    label: warning || undefined,
    body: typeof body === "string" ? body : body.length ? new vscode.MarkdownString(fenced("diff", body)) : "",
    mode: vscode.CommentMode.Preview,
  };
}

export function marked(sign: "+" | "-", lines: string[]): string[] {
  return lines.map((line) => `${sign} ${line}`);
}

export function tint(lines: "removed" | "added"): vscode.TextEditorDecorationType {
  const [diff, ruler] = lines === "added" ? ["inserted", "added"] : ["removed", "deleted"];
  return vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor(`diffEditor.${diff}LineBackground`),
    overviewRulerColor: new vscode.ThemeColor(`editorOverviewRuler.${ruler}Foreground`),
    overviewRulerLane: vscode.OverviewRulerLane.Center,
  });
}

/**
 * Tabs and editors are announced one after the other, in either order. And the server may tell of a change on disk
 * before the editor has read it, which then drags what was drawn for the new text to another line.
 */
export function onEditors(listener: () => unknown): vscode.Disposable[] {
  return [
    vscode.window.onDidChangeVisibleTextEditors(listener),
    vscode.window.tabGroups.onDidChangeTabs(listener),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.uri.scheme === "file" && !document.isDirty) listener();
    }),
  ];
}
