// The server decides everything, and this extension draws it. VS Code doesn't load it in an untrusted workspace.

import * as vscode from "vscode";
import { askForServer } from "./asking";
import { showBadges } from "./badges";
import { showBlame } from "./blame";
import { registerCommands } from "./commands";
import { registerComments } from "./comments";
import { keepContexts } from "./contexts";
import { registerDiffs } from "./diffs";
import { provideDocuments } from "./documents";
import { provideDrafts } from "./drafts";
import { drawInline } from "./inline";
import { spellInvisible } from "./invisible";
import { provideLenses } from "./lenses";
import { registerNavigation } from "./navigation";
import { giveNotices } from "./notices";
import { provideSummaries } from "./opening";
import { registerPickers } from "./pickers";
import { reportUnsaved, reportUse } from "./presence";
import { registerPrompts } from "./prompts";
import { provideQuickDiff } from "./quickDiff";
import { onSetting } from "./registering";
import { registerReviewCommands } from "./reviewCommands";
import { ReviewDiffs } from "./reviewDiffs";
import { drawReview } from "./reviewInline";
import { registerRuns } from "./runs";
import { watchScreen } from "./screen";
import { Server } from "./server";
import { showSideView } from "./sideView";
import { Sight } from "./sight";
import { showStatus } from "./statusItem";
import { Store } from "./store";
import { Visits } from "./visits";
import { Walk } from "./walk";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server());
  const store = new Store(server);
  const visits = new Visits();
  const sight = new Sight(server);
  const reviewDiffs = new ReviewDiffs(server, store, sight);
  context.subscriptions.push(
    ...watchScreen(store, sight),
    ...keepContexts(server, store),
    ...askForServer(server, store),
    ...provideDocuments(server),
    ...provideDrafts(server, store, context.workspaceState),
    provideSummaries(),
    ...registerCommands(server, store, visits, sight),
    ...registerNavigation(store, visits),
    ...registerDiffs(server, store, visits),
    ...registerRuns(server, store, context.workspaceState),
    ...registerPickers(server, store),
    ...registerPrompts(server),
    ...registerReviewCommands(server, store, new Walk(server, store, reviewDiffs, visits, sight)),
    ...reviewDiffs.register(),
    ...registerComments(server, store),
    ...drawInline(store),
    ...drawReview(store),
    ...provideLenses(server, store, sight),
    ...spellInvisible(store),
    ...provideQuickDiff(store),
    ...showBadges(store),
    ...showBlame(server, store),
    ...showSideView(store, sight),
    ...showStatus(server, store),
    ...giveNotices(server, store, visits),
    ...reportUnsaved(server),
    ...reportUse(server),
    onSetting("path", () => server.restart()),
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
