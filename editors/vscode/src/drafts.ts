// The right side of a held change, which the person may type in. The server is told what it holds, and a yes applies that.

import * as vscode from "vscode";
import { Files } from "./documents";
import type { Server } from "./server";
import type { Store } from "./store";
import { key, SIDES } from "./uris";

const SAVED = "drafts";
/** With this mark VS Code reads and writes UTF-8, whatever `files.encoding` says. */
const BOM = "\ufeff";

export function provideDrafts(server: Server, store: Store, memory: vscode.Memento): vscode.Disposable[] {
  /** By `key`. Saving a draft writes no file, but the draft then outlasts its tab and the window. */
  const saved = new Map(memory.get<[string, string][]>(SAVED, []));
  const originals = new Map<string, string>();
  let told = new Set<string>();

  async function read(uri: vscode.Uri): Promise<Uint8Array> {
    const { text } = await server.request("house/document", { uri: key(uri) });
    originals.set(key(uri), text);
    return Buffer.from(BOM + (saved.get(key(uri)) ?? text));
  }

  async function write(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    saved.set(key(uri), new TextDecoder().decode(content));
    await memory.update(SAVED, [...saved]);
  }

  const editable = () =>
    store.view.questions.flatMap(({ files }) => files.filter((file) => file.editable).map((file) => file.afterUri));

  function tell(uri: string): void {
    const open = openDrafts().find((document) => key(document.uri) === key(uri) && document.isDirty);
    const text = open?.getText() ?? saved.get(key(uri));
    const same = text === undefined || withLf(text) === withLf(originals.get(key(uri)));
    void server.notify("house/amend", { uri, text: same ? null : text.replace(/(\r?\n)?$/, "\n") });
  }

  function changed({ uri }: vscode.TextDocument): void {
    if (uri.scheme === SIDES.draft)
      editable()
        .filter((side) => key(side) === key(uri))
        .forEach(tell);
  }

  /** A new server, or a new window's, hasn't heard of the drafts. */
  function catchUp(): void {
    const [before, uris] = [told, editable()];
    told = new Set(uris);
    const drafted = new Set([...saved.keys(), ...openDrafts().map(({ uri }) => key(uri))]);
    for (const uri of uris) if (!before.has(uri) && drafted.has(key(uri))) tell(uri);
    if (server.health.state !== "running") return;
    const wanted = new Set([...uris.map(key), ...openDrafts().map(({ uri }) => key(uri))]);
    const over = [...saved.keys()].filter((uri) => !wanted.has(uri));
    for (const uri of over) saved.delete(uri);
    if (over.length) void memory.update(SAVED, [...saved]);
  }

  return [
    vscode.workspace.registerFileSystemProvider(SIDES.draft, new Files(read, write), { isCaseSensitive: true }),
    vscode.workspace.onDidChangeTextDocument(({ document }) => changed(document)),
    vscode.workspace.onDidOpenTextDocument(changed),
    vscode.workspace.onDidCloseTextDocument(changed),
    store.on(["view"], catchUp),
  ];
}

export function openDrafts(): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(({ uri, isClosed }) => uri.scheme === SIDES.draft && !isClosed);
}

/** VS Code gives all of a document's lines the same end. */
function withLf(text: string | undefined): string | undefined {
  return text?.replace(/\r\n?/g, "\n");
}
