// The rows of the side view.

import { posix } from "node:path";
import * as vscode from "vscode";
import { ICONS, type Target } from "./choosing";
import { PREFIX } from "./commands";
import { ACTION_NAMES, type File, type Session } from "./protocol";
import { offered, type Store, type Subject } from "./store";

export type Row = vscode.TreeItem & Partial<Target> & { children?: Row[] };

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
const WARNING = "list.warningForeground";
const STATES: Record<Session["state"], [icon: string, color?: string]> = {
  running: ["sync~spin"],
  waiting: ["bell-dot", WARNING],
  paused: ["debug-pause", WARNING],
  done: ["pass", "testing.iconPassed"],
  interrupted: ["circle-slash"],
  failed: ["error", "list.errorForeground"],
  crashed: ["error", "list.errorForeground"],
};

export function questionRows(store: Store): Row[] {
  return store.view.questions.flatMap(({ id, kind, root }) =>
    rowOf(store, id, (subject) => ({
      description: inFolder(root, subject.files.length ? `${kind} · ${reasonOf(subject)}` : kind),
      iconPath: icon(ICONS[kind], WARNING),
      command: click("reveal", { subjectId: id }),
      ...withFiles(subject),
    })),
  );
}

export function landingRows(store: Store): Row[] {
  return store.view.landings.flatMap(({ id, root }) =>
    rowOf(store, id, (subject) => ({
      description: inFolder(root, reasonOf(subject)),
      iconPath: icon(ICONS.landed),
      command: click("showDiff", { subjectId: id }),
      ...withFiles(subject),
    })),
  );
}

export function sessionRows(store: Store): Row[] {
  return store.status.sessions.flatMap(({ id, root, agent, title, text, state, legList }, index) =>
    rowOf(store, id, () => ({
      description: inFolder(root, text),
      tooltip: `${title}\n${agent} · ${id} · ${text}`,
      iconPath: icon(...(STATES[state] ?? [ICONS.session])),
      command: click("showLog", { subjectId: id }),
      collapsibleState: !legList.length ? None : index ? Collapsed : Expanded,
      children: legList.map((leg) => ({
        id: `${id} ${leg.number}`,
        label: leg.text,
        iconPath: icon(leg.reason ? "circle-filled" : "circle-outline"),
        command: click("showLog", { subjectId: id }),
      })),
    })),
  );
}

function rowOf(store: Store, id: string, more: (subject: Subject) => Row): Row[] {
  const subject = store.subject(id);
  if (!subject) return [];
  const contextValue = [subject.kind, ...ACTION_NAMES.filter((name) => offered(subject, name).length)].join(" ");
  return [{ id, subjectId: id, label: subject.label, tooltip: subject.detail, contextValue, ...more(subject) }];
}

function withFiles({ id, files }: Subject): Row {
  const row = (file: File): Row => ({
    id: `${id} ${file.path}`,
    label: file.path,
    description: [file.status, file.note].filter(Boolean).join(" · "),
    resourceUri: vscode.Uri.parse(file.fileUri),
    command: click("showDiff", { subjectId: id, path: file.path }),
  });
  return files.length > 1 ? { collapsibleState: Expanded, children: files.map(row) } : {};
}

/** The label beside it has the path already. */
function reasonOf({ label, detail }: Subject): string {
  return detail.startsWith(`${label} `) ? detail.slice(label.length + 1) : detail;
}

function inFolder(root: string, text: string): string {
  const several = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
  return several ? `${posix.basename(vscode.Uri.parse(root).path)} · ${text}` : text;
}

function icon(id: string, color?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(id, color ? new vscode.ThemeColor(color) : undefined);
}

function click(name: string, target: Target): vscode.Command {
  return { title: "Show", command: `${PREFIX}.${name}`, arguments: [target] };
}
