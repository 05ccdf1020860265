// Going to what waits for the person.

import * as vscode from "vscode";
import type { Target } from "./choosing";
import { command } from "./commands";
import type { Store } from "./store";
import { asRange, key } from "./uris";

export function registerNavigation(store: Store): vscode.Disposable[] {
  let visited: string | undefined;

  async function reveal({ subjectId, path }: Target): Promise<void> {
    const question = store.view.questions.find(({ id }) => id === subjectId);
    const session = store.status.sessions.find(({ id }) => id === subjectId);
    const file = question?.files.find((one) => one.path === path);
    const uri = file?.uri ?? question?.uri ?? session?.uri;
    if (!uri) return void vscode.window.setStatusBarMessage("house: that question is closed", 4000);
    visited = subjectId;
    const range = file?.hunks[0]?.range ?? question?.range;
    const start = range ? asRange(range).start : new vscode.Position(0, 0);
    // Unlike showTextDocument, this opens a picture or any other file that isn't text.
    await vscode.commands.executeCommand("vscode.open", vscode.Uri.parse(uri), {
      selection: new vscode.Range(start, start),
    });
  }

  /** The oldest question, or if the person is still at the last one visited, the one after it. */
  async function next(): Promise<void> {
    const { questions } = store.view;
    const waiting = questions.length ? questions : store.status.sessions.filter(({ attention }) => attention);
    const document = vscode.window.activeTextEditor?.document.uri;
    const stillThere = !document || store.subject(visited)?.places.has(key(document));
    const index = stillThere ? waiting.findIndex(({ id }) => id === visited) + 1 : 0;
    const subject = waiting[index % waiting.length];
    if (subject) await reveal({ subjectId: subject.id });
    else vscode.window.setStatusBarMessage("house: nothing waits for you", 4000);
  }

  return [command("reveal", reveal), command("next", next)];
}
