// Who wrote the cursor's line, at the end of that line. The hover, which the server makes, has the rest.

import * as vscode from "vscode";
import { named } from "./actions";
import { flash } from "./messages";
import type { Blame } from "./protocol";
import { command, isOn, onSetting } from "./registering";
import type { Server } from "./server";
import type { Store } from "./store";

/** A cursor that is passing through, or a person who is typing, asks nothing of the server. */
const PAUSE_MS = 250;

export function showBlame(server: Server, store: Store): vscode.Disposable[] {
  const look = vscode.window.createTextEditorDecorationType({
    after: {
      color: new vscode.ThemeColor("editorCodeLens.foreground"),
      margin: "0 0 0 3em",
      fontStyle: "italic",
      textDecoration: "none; position: absolute", // or the editor would scroll sideways for it
    },
  });
  let drawn: { editor: vscode.TextEditor; place: string } | undefined;
  let timer: NodeJS.Timeout | undefined;

  function ask({ document, selection }: vscode.TextEditor): Promise<Blame | null> {
    return server.request("house/blame", { uri: document.uri.toString(), line: selection.active.line });
  }

  function erase(): void {
    drawn?.editor.setDecorations(look, []);
    drawn = undefined;
  }

  async function draw(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (editor?.document.uri.scheme !== "file" || !isOn("lineBlame") || server.health.state !== "running") {
      return erase();
    }
    const place = placeOf(editor);
    const blame = await ask(editor).catch(() => null); // the status bar says if the server has stopped
    if (place !== placeOf(vscode.window.activeTextEditor)) return;
    if (!blame) return erase();
    const { end } = editor.document.lineAt(editor.selection.active.line).range;
    const renderOptions = { after: { contentText: blame.text } };
    editor.setDecorations(look, [{ range: new vscode.Range(end, end), renderOptions }]);
    drawn = { editor, place };
  }

  /** What was drawn for another line or another text goes at once. */
  function drawAtAPause(): void {
    if (drawn?.place !== placeOf(vscode.window.activeTextEditor)) erase();
    clearTimeout(timer);
    timer = setTimeout(draw, PAUSE_MS);
  }

  async function showPromptOfLine(): Promise<unknown> {
    const editor = vscode.window.activeTextEditor;
    const blame = editor && (await ask(editor));
    const [show] = blame ? named(blame, "showPrompt") : [];
    return show ? server.actions.run(show) : flash("No agent in this folder is known to have written this line.");
  }

  return [
    look,
    { dispose: () => clearTimeout(timer) },
    command("showPromptOfLine", showPromptOfLine),
    command("toggleLineBlame", () =>
      vscode.workspace.getConfiguration("house").update("lineBlame", !isOn("lineBlame"), true),
    ),
    vscode.window.onDidChangeActiveTextEditor(drawAtAPause),
    vscode.window.onDidChangeTextEditorSelection(drawAtAPause),
    vscode.workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme === "file" && drawAtAPause()),
    store.on(["status", "review"], drawAtAPause),
    onSetting("lineBlame", drawAtAPause),
  ];
}

function placeOf(editor: vscode.TextEditor | undefined): string {
  return `${editor?.document.uri} ${editor?.viewColumn} ${editor?.document.version} ${editor?.selection.active.line}`;
}
