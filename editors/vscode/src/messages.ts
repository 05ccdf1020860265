// Short words to the person.

import * as vscode from "vscode";
import { plain } from "./text";

const FLASH_MS = 6000;
let flashed: vscode.Disposable | undefined;

/** A line in the status bar, in place of the one before. */
export function flash(message: string): undefined {
  flashed?.dispose();
  flashed = vscode.window.setStatusBarMessage(plain(message), FLASH_MS);
}

export function say(message: string): undefined {
  void vscode.window.showInformationMessage(`house: ${message}`);
}
