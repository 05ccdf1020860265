// The status item: the server's own text, which stands out when something waits and then leads to it.

import * as vscode from "vscode";
import { PREFIX } from "./commands";
import type { Server } from "./server";
import type { Store } from "./store";
import { plain } from "./text";

const MOST_TOOLTIP_LINES = 6;

export function showStatus(server: Server, store: Store): vscode.Disposable[] {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left, 0);
  item.name = "House";

  function set(icon: string, text: string, tooltip: string, command: string, tone?: "warning" | "error"): void {
    item.text = `$(${icon}) ${plain(text)}`;
    item.tooltip = plain(tooltip);
    item.command = `${PREFIX}.${command}`;
    item.backgroundColor = tone && new vscode.ThemeColor(`statusBarItem.${tone}Background`);
    item.accessibilityInformation = { label: text };
    item.show();
  }

  function draw(): void {
    const { health } = server;
    const { text, attention, sessions } = store.status;
    if (health.state === "idle") return item.hide();
    if (health.state === "starting") return set("loading~spin", "house", "The server is starting", "showServerLog");
    if ("problem" in health) {
      return set(
        "error",
        `house: ${health.state === "missing" ? "not found" : "stopped"}`,
        health.problem,
        "menu",
        "error",
      );
    }
    const lines = [
      ...store.view.questions.map(({ kind, message }) => `${kind}: ${message}`),
      ...sessions.filter((one) => one.live || one.attention).map((one) => `${one.title} (${one.text})`),
    ].slice(0, MOST_TOOLTIP_LINES);
    if (attention) return set("bell-dot", text, [...lines, "Click to go there"].join("\n"), "next", "warning");
    set(
      sessions.some(({ live }) => live) ? "sync~spin" : "home",
      text,
      lines.join("\n") || "Nothing waits for you",
      "menu",
    );
  }

  return [item, store.onChange(draw), server.onHealth(draw)];
}
