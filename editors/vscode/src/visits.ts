// The question or the session that the person last went to. It is the one they mean, of several on the same line.

import * as vscode from "vscode";

export class Visits {
  at?: string;
  private readonly went = new vscode.EventEmitter<string>();
  readonly onVisit = this.went.event;

  go(id: string): void {
    this.at = id;
    this.went.fire(id);
  }

  leave(): void {
    this.at = undefined;
  }
}
