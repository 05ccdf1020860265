// The review's lenses, and taking away those of a question that is over.

import * as vscode from "vscode";
import { SCHEME } from "./protocol";
import { isOn, onSetting } from "./registering";
import { reviewLenses } from "./reviewInline";
import type { Server } from "./server";
import { LENSES, type Sight } from "./sight";
import type { Store } from "./store";
import { throttled } from "./throttle";

/** VS Code fetches lenses once their changes have paused for 250 ms. */
const REFRESH_MS = 400;
const AGAIN_MS = 1200;

export function provideLenses(server: Server, store: Store, sight: Sight): vscode.Disposable[] {
  const changed = new vscode.EventEmitter<void>();
  let again: NodeJS.Timeout | undefined;

  // An editor that loses the keyboard in those 250 ms, as it does to an answer's button, forgets to fetch them.
  // This event has it fetch the server's too.
  const refresh = throttled(REFRESH_MS, () => {
    changed.fire();
    clearTimeout(again);
    again = setTimeout(() => changed.fire(), AGAIN_MS);
  });

  /** Lenses that have just gone count too, since others take their place. */
  function noteDrawn(whose: string, uri: vscode.Uri, lenses: vscode.CodeLens[]): void {
    const commands = JSON.stringify(lenses.map(({ command }) => command));
    sight.show("editor", `${whose} lenses of ${uri}`, new Map([[LENSES, commands]]));
  }

  return [
    server.onLenses(([uri, lenses]) => noteDrawn("server", uri, lenses)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      for (const whose of ["server", "review"]) sight.show("editor", `${whose} lenses of ${uri}`, new Map());
    }),
    vscode.languages.registerCodeLensProvider([{ scheme: "file" }, { scheme: SCHEME }], {
      onDidChangeCodeLenses: changed.event,
      provideCodeLenses: ({ uri, lineCount }) => {
        const file = store.hunksIn(uri);
        const lenses = file && isOn("inline") ? reviewLenses(file, lineCount) : [];
        noteDrawn("review", uri, lenses);
        return lenses;
      },
    }),
    store.on(["view", "hunks"], refresh),
    onSetting("inline", refresh),
  ];
}
