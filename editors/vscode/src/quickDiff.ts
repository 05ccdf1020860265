// The gutter's marks and their peek, which VS Code draws for any source control. The review is one while it has files.

import * as vscode from "vscode";
import { onEditors } from "./drawing";
import { link } from "./registering";
import type { Store } from "./store";
import { key, plainEditors, side } from "./uris";

export function provideQuickDiff(store: Store): vscode.Disposable[] {
  let source: { control: vscode.SourceControl; group: vscode.SourceControlResourceGroup } | undefined;
  /** The original that VS Code was last given for each file. */
  const given = new Map<string, string>();

  function original(uri: vscode.Uri): vscode.Uri | undefined {
    const [file, base] = [store.unreviewed.get(key(uri)), store.hunksIn(uri)?.baseUri];
    return file && base && uri.scheme === "file" && !file.binary ? side(file, base) : undefined;
  }

  function list(): void {
    if (!store.unreviewed.size) return dispose();
    if (!source) {
      const control = vscode.scm.createSourceControl("house", "House");
      control.inputBox.visible = false;
      control.count = 0; // the side view's icon has the count
      source = { control, group: control.createResourceGroup("review", "To Review") };
    }
    source.group.resourceStates = [...store.unreviewed.values()].map((file) => ({
      resourceUri: vscode.Uri.parse(file.fileUri),
      decorations: { tooltip: file.detail, strikeThrough: file.status === "deleted" },
      command: link("Show Diff", "showFileReview", vscode.Uri.parse(file.uri)),
    }));
    point();
  }

  function provideOriginalResource(uri: vscode.Uri): vscode.Uri | undefined {
    given.set(String(uri), String(original(uri)));
    return original(uri);
  }

  /** VS Code asks for a file's original again only when the provider is replaced. */
  function point(): void {
    const isStale = ({ document: { uri } }: vscode.TextEditor) =>
      given.has(String(uri)) && given.get(String(uri)) !== String(original(uri));
    if (!source || (source.control.quickDiffProvider && !plainEditors().some(isStale))) return;
    given.clear();
    source.control.quickDiffProvider = undefined;
    source.control.quickDiffProvider = { provideOriginalResource };
  }

  function dispose(): void {
    source?.control.dispose();
    source = undefined;
  }

  return [{ dispose }, store.on(["review"], list), store.on(["hunks"], point), ...onEditors(point)];
}
