// Waiting for what VS Code does in its own time.

import type * as vscode from "vscode";

/** Resolves once `isSo` holds, which is asked at each event, or when the time is up. */
export function eventually(event: vscode.Event<unknown>, isSo: () => boolean, ms: number): Promise<void> {
  if (isSo()) return Promise.resolve();
  return new Promise((resolve) => {
    const listener = event(() => isSo() && finish());
    const timer = setTimeout(finish, ms);
    function finish(): void {
      listener.dispose();
      clearTimeout(timer);
      resolve();
    }
  });
}
