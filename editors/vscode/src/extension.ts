// The server decides everything, and this extension draws it. VS Code doesn't load it in an untrusted workspace.

import * as vscode from "vscode";
import { showBadges } from "./badges";
import { registerCommands } from "./commands";
import { keepContexts } from "./contexts";
import { registerDiffs } from "./diffs";
import { provideDocuments } from "./documents";
import { drawInline } from "./inline";
import { registerNavigation } from "./navigation";
import { giveNotices } from "./notices";
import { reportUnsaved, reportUse } from "./presence";
import { Server } from "./server";
import { showSideView } from "./sideView";
import { showStatus } from "./statusItem";
import { Store } from "./store";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server());
  const store = new Store(server);
  context.subscriptions.push(
    server.log,
    ...keepContexts(server, store),
    ...provideDocuments(server),
    ...registerCommands(server, store),
    ...registerNavigation(store),
    ...registerDiffs(server, store),
    ...drawInline(store),
    ...showBadges(store),
    ...showSideView(store),
    ...showStatus(server, store),
    ...giveNotices(server, store),
    ...reportUnsaved(server),
    ...reportUse(server),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("house.path") && server.restart()),
    // A running server is told of new folders by the language client.
    vscode.workspace.onDidChangeWorkspaceFolders(() => {
      if (server.health.state === "idle" || server.health.state === "missing") void server.restart();
    }),
  );
  void server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
