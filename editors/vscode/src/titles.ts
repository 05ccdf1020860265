// The API names no document for a diff of many files or of pictures, so such a tab is known by its title.

import { posix } from "node:path";
import type * as vscode from "vscode";
import type { ReviewFile } from "./protocol";
import type { Subject } from "./store";
import { plain } from "./text";
import { tabUri } from "./uris";

export function titleOf({ id, label }: Pick<Subject, "id" | "label">): string {
  return plain(`${label} [${id}]`);
}

/** The diff of one file under review. Two pictures of the same name and sizes differ by their folders. */
export function titleOfFile({ path, detail, binary }: ReviewFile): string {
  return plain(`${binary ? path : posix.basename(path)} (to review, ${detail})`);
}

/** VS Code adds the number of files to the title. */
export function hasTitle(tab: vscode.Tab | undefined, title: string): boolean {
  return !!tab && !tabUri(tab) && (tab.label === title || tab.label.startsWith(`${title} (`));
}

export function isTabOf(tab: vscode.Tab | undefined, subject: Subject): boolean {
  return hasTitle(tab, titleOf(subject));
}
