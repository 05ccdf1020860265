// The review's lenses, and taking away those of a question that is over.

import * as vscode from "vscode";
import { LensCommands } from "./lensCommands";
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
const MOMENTS = ["handed", "drawn"] as const;

export function provideLenses(server: Server, store: Store, sight: Sight): vscode.Disposable[] {
  const changed = new vscode.EventEmitter<void>();
  const commands = new LensCommands();
  let again: NodeJS.Timeout | undefined;

  // An editor that loses the keyboard in those 250 ms, as it does to an answer's button, forgets to fetch them.
  // This event has it fetch the server's too.
  const refresh = throttled(REFRESH_MS, () => {
    changed.fire();
    clearTimeout(again);
    again = setTimeout(() => changed.fire(), AGAIN_MS);
  });

  /** The lenses that VS Code was last handed for each document, by their provider. */
  const handed = new Map<string, Record<string, string>>();
  /** A lens with no command is resolved just as VS Code draws it, together with all the others in view. */
  const unresolved = new WeakMap<vscode.CodeLens, { uri: vscode.Uri; command?: vscode.Command }>();

  function report(moment: (typeof MOMENTS)[number], uri: vscode.Uri): void {
    sight.show("editor", `lenses ${moment} in ${uri}`, new Map([[LENSES, JSON.stringify(handed.get(String(uri)))]]));
  }

  /** Lenses that have just gone count too, since others take their place. */
  function noteHanded(provider: string, uri: vscode.Uri, lenses: vscode.CodeLens[]): void {
    const offers = JSON.stringify(lenses.map(({ command }) => command));
    handed.set(String(uri), { ...handed.get(String(uri)), [provider]: offers });
    report("handed", uri);
  }

  return [
    commands,
    server.onLenses(([uri, lenses]) => {
      noteHanded("server", uri, lenses);
      for (const lens of lenses) lens.command = commands.lasting(uri, lens.command);
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      handed.delete(String(uri));
      commands.forget(uri);
      for (const moment of MOMENTS) sight.show("editor", `lenses ${moment} in ${uri}`, new Map());
    }),
    vscode.languages.registerCodeLensProvider([{ scheme: "file" }, { scheme: SCHEME }], {
      onDidChangeCodeLenses: changed.event,
      provideCodeLenses: ({ uri, lineCount }) => {
        const file = store.hunksIn(uri);
        const lenses = file && isOn("inline") ? reviewLenses(file, lineCount) : [];
        noteHanded("review", uri, lenses);
        return lenses.map(({ range, command }) => {
          const lens = new vscode.CodeLens(range);
          unresolved.set(lens, { uri, command });
          return lens;
        });
      },
      resolveCodeLens: (lens) => {
        const { uri, command } = unresolved.get(lens)!;
        report("drawn", uri);
        return Object.assign(lens, { command: commands.lasting(uri, command) });
      },
    }),
    store.on(["view", "hunks"], refresh),
    onSetting("inline", refresh),
  ];
}
