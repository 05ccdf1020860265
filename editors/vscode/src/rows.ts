// The rows of the side view.

import { posix } from "node:path";
import * as vscode from "vscode";
import { namesOf } from "./actions";
import { ICONS, type Target } from "./choosing";
import type { AnyFile, Comment, Offer, Prompt, Question, ReviewFile, Session, Tone } from "./protocol";
import { link } from "./registering";
import type { Store } from "./store";

export type Row = vscode.TreeItem & Partial<Target & Offer> & { children?: Row[] };

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
const COLORS: Partial<Record<Tone, string>> = {
  good: "testing.iconPassed",
  warning: "list.warningForeground",
  error: "list.errorForeground",
};
const TONES: Record<Tone, string> = {
  plain: "circle-large-outline",
  busy: "sync~spin",
  good: "pass",
  warning: "warning",
  error: "error",
};
const STATES: Partial<Record<Session["state"], string>> = {
  waiting: "bell-dot",
  paused: "debug-pause",
  interrupted: "circle-slash",
};

export function questionRows(store: Store): Row[] {
  return store.view.questions.map((question) => {
    const { id, root, kind, title, message, command, cut, grave } = question;
    const children = partsOf(question);
    return {
      id,
      subjectId: id,
      origin: "list",
      label: title,
      description: inFolder(root, kind === "asked" ? "" : kind),
      tooltip: [message, command && `$ ${command}`, cut].filter(Boolean).join("\n"),
      iconPath: grave ? icon("warning", "error") : icon(ICONS[kind], "warning"),
      contextValue: `${kind} ${namesOf(question)}`,
      command: link("Show", "reveal", { subjectId: id }),
      collapsibleState: children.length ? Expanded : None,
      children,
    };
  });
}

function partsOf({ id, command, cut, files }: Question): Row[] {
  const listed = files.length > 1 ? files : [];
  return [
    ...(command ? [note(`${id} command`, command.replaceAll("\n", " ↵ "), icon("terminal"))] : []),
    ...(cut ? [note(`${id} cut`, cut, icon("warning", "warning"))] : []),
    ...listed.map((file) => ({
      ...fileRow(`${id} file`, file),
      ...(file.grave && { iconPath: icon("warning", "error") }),
      subjectId: id,
      origin: "list" as const,
      path: file.path,
      contextValue: namesOf(file),
      command: link("Show Diff", "showFile", { subjectId: id, path: file.path }),
    })),
  ];
}

export function reviewRows({ review: { prompts, comments, cut } }: Store): Row[] {
  const ofComments: Row = {
    id: "comments",
    label: "Your comments",
    iconPath: icon("comment"),
    collapsibleState: Expanded,
  };
  return [
    ...(cut ? [note("cut", cut, icon("warning", "warning"))] : []),
    ...prompts.map(promptRow),
    ...(comments.length ? [{ ...ofComments, children: comments.map(commentRow) }] : []),
  ];
}

function promptRow({ id, root, title, detail, files, actions }: Prompt): Row {
  const row = (file: ReviewFile): Row => ({
    ...fileRow(id, file),
    actions: file.actions,
    contextValue: "reviewFile",
    command:
      file.binary?.picture || file.status === "deleted"
        ? link("Show Diff", "showFileReview", { actions: file.actions })
        : link("Show", "goTo", file.uri, file.line),
  });
  return {
    id,
    label: title,
    description: inFolder(root, detail),
    tooltip: `${title}\n${detail}`,
    actions,
    contextValue: "prompt",
    collapsibleState: Expanded,
    children: files.map(row),
  };
}

function commentRow({ id, uri, path, line, text, delivered, state, actions }: Comment): Row {
  const place = line === null ? path : `${path}:${line + 1}`;
  return {
    id,
    label: text.replaceAll("\n", " "),
    description: `${delivered ? "delivered" : "not delivered yet"} · ${place}`,
    tooltip: `${place}\n${text}\n${state}`,
    actions,
    contextValue: delivered ? "" : "unsentComment",
    iconPath: delivered ? icon("check-all", "good") : icon("watch"),
    command: link("Show", "goTo", uri, line ?? 0),
  };
}

function fileRow(parent: string, { path, detail, flags, fileUri }: AnyFile): Row {
  const folder = posix.dirname(path);
  return {
    id: `${parent} ${path}`,
    label: posix.basename(path),
    description: folder === "." ? detail : `${detail} · ${folder}`,
    tooltip: `${path}\n${detail}`,
    // Not the file's own URI, whose badges would take the room of the words.
    resourceUri: vscode.Uri.parse(fileUri).with({ scheme: "house-row" }),
    iconPath: flags.length ? icon("warning", "warning") : vscode.ThemeIcon.File,
  };
}

export function sessionRows(store: Store): Row[] {
  return store.status.sessions.map((session, index) => {
    const { id, root, label, text, tone, state, allLegs } = session;
    const command = link("Show", "showLog", { subjectId: id });
    // A long title would push the state out of sight, so it has a row of its own.
    const children = [
      ...(tone === "plain" && !allLegs.length ? [] : [{ ...note(`${id} state`, text, icon("blank")), command }]),
      ...allLegs.map((leg) => ({
        ...note(`${id} ${leg.key}`, leg.text, icon(leg.tone === "busy" ? "circle-outline" : "circle-filled", leg.tone)),
        command,
      })),
    ];
    return {
      // VS Code keeps a row closed for good if it first saw it with no children.
      id: children.length ? id : `${id} bare`,
      subjectId: id,
      label,
      description: inFolder(root, text),
      tooltip: `${label}\n${text}\n${id}`,
      iconPath: icon(STATES[state] ?? TONES[tone], tone),
      contextValue: `session ${namesOf(session)}`,
      command,
      collapsibleState: !children.length ? None : index ? Collapsed : Expanded,
      children,
    };
  });
}

function note(id: string, label: string, iconPath: vscode.ThemeIcon): Row {
  return { id, label, tooltip: label, iconPath };
}

function inFolder(root: string, text: string): string {
  const several = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
  return [several && posix.basename(vscode.Uri.parse(root).path), text].filter(Boolean).join(" · ");
}

function icon(id: string, tone: Tone = "plain"): vscode.ThemeIcon {
  const color = COLORS[tone];
  return new vscode.ThemeIcon(id, color ? new vscode.ThemeColor(color) : undefined);
}
