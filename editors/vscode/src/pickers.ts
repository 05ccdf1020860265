// The commands about a whole workspace, and their lists to choose from: earlier changes, modes and grants.

import * as vscode from "vscode";
import { named } from "./actions";
import { say } from "./messages";
import type { Action, Entry, House } from "./protocol";
import { command } from "./registering";
import type { Server } from "./server";
import type { Store } from "./store";
import { counted, plain } from "./text";
import { activeUri, key } from "./uris";

export function registerPickers(server: Server, store: Store): vscode.Disposable[] {
  /** With several folders, a keep is taken back in the one where this window last kept. */
  let keptIn: unknown;

  async function inHouse(name: string, root?: unknown): Promise<void> {
    root ??= (await chooseHouse(server, store))?.root;
    if (root) await server.actions.run({ command: `house.${name}`, arguments: [{ root }] });
  }

  return [
    command("mode", () => pickMode(server, store)),
    command("grants", () => pickGrant(server)),
    command("pause", () => inHouse("pause")),
    command("resume", () => inHouse("resume", store.status.houses.find(({ paused }) => paused)?.root)),
    command("undoKeep", () => inHouse("undoKeep", keptIn)),
    server.actions.onResult(([{ ok }, call]) => {
      if (ok && call.command === "house.keep") keptIn = call.arguments[0].root;
    }),
  ];
}

export async function pickUndo(server: Server, skip = 0): Promise<void> {
  const { changes, more } = await server.request("house/history", { skip });
  if (!changes.length) return say("No agent's change is left to undo.");
  const buttons = [{ iconPath: new vscode.ThemeIcon("diff"), tooltip: "Show Diff" }];
  const list = vscode.window.createQuickPick<vscode.QuickPickItem & { entry?: Entry }>();
  list.title = "House: Undo";
  list.placeholder = "Which change should be taken back?";
  list.matchOnDetail = true;
  list.items = [
    ...changes.map((entry) => ({ label: plain(entry.label), detail: plain(entry.detail), buttons, entry })),
    ...(more ? [{ label: `${counted(more, "earlier change")}…`, alwaysShow: true }] : []),
  ];
  const chosen = await new Promise<(() => unknown) | void>((resolve) => {
    list.onDidHide(resolve);
    list.onDidTriggerItemButton(({ item }) => resolve(() => server.actions.run(named(item.entry, "showDiff")[0])));
    list.onDidAccept(() => {
      const [item] = list.selectedItems;
      if (item?.entry) resolve(() => server.actions.run(named(item.entry, "undo")[0], "named"));
      else if (item) resolve(() => pickUndo(server, skip + changes.length));
    });
    list.show();
  });
  list.dispose();
  await chosen?.();
}

/** The house of the document in front, or the only one. */
export function houseInFront({ status: { houses } }: Store): House | undefined {
  const uri = activeUri();
  const holding = houses.filter(({ root }) => uri && key(uri).startsWith(key(root).replace(/\/?$/, "/")));
  return holding.toSorted((a, b) => b.root.length - a.root.length)[0] ?? (houses.length === 1 ? houses[0] : undefined);
}

async function chooseHouse(server: Server, store: Store): Promise<House | undefined> {
  await server.running();
  const items = store.status.houses.map((house) => ({
    label: plain(house.name),
    description: house.mode ?? "",
    house,
  }));
  return houseInFront(store) ?? (await vscode.window.showQuickPick(items, { title: "House: Which folder?" }))?.house;
}

async function pickMode(server: Server, store: Store): Promise<void> {
  const house = await chooseHouse(server, store);
  if (!house) return;
  const items = house.modes.map(({ mode, detail, current, action }) => ({
    label: mode,
    description: current ? "the mode now" : "",
    iconPath: new vscode.ThemeIcon(current ? "check" : "blank"),
    detail: plain(detail),
    action,
  }));
  const title = plain(`House: When should agents in ${house.name} ask?`);
  await server.actions.run((await vscode.window.showQuickPick(items, { title }))?.action);
}

async function pickGrant(server: Server): Promise<void> {
  const { grants, actions } = await server.request("house/grants", {});
  if (!grants.length) return say("No yes of yours still lets an agent change a file.");
  const items = [
    ...grants.map(({ label, detail, actions }) => ({ label: plain(label), detail: plain(detail), action: actions[0] })),
    ...actions.map(itemOf),
  ];
  const options = { title: "House: What agents may change without asking", placeHolder: "Choose one to revoke it" };
  await server.actions.run((await vscode.window.showQuickPick(items, options))?.action);
}

/** The only one, or the one that the person picks: with several folders there is one for each. */
export async function pickAction(actions: Action[]): Promise<Action | undefined> {
  return actions.length < 2 ? actions[0] : (await vscode.window.showQuickPick(actions.map(itemOf)))?.action;
}

function itemOf(action: Action) {
  return { label: plain(action.title), action };
}
