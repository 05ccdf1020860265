// The server's URIs and ranges, in VS Code's terms.

import { posix } from "node:path";
import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import type { AnyFile, File } from "./protocol";

/**
 * A side of a diff has the path of its file, as git's has, or VS Code would label it oddly and call it a rename.
 * Its query is the server's URI, and its scheme says how it is served: as text, as a picture, or to be typed in.
 */
export const SIDES = { text: "house-text", bytes: "house-bytes", draft: "house-draft" } as const;

export function side(file: AnyFile, uri: string, kind: keyof typeof SIDES = "text"): vscode.Uri {
  const { path } = vscode.Uri.parse(file.fileUri);
  if (kind !== "bytes") return vscode.Uri.from({ scheme: SIDES[kind], path, query: uri });
  // The picture viewer can't load a URI that has a query, so this one has the server's as its folder.
  return vscode.Uri.from({ scheme: SIDES.bytes, path: `/${Buffer.from(uri).toString("hex")}/${posix.basename(path)}` });
}

export function sidesOf(file: File): [before: vscode.Uri, after: vscode.Uri] {
  const kind = file.binary?.picture ? "bytes" : "text";
  return [side(file, file.beforeUri, kind), side(file, file.afterUri, file.editable ? "draft" : kind)];
}

/** The server and VS Code escape different characters, so compare URIs by this. */
export function key(uri: string | vscode.Uri): string {
  if (typeof uri === "string") return vscode.Uri.parse(uri).toString();
  if (uri.scheme === SIDES.bytes) return key(Buffer.from(uri.path.split("/")[1] ?? "", "hex").toString());
  return uri.scheme === SIDES.text || uri.scheme === SIDES.draft ? key(uri.query) : uri.toString();
}

export function asRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

export function atLine(line: number): vscode.Range {
  return new vscode.Range(line, 0, line, 0);
}

/** The document of a tab, or the right side of its diff. A diff of many files or of pictures has none. */
export function tabUri({ input }: vscode.Tab): vscode.Uri | undefined {
  if (input instanceof vscode.TabInputTextDiff) return input.modified;
  const hasUri =
    input instanceof vscode.TabInputText ||
    input instanceof vscode.TabInputCustom ||
    input instanceof vscode.TabInputNotebook;
  return hasUri ? input.uri : undefined;
}

export function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

export function activeTab(): vscode.Tab | undefined {
  return vscode.window.tabGroups.activeTabGroup.activeTab;
}

/** The document in front, text or not. */
export function activeUri(): vscode.Uri | undefined {
  const tab = activeTab();
  return vscode.window.activeTextEditor?.document.uri ?? (tab && tabUri(tab));
}

/** The editors that show a document by itself. A diff draws the change already. */
export function plainEditors(): vscode.TextEditor[] {
  const fronts = vscode.window.tabGroups.all.flatMap(({ activeTab }) =>
    activeTab?.input instanceof vscode.TabInputText ? [activeTab.input.uri.toString()] : [],
  );
  return vscode.window.visibleTextEditors.filter(({ document }) => fronts.includes(document.uri.toString()));
}

/** Unlike showTextDocument, this also opens a picture or any other file that isn't text. */
export async function goTo(uri: string, line: number, preserveFocus = false): Promise<void> {
  await vscode.commands.executeCommand("vscode.open", vscode.Uri.parse(uri), {
    selection: atLine(line),
    preserveFocus,
  });
}
