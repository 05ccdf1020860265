// Saying things as they happen.

import * as vscode from "vscode";
import { named } from "./actions";
import { flash } from "./messages";
import type { Action, Notice, Question } from "./protocol";
import { isOn, runOwn } from "./registering";
import { isOnScreen } from "./screen";
import type { Health, Server } from "./server";
import type { Store } from "./store";
import { plain } from "./text";
import type { Visits } from "./visits";

type Button = vscode.MessageItem & { run: () => unknown };

export function giveNotices(server: Server, store: Store, visits: Visits): vscode.Disposable[] {
  const button = (action: Action): Button => ({ title: action.title, run: () => server.actions.run(action, "named") });
  /** How to close each question's pop-up. */
  const popUps = new Map<string, () => void>();

  async function give({ kind, id, tone, message, actions }: Notice): Promise<void> {
    if (kind === "done") return flash(message);
    if (kind === "question") return announce(store.question(id), message);
    const { showErrorMessage, showWarningMessage, showInformationMessage } = vscode.window;
    const show = tone === "error" ? showErrorMessage : tone === "warning" ? showWarningMessage : showInformationMessage;
    await (await show(plain(message), ...actions.map(button)))?.run();
  }

  /** A pop-up shows no diff, so it offers nothing that changes a file. */
  async function announce(question: Question | undefined, message: string): Promise<void> {
    if (!question || !isOn("notifyOfQuestions") || (question.files.length && isOnScreen(question))) return;
    const { id } = question;
    const [answer] = named(question, "answer");
    const only = answer ? button(answer) : own("Go there", "reveal", { subjectId: id });
    const pressed = await popUp(plain(message), only.title, new Promise((close) => popUps.set(id, close)));
    popUps.delete(id);
    if (pressed) await only.run();
  }

  return [
    server.on("house/notice", give),
    server.onHealth(complain),
    store.on(["view"], () => popUps.forEach((close, id) => store.question(id) || close())),
    visits.onVisit((id) => popUps.get(id)?.()),
  ];
}

/**
 * Whether its button was pressed. An extension can't take a message back, but it can end a progress notification,
 * whose one button VS Code labels with `cancellable` when that is a string.
 */
function popUp(title: string, button: string, over: Promise<void>): Thenable<boolean> {
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: button as unknown as boolean };
  return vscode.window.withProgress(options, (progress, token) => {
    progress.report({ increment: 100 }); // or its bar would run for ever
    const pressed = new Promise<boolean>((resolve) => token.onCancellationRequested(() => resolve(true)));
    return Promise.race([pressed, over.then(() => false)]);
  });
}

async function complain(health: Health): Promise<void> {
  if (!("problem" in health)) return;
  const look = health.state === "stopped" ? own("Show the log", "showServerLog") : own("Open settings", "settings");
  await (await vscode.window.showErrorMessage(plain(health.problem), look, own("Try again", "restart")))?.run();
}

function own(title: string, name: string, ...given: unknown[]): Button {
  return { title, run: () => runOwn(name, ...given) };
}
