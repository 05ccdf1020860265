// What the server has the editor ask: for words, for a confirmation, and to save.

import * as vscode from "vscode";
import { withArguments } from "./actions";
import type { Asks, Call } from "./protocol";
import type { Server } from "./server";
import type { Store } from "./store";
import { plain } from "./text";

export function askForServer(server: Server, store: Store): vscode.Disposable[] {
  /** Words that no server took, by their prompt, where they are offered again. */
  const unsent = new Map<string, string>();

  async function input({ title, prompt, action, key }: Asks["house/input"][0]): Promise<string | null> {
    let stopped = false;
    const watch = server.onHealth(() => (stopped = true));
    const options = { title: plain(`House: ${title}`), prompt: plain(prompt), value: unsent.get(prompt) };
    const words = await vscode.window.showInputBox({ ...options, ignoreFocusOut: true });
    watch.dispose();
    if (words === undefined) return null;
    unsent.delete(prompt);
    if (stopped) {
      const result = await server.actions.run(withArguments(action, { [key]: words })).catch(() => undefined);
      if (!result?.ok) unsent.set(prompt, words);
    }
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

  return [server.reply("house/input", input), server.actions.amend(confirm)];
}

export async function agrees(words: string, button: string): Promise<boolean> {
  return !!(await vscode.window.showWarningMessage(plain(words), { modal: true }, button.replace(/…$/, "")));
}
