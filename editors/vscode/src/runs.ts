// Starting and resuming runs, with the person's settings.

import * as vscode from "vscode";
import { withArguments } from "./actions";
import { isTarget, rowCommand } from "./choosing";
import { say } from "./messages";
import type { Call, Result } from "./protocol";
import { command, runOwn } from "./registering";
import type { Server } from "./server";
import type { Store } from "./store";
import { plain } from "./text";

const SETTINGS = ["mode", "steps", "agent", "model", "baseUrl", "window", "script", "unconfined"];
const MAY_START_A_RUN = ["house.run", "house.continue", "house.answer"];
/** A request that no run has taken. It outlasts the restart that a new key needs. */
const KEPT = "request";

export function registerRuns(server: Server, store: Store, memory: vscode.Memento): vscode.Disposable[] {
  /** The request is asked for here and not by the server, so that it is at hand whatever stops the run from starting. */
  async function start(): Promise<void> {
    await server.running();
    const folders = vscode.workspace.workspaceFolders ?? [];
    const placeHolder = "In which folder should the agent work?";
    const folder = folders.length > 1 ? await vscode.window.showWorkspaceFolderPick({ placeHolder }) : folders[0];
    if (!folder) return;
    const prompt = "What should the agent do? It changes the files that you name without asking.";
    const value = memory.get<string>(KEPT);
    const request = await vscode.window.showInputBox({ title: "House: Run", prompt, value, ignoreFocusOut: true });
    if (!request) return;
    await memory.update(KEPT, request);
    await server.actions.run({ command: "house.run", arguments: [{ root: folder.uri.toString(), request }] });
  }

  async function offerModel([{ ok, outcome, message }, call]: [Result, Call]): Promise<void> {
    if (ok && call.command === "house.run") await memory.update(KEPT, undefined);
    if (outcome !== "noModel") return;
    const [set, open] = ["Set the model…", "Open settings"];
    const chosen = await vscode.window.showWarningMessage(plain(message), set, open);
    if (chosen === open) await runOwn("settings", "house.run");
    if (chosen !== set) return;
    const prompt = "Which model? Give its name, or PROVIDER:MODEL. The run then starts.";
    const model = await vscode.window.showInputBox({ title: "House: house.run.model", prompt, ignoreFocusOut: true });
    if (!model?.trim()) return;
    await vscode.workspace.getConfiguration("house.run").update("model", model.trim(), true);
    await server.actions.run(call);
  }

  async function undoSession(row?: unknown): Promise<void> {
    const session = isTarget(row) && store.subject(row.subjectId);
    if (!session) return say("Choose a session in the side view.");
    const confirm = `Undo everything that this session changed? ${session.label}`;
    await server.actions.run(
      { command: "house.undo", arguments: [{ id: session.id }], title: "Undo", confirm },
      "named",
    );
  }

  return [
    command("run", start),
    rowCommand("undoSession", undoSession),
    server.actions.amend(withSettings),
    server.actions.onResult(offerModel),
  ];
}

function withSettings(call: Call): Call {
  if (!MAY_START_A_RUN.includes(call.command)) return call;
  const settings = vscode.workspace.getConfiguration("house.run");
  const given = SETTINGS.map((name) => [name, settings.get(name)]).filter(([, value]) => value);
  return withArguments(call, Object.fromEntries(given));
}
