// The person's comments to the agent: the + in the margin of a file under review, and a thread for each one sent.

import * as vscode from "vscode";
import { named } from "./actions";
import { flash } from "./choosing";
import type { Comment } from "./protocol";
import { command } from "./registering";
import { isOffer } from "./reviewCommands";
import type { Server } from "./server";
import type { Store } from "./store";
import { atLine, key } from "./uris";

export function registerComments(server: Server, store: Store): vscode.Disposable[] {
  const controller = vscode.comments.createCommentController("house-comments", "House: comment to the agent");
  controller.options = { prompt: "Tell the agent…", placeHolder: "What should the agent know about this line?" };
  let threads = new Map<string, vscode.CommentThread>();
  let commentable = "";

  const send = (uri: vscode.Uri, line: number | undefined, text?: string) =>
    server.actions.run({ command: "house.comment", arguments: [{ uri: key(uri), line, text }] });

  async function comment(from?: unknown): Promise<unknown> {
    const editor = vscode.window.activeTextEditor;
    if (isOffer(from)) return server.actions.run(named(from, "comment")[0]);
    return editor ? send(editor.document.uri, editor.selection.active.line) : flash("Put the cursor on a line first.");
  }

  /** VS Code empties the form at once, so words that weren't taken stay in the thread. */
  async function submit({ thread, text }: vscode.CommentReply): Promise<void> {
    const result = await send(thread.uri, thread.range?.start.line, text).catch(() => undefined);
    if (result?.ok) return thread.dispose();
    thread.comments = [...thread.comments, shown(text, "Not sent")];
  }

  function draw(): void {
    const before = threads;
    threads = new Map(store.review.comments.map((one) => [one.id, before.get(one.id) ?? create(one)]));
    for (const { id, text, state } of store.review.comments) {
      const thread = threads.get(id);
      if (thread && thread.label !== state) Object.assign(thread, { label: state, comments: [shown(text)] });
    }
    for (const [id, thread] of before) if (!threads.has(id)) thread.dispose();
  }

  function create({ uri, line, delivered }: Comment): vscode.CommentThread {
    const thread = controller.createCommentThread(vscode.Uri.parse(uri), atLine(line ?? 0), []);
    const { Collapsed, Expanded } = vscode.CommentThreadCollapsibleState;
    return Object.assign(thread, { canReply: false, collapsibleState: delivered ? Collapsed : Expanded });
  }

  /** VS Code asks for the ranges again only when the provider is replaced. */
  function offer(): void {
    const now = [...store.unreviewed.keys()].sort().join();
    if (now === commentable) return;
    commentable = now;
    controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) =>
        store.unreviewed.has(key(uri)) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [],
    };
  }

  return [
    controller,
    command("comment", comment),
    command("sendComment", submit),
    store.on(["review"], draw),
    store.on(["review"], offer),
  ];
}

function shown(body: string, label?: string): vscode.Comment {
  return { author: { name: "You" }, body, label, mode: vscode.CommentMode.Preview };
}
