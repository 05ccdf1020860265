// The status bar: the server's own text, which stands out when something waits and then leads to it, and the mode.

import * as vscode from "vscode";
import { houseInFront } from "./pickers";
import type { Status } from "./protocol";
import { link } from "./registering";
import type { Server } from "./server";
import type { Store } from "./store";
import { plain } from "./text";

const TROUBLES = { missing: "not found", outdated: "too old", stopped: "stopped" };

interface Look {
  icon: string;
  text: string;
  tooltip: string[];
  click: vscode.Command;
  tone?: "warning" | "error";
}

export function showStatus(server: Server, store: Store): vscode.Disposable[] {
  const status = create("status", "House", 0.2);
  const mode = create("mode", "House: Mode", 0.1);

  function statusLook(): Look | undefined {
    const { health } = server;
    if (health.state === "running") return lookOf(store.status);
    if ("problem" in health) {
      const text = `house: ${TROUBLES[health.state]}`;
      return { icon: "error", text, tooltip: [health.problem], click: link("", "menu"), tone: "error" };
    }
    const click = link("", "showServerLog");
    if (health.state === "idle") return undefined;
    return { icon: "loading~spin", text: "house", tooltip: ["The server is starting"], click };
  }

  function modeLook(): Look | undefined {
    const paused = store.status.houses.find(({ paused }) => paused);
    if (paused) {
      const tooltip = [`Agents change ${paused.name} without asking. Their changes are recorded.`, "Click to resume"];
      return { icon: "debug-pause", text: "house paused", tooltip, click: link("", "resume"), tone: "warning" };
    }
    const house = houseInFront(store) ?? store.status.houses[0];
    const current = house?.modes.find((mode) => mode.current);
    if (!current) return undefined;
    const tooltip = [`The mode of ${house?.name}: ${current.detail}`, "Click to switch it"];
    return { icon: "shield", text: current.mode, tooltip, click: link("", "mode") };
  }

  function draw(): void {
    set(status, statusLook());
    set(mode, modeLook());
  }

  return [
    status,
    mode,
    store.on(["status"], draw),
    server.onHealth(draw),
    vscode.window.onDidChangeActiveTextEditor(draw),
  ];
}

function lookOf({ text, tooltip, tone, attention, problem, unreviewed }: Status): Look {
  if (problem) {
    const click = link("", "goTo", problem.uri, problem.range.start.line);
    return { icon: "error", text, tooltip: [problem.message, "Click to go there"], click, tone: "error" };
  }
  const leading = { text, tooltip: [...tooltip, "Click to go there"], click: link("", "next") };
  if (attention) return { icon: "bell-dot", ...leading, tone: "warning" };
  const icon = tone === "busy" ? "sync~spin" : "home";
  return unreviewed ? { icon, ...leading } : { icon, text, tooltip, click: link("", "menu") };
}

function create(id: string, name: string, priority: number): vscode.StatusBarItem {
  return Object.assign(vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Left, priority), { name });
}

function set(item: vscode.StatusBarItem, look: Look | undefined): void {
  if (!look) return item.hide();
  item.text = `$(${look.icon}) ${plain(look.text)}`;
  item.tooltip = plain(look.tooltip.join("\n")) || "Nothing waits for you";
  item.command = look.click;
  item.backgroundColor = look.tone && new vscode.ThemeColor(`statusBarItem.${look.tone}Background`);
  item.accessibilityInformation = { label: look.text };
  item.show();
}
