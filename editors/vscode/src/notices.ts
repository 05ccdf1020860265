// Saying things as they happen.

import * as vscode from "vscode";
import { PREFIX } from "./commands";
import type { Action, Notice, Question } from "./protocol";
import type { Health, Server } from "./server";
import type { Store } from "./store";
import { plain } from "./text";
import { asRange, key } from "./uris";

type Button = vscode.MessageItem & { run: () => unknown };

const DONE_MS = 6000;
// A pop-up shows no diff, so it offers nothing that lands.
const QUESTION_BUTTONS = new Set(["showDiff", "answer"]);

export function giveNotices(server: Server, store: Store): vscode.Disposable[] {
  const button = (action: Action): Button => ({ title: action.title, run: () => server.run(action) });
  let done: vscode.Disposable | undefined;

  async function give({ kind, message, actions }: Notice): Promise<void> {
    const text = plain(message);
    if (kind === "done") {
      done?.dispose();
      done = vscode.window.setStatusBarMessage(text, DONE_MS);
    } else if (kind !== "question") {
      await (await vscode.window.showInformationMessage(text, ...actions.map(button)))?.run();
    } else if (vscode.workspace.getConfiguration("house").get("notifyOfQuestions", true)) {
      const question = store.view.questions.find(({ id }) => id === actions[0]?.arguments[0].id);
      if (question && isOnScreen(question)) return;
      const buttons = [
        question ? own("Go there", "reveal", { subjectId: question.id }) : own("Go there", "next"),
        ...actions.filter(({ name }) => QUESTION_BUTTONS.has(name)).map(button),
      ];
      await (await vscode.window.showWarningMessage(text, ...buttons))?.run();
    }
  }

  return [server.on("house/notice", give), server.onHealth(complain)];
}

async function complain(health: Health): Promise<void> {
  if (!("problem" in health)) return;
  const look = health.state === "missing" ? own("Open settings", "settings") : own("Show the log", "showServerLog");
  await (await vscode.window.showErrorMessage(plain(health.problem), look, own("Try again", "restart")))?.run();
}

function own(title: string, name: string, ...given: unknown[]): Button {
  return { title, run: () => vscode.commands.executeCommand(`${PREFIX}.${name}`, ...given) };
}

function isOnScreen({ uri, range, files }: Question): boolean {
  const shows = ({ document, visibleRanges }: vscode.TextEditor) =>
    key(document.uri) === key(uri) && visibleRanges.some((seen) => seen.contains(asRange(range).start));
  return files.length > 0 && vscode.window.visibleTextEditors.some(shows);
}
