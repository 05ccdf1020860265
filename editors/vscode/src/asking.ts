// What the server has the editor ask: for words, for a confirmation, and to save.

import * as vscode from "vscode";
import { withArguments } from "./actions";
import type { Asks, Call } from "./protocol";
import type { Server } from "./server";
import type { Store } from "./store";
import { plain } from "./text";

export function askForServer(server: Server, store: Store): vscode.Disposable[] {
  /** The words last given for each command, until it has succeeded. The same prompt offers them again. */
  const unsent = new Map<string, { prompt: string; words: string }>();

  async function input({ title, prompt, action, key }: Asks["house/input"][0]): Promise<string | null> {
    let stopped = false;
    const watch = server.onHealth(() => (stopped = true));
    const earlier = unsent.get(action.command);
    const value = earlier?.prompt === prompt ? earlier.words : undefined;
    const options = { title: plain(`House: ${title}`), prompt: plain(prompt), value, ignoreFocusOut: true };
    const words = await vscode.window.showInputBox(options);
    watch.dispose();
    if (words === undefined) return null;
    unsent.set(action.command, { prompt, words });
    // With no server, the status bar says why, and the words are kept.
    if (stopped) await server.actions.run(withArguments(action, { [key]: words }), "named").catch(() => {});
    return words;
  }

  /** A yes also covers what a question had no room to list. */
  async function confirm(call: Call): Promise<Call | undefined> {
    const { id, hunks, paths } = call.arguments[0];
    const question = call.command === "house.approve" && !hunks && !paths ? store.question(id) : undefined;
    const words = call.confirm || question?.cut;
    const button = question?.actions[0]?.title ?? call.title ?? "Yes";
    return !words || (await agrees(words, button)) ? call : undefined;
  }

  return [
    server.reply("house/input", input),
    server.reply("house/confirm", ({ message, button }) => agrees(message, button)),
    server.actions.amend(confirm),
    server.actions.onResult(([{ ok }, { command }]) => ok && unsent.delete(command)),
  ];
}

/** The first paragraph is the dialog's heading. */
export async function agrees(words: string, button: string): Promise<boolean> {
  const [heading = "", ...rest] = plain(words).split("\n\n");
  const options = { modal: true, detail: rest.join("\n\n") };
  return !!(await vscode.window.showWarningMessage(heading, options, button.replace(/…$/, "")));
}
