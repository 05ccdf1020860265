// The review's lenses, and taking away those of a question that is over.

import * as vscode from "vscode";
import { SCHEME } from "./protocol";
import { isOn, onSetting } from "./registering";
import { reviewLenses } from "./reviewInline";
import type { Store } from "./store";
import { throttled } from "./throttle";

/** VS Code fetches lenses once their changes have paused for 250 ms. */
const REFRESH_MS = 400;
const AGAIN_MS = 1200;

export function provideLenses(store: Store): vscode.Disposable[] {
  const changed = new vscode.EventEmitter<void>();
  let again: NodeJS.Timeout | undefined;

  // An editor that loses the keyboard in those 250 ms, as it does to an answer's button, forgets to fetch them.
  // This event has it fetch the server's too.
  const refresh = throttled(REFRESH_MS, () => {
    changed.fire();
    clearTimeout(again);
    again = setTimeout(() => changed.fire(), AGAIN_MS);
  });

  return [
    vscode.languages.registerCodeLensProvider([{ scheme: "file" }, { scheme: SCHEME }], {
      onDidChangeCodeLenses: changed.event,
      provideCodeLenses: ({ uri, lineCount }) => {
        const file = store.hunksIn(uri);
        return file && isOn("inline") ? reviewLenses(file, lineCount) : [];
      },
    }),
    store.on(["view", "hunks"], refresh),
    onSetting("inline", refresh),
  ];
}
