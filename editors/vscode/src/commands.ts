// The commands of the palette, the keys and the buttons. Each finds one of the server's actions, and runs it.

import * as vscode from "vscode";
import { chooseAction, chooseSubject, isTarget, say, subjectsIn, type Target } from "./choosing";
import { ACTION_NAMES, type ActionName } from "./protocol";
import type { Server } from "./server";
import { offered, type Store } from "./store";
import { plain } from "./text";

/** The language client owns `house.*`, the server's own commands. */
export const PREFIX = "house-lsp";

export function command<Arguments extends unknown[]>(
  name: string,
  run: (...given: Arguments) => unknown,
): vscode.Disposable {
  return vscode.commands.registerCommand(`${PREFIX}.${name}`, run);
}

export function registerCommands(server: Server, store: Store): vscode.Disposable[] {
  const perform =
    (...names: ActionName[]) =>
    async (from: unknown) => {
      await server.running();
      const target = isTarget(from) ? from : undefined;
      const subject = await chooseSubject(store, names, from instanceof vscode.Uri ? from : target);
      const name = subject && names.find((one) => offered(subject, one).length);
      const action = name && (await chooseAction(subject, name, target));
      if (action) await server.run(action);
    };
  return [
    ...ACTION_NAMES.map((name) => command(name, perform(name))),
    command("yes", perform("approve", "keep", "answer")),
    command("no", perform("denyWithReason", "revert")),
    command("run", () => startRun(server)),
    command("undoSession", (target?: Target) => undoSession(server, store, target)),
    command("menu", () => showMenu(server, store)),
    command("restart", () => server.restart()),
    command("showServerLog", () => server.log.show()),
    command("settings", () =>
      vscode.commands.executeCommand("workbench.action.openSettings", "@ext:house-lsp.house-lsp"),
    ),
  ];
}

const RUN_SETTINGS = ["mode", "steps", "agent", "model", "baseUrl", "window", "script", "unconfined"];

async function startRun(server: Server): Promise<void> {
  await server.running();
  const folders = vscode.workspace.workspaceFolders ?? [];
  const placeHolder = "In which folder should the agent work?";
  const folder = folders.length > 1 ? await vscode.window.showWorkspaceFolderPick({ placeHolder }) : folders[0];
  if (!folder) return;
  const settings = vscode.workspace.getConfiguration("house.run");
  const given = RUN_SETTINGS.map((name) => [name, settings.get(name)]).filter(([, value]) => value);
  await server.run({
    command: "house.run",
    arguments: [{ ...Object.fromEntries(given), root: folder.uri.toString() }],
  });
}

async function undoSession(server: Server, store: Store, target?: Target): Promise<void> {
  const session = store.subject(target?.subjectId);
  if (!session) return say("Choose a session in the side view.");
  const options = { modal: true, detail: plain(session.label) };
  if (await vscode.window.showWarningMessage("Undo everything that this session landed?", options, "Undo")) {
    await server.run({ command: "house.undo", arguments: [{ id: session.id }] });
  }
}

/** What is offered for this document and for the latest session, then what is always there. */
async function showMenu(server: Server, store: Store): Promise<void> {
  type Item = vscode.QuickPickItem & { run?: () => unknown };
  const heading = (label: string): Item => ({ label: plain(label), kind: vscode.QuickPickItemKind.Separator });
  const own = (label: string, id: string): Item => ({ label, run: () => vscode.commands.executeCommand(id) });
  const latest = store.subjects.filter(({ kind }) => kind === "session").slice(0, 1);
  const items: Item[] = [...new Set([...subjectsIn(store.subjects), ...latest])].flatMap((subject) => [
    heading(subject.label),
    ...subject.actions.map((action) => ({ label: action.title, run: () => server.run(action) })),
  ]);
  items.push(
    heading("house"),
    own("Start a run…", `${PREFIX}.run`),
    own("Show questions and sessions", "workbench.view.extension.house"),
    own("Settings", `${PREFIX}.settings`),
    own("Restart the server", `${PREFIX}.restart`),
    own("Show the server's log", `${PREFIX}.showServerLog`),
  );
  await (await vscode.window.showQuickPick(items, { title: plain(store.status.text) }))?.run?.();
}
