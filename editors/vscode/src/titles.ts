// The API names no document for a diff of many files or of pictures, so such a tab is known by its title.

import type * as vscode from "vscode";
import type { Subject } from "./store";
import { plain } from "./text";
import { tabUri } from "./uris";

export function titleOf({ id, label }: Pick<Subject, "id" | "label">): string {
  return plain(`${label} [${id}]`);
}

/** VS Code adds the number of files to the title. */
export function hasTitle(tab: vscode.Tab | undefined, title: string): boolean {
  return !!tab && !tabUri(tab) && (tab.label === title || tab.label.startsWith(`${title} (`));
}

export function isTabOf(tab: vscode.Tab | undefined, subject: Subject): boolean {
  return hasTitle(tab, titleOf(subject));
}
