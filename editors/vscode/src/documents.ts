// The documents that only the server has: timelines, outputs, and the sides of a diff.

import * as vscode from "vscode";
import { SCHEME } from "./protocol";
import type { Server } from "./server";
import { key, SIDES } from "./uris";

export function provideDocuments(server: Server): vscode.Disposable[] {
  const changed = new Map(
    [SCHEME, SIDES.text].map((scheme) => [scheme as string, new vscode.EventEmitter<vscode.Uri>()]),
  );
  /** What a new server no longer has stays as it was shown. */
  async function text(uri: vscode.Uri): Promise<string> {
    const shown = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
    try {
      return (await server.request("house/document", { uri: key(uri) })).text;
    } catch (error) {
      if (shown) return shown.getText();
      throw error;
    }
  }
  const bytes = new Files(async (uri) =>
    Buffer.from((await server.request("house/bytes", { uri: key(uri) })).base64, "base64"),
  );

  function fetchAgain(wanted: (uri: vscode.Uri) => boolean): void {
    for (const { uri } of vscode.workspace.textDocuments) if (wanted(uri)) changed.get(uri.scheme)?.fire(uri);
  }

  return [
    ...[...changed].map(([scheme, { event }]) =>
      vscode.workspace.registerTextDocumentContentProvider(scheme, {
        onDidChange: event,
        provideTextDocumentContent: text,
      }),
    ),
    vscode.workspace.registerFileSystemProvider(SIDES.bytes, bytes, { isCaseSensitive: true, isReadonly: true }),
    server.on("house/documentChanged", ({ uri }) => fetchAgain((open) => key(open) === key(uri))),
    // A new server doesn't know which documents to report on until they are fetched from it.
    server.onHealth(({ state }) => fetchAgain(() => state === "running")),
    vscode.workspace.onDidChangeTextDocument(followTimeline),
  ];
}

/** A timeline that was scrolled to its end stays there as it grows. */
function followTimeline({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
  const [change] = contentChanges;
  if (document.languageId !== "house-timeline" || !change) return;
  const end = document.lineAt(document.lineCount - 1).range;
  for (const editor of vscode.window.visibleTextEditors) {
    const lastSeen = editor.visibleRanges.at(-1)?.end.line ?? 0;
    if (editor.document === document && lastSeen >= change.range.end.line - 1) editor.revealRange(end);
  }
}

/** VS Code takes a picture, or a text that can be typed in, only from a file system. This one has no folders. */
export class Files implements vscode.FileSystemProvider {
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;
  readonly watch = () => new vscode.Disposable(() => {});
  readonly readDirectory = () => [];
  readonly createDirectory = refuse;
  readonly delete = refuse;
  readonly rename = refuse;

  constructor(
    readonly readFile: (uri: vscode.Uri) => Promise<Uint8Array>,
    readonly writeFile: (uri: vscode.Uri, content: Uint8Array) => void | Thenable<void> = refuse,
  ) {}

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    return { type: vscode.FileType.File, ctime: 0, mtime: 0, size: (await this.readFile(uri)).length };
  }
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
