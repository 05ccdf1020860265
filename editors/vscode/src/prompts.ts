// The list of prompts: a prompt's diff, going back to before one, and committing its lines or its session's.

import * as vscode from "vscode";
import { named } from "./actions";
import { isTarget, rowCommand } from "./choosing";
import { say } from "./messages";
import { pickAction } from "./pickers";
import type { ActionName, PastPrompt } from "./protocol";
import { command } from "./registering";
import type { Server } from "./server";
import { plain } from "./text";

/** What can be done with a prompt. Each is a button on its row, and a command in which Enter does it. */
interface Use extends vscode.QuickInputButton {
  names: ActionName[];
  placeholder: string;
}

const SHOW: Use = {
  names: ["showPrompt"],
  iconPath: new vscode.ThemeIcon("diff"),
  tooltip: "Show Diff",
  placeholder: "Choose a prompt to see its diff",
};
const GO_BACK: Use = {
  names: ["goBack"],
  iconPath: new vscode.ThemeIcon("discard"),
  tooltip: "Go Back to Before This Prompt…",
  placeholder: "Go back to before which prompt?",
};
const COMMIT: Use = {
  names: ["commitPrompt", "commitSession"],
  iconPath: new vscode.ThemeIcon("git-commit"),
  tooltip: "Commit…",
  placeholder: "Commit the lines of which prompt, or of its session?",
};

export function registerPrompts(server: Server): vscode.Disposable[] {
  return [
    command("prompts", () => pickPrompt(server, SHOW)),
    command("goBack", () => pickPrompt(server, GO_BACK)),
    command("commit", () => pickPrompt(server, COMMIT)),
    rowCommand(
      "commitSession",
      (row) =>
        isTarget(row) && server.actions.run({ command: "house.commit", arguments: [{ session: row.subjectId }] }),
    ),
  ];
}

async function pickPrompt(server: Server, use: Use, skip = 0): Promise<unknown> {
  const { prompts, more } = await server.request("house/prompts", { skip });
  if (!prompts.length) return say("No agent has been given a prompt here yet.");
  const list = vscode.window.createQuickPick<vscode.QuickPickItem & { prompt?: PastPrompt }>();
  list.title = "House: Prompts";
  list.placeholder = use.placeholder;
  list.matchOnDetail = true;
  list.items = [
    ...prompts.map((prompt) => ({
      label: plain(prompt.title),
      detail: plain(prompt.detail),
      buttons: [SHOW, GO_BACK, COMMIT].filter(({ names }) => named(prompt, ...names).length),
      prompt,
    })),
    ...(more ? [{ label: "Earlier prompts…", alwaysShow: true }] : []),
  ];
  const chosen = await new Promise<{ prompt?: PastPrompt; use: Use } | void>((resolve) => {
    list.onDidHide(resolve);
    list.onDidTriggerItemButton(({ item, button }) => resolve({ prompt: item.prompt, use: button as Use }));
    list.onDidAccept(() => list.selectedItems[0] && resolve({ prompt: list.selectedItems[0].prompt, use }));
    list.show();
  });
  list.dispose();
  if (!chosen) return undefined;
  if (!chosen.prompt) return pickPrompt(server, use, skip + prompts.length);
  const actions = named(chosen.prompt, ...chosen.use.names);
  if (actions.length) return server.actions.run(await pickAction(actions));
  return say(chosen.use === COMMIT ? "This folder is in no git repository." : "That prompt has no changes left.");
}
