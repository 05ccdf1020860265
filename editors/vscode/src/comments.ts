// The person's comments to the agent: the + in the margin of a file under review, and a thread for each one sent.

import * as vscode from "vscode";
import { named, withArguments } from "./actions";
import { rowCommand } from "./choosing";
import { flash } from "./messages";
import type { Comment } from "./protocol";
import { command } from "./registering";
import { isOffer } from "./reviewCommands";
import type { Server } from "./server";
import type { Store } from "./store";
import { plain } from "./text";
import { atLine, key } from "./uris";

export function registerComments(server: Server, store: Store): vscode.Disposable[] {
  const controller = vscode.comments.createCommentController("house-comments", "House: comment to the agent");
  controller.options = { prompt: "Tell the agent…", placeHolder: "What should the agent know about this line?" };
  let threads = new Map<string, { thread: vscode.CommentThread; comment: Comment }>();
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

  async function edit(from?: unknown): Promise<unknown> {
    const comment = await chooseUnsent(from);
    const options = { title: "House: Edit the comment", value: comment?.text, ignoreFocusOut: true };
    const text = comment && (await vscode.window.showInputBox(options));
    const [action] = named(comment, "editComment");
    return action && text && server.actions.run(withArguments(action, { text }));
  }

  /** `from` is a comment's row or its thread. */
  async function chooseUnsent(from: unknown): Promise<Comment | undefined> {
    const unsent = store.review.comments.filter(({ delivered }) => !delivered);
    const meant = unsent.find(
      ({ id }) => threads.get(id)?.thread === from || (isOffer(from) && "id" in from && from.id === id),
    );
    if (from || !unsent.length) return meant ?? flash("There is no such comment that is still to be sent.");
    const items = unsent.map((comment) => ({ label: plain(comment.text), description: plain(comment.path), comment }));
    return (await vscode.window.showQuickPick(items, { title: "House: Which comment?" }))?.comment;
  }

  /** VS Code moves a thread with the typing, so it is only put somewhere else when the server has found its line there. */
  function draw(): void {
    const before = threads;
    threads = new Map();
    for (const comment of store.review.comments) {
      const { id, line, text, state, delivered } = comment;
      const old = before.get(id);
      const thread = old?.thread ?? create(comment);
      if (old && old.comment.line !== line) thread.range = atLine(line ?? 0);
      if (old?.comment.text !== text || old.comment.state !== state) {
        Object.assign(thread, { label: state, comments: [shown(text)], contextValue: delivered ? "" : "unsent" });
      }
      threads.set(id, { thread, comment });
    }
    for (const [id, { thread }] of before) if (!threads.has(id)) thread.dispose();
  }

  /** When a file is read again, VS Code drags its threads along with whichever lines it takes to have changed. */
  function putBack({ document }: vscode.TextDocumentChangeEvent): void {
    for (const { thread, comment } of document.isDirty ? [] : threads.values()) {
      if (key(comment.uri) === key(document.uri)) thread.range = atLine(comment.line ?? 0);
    }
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
    rowCommand("editComment", edit),
    rowCommand("withdrawComment", async (from) =>
      server.actions.run(named(await chooseUnsent(from), "withdrawComment")[0]),
    ),
    vscode.workspace.onDidChangeTextDocument(putBack),
    store.on(["review"], draw),
    store.on(["review"], offer),
  ];
}

function shown(body: string, label?: string): vscode.Comment {
  return { author: { name: "You" }, body, label, mode: vscode.CommentMode.Preview };
}
