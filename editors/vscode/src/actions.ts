// Running the server's commands. It tells the person how each went.

import { setImmediate } from "node:timers/promises";
import * as vscode from "vscode";
import { ResponseError } from "vscode-languageclient/node";
import type { Action, ActionName, Call, Offer, Result } from "./protocol";

/** What running a command needs of the server. */
interface Connection {
  log: vscode.LogOutputChannel;
  request(method: "workspace/executeCommand", call: Call): Promise<Result>;
}

/** Where the person gave a command. What is `named` was chosen by its name, from a list or a message. */
export type Origin = "editor" | "lens" | "list" | "named";

/** Adds what only the editor knows to a call, or returns nothing to call it off. */
type Amendment = (call: Call, origin: Origin) => Call | undefined | Promise<Call | undefined>;

export class Actions {
  private readonly resulted = new vscode.EventEmitter<[Result, Call]>();
  readonly onResult = this.resulted.event;

  private readonly amendments = new Set<Amendment>();
  /** The calls that have no result yet, by their command and arguments. */
  private readonly underWay = new Map<string, Promise<unknown>>();

  constructor(private readonly server: Connection) {}

  amend(amendment: Amendment): vscode.Disposable {
    this.amendments.add(amendment);
    return new vscode.Disposable(() => this.amendments.delete(amendment));
  }

  /** A call that is still under way isn't made again, as by a double click. The status bar says so until it is done. */
  async run(call: Call | undefined, origin: Origin = "editor"): Promise<Result | undefined> {
    if (!call) return undefined;
    const id = JSON.stringify([call.command, call.arguments]);
    // The person's reply to the earlier call may have arrived together with this one, and is heard first.
    if (this.underWay.has(id)) await setImmediate();
    const earlier = this.underWay.get(id);
    if (earlier) return void vscode.window.setStatusBarMessage("The house is still working on that.", earlier);
    const running = this.amendAndSend(call, origin);
    this.underWay.set(id, running);
    try {
      return await running;
    } finally {
      if (this.underWay.get(id) === running) this.underWay.delete(id);
    }
  }

  /** The person has replied to a box or a dialog, so whatever they ask for next is no repeat of what opened it. */
  noteReply(): void {
    this.underWay.clear();
  }

  private async amendAndSend(call: Call, origin: Origin): Promise<Result | undefined> {
    let amended: Call | undefined = call;
    for (const amendment of this.amendments) amended &&= await amendment(amended, origin);
    const result = amended && (await this.send(amended));
    if (result) this.resulted.fire([result, call]);
    return result;
  }

  private async send({ command, arguments: given }: Call): Promise<Result | undefined> {
    try {
      return await this.server.request("workspace/executeCommand", { command, arguments: given });
    } catch (error) {
      if (!(error instanceof ResponseError)) throw error;
      // A command never replies with an error, so the server has stopped. The status bar says so.
      this.server.log.warn(`${command} got no reply: ${error.message}`);
      return undefined;
    }
  }
}

export function named(offer: Offer | undefined, ...names: ActionName[]): Action[] {
  return offer?.actions.filter(({ name }) => names.includes(name)) ?? [];
}

/** For a `when` clause to match. */
export function namesOf(...offers: Offer[]): string {
  return offers.flatMap(({ actions }) => actions.map(({ name }) => name)).join(" ");
}

export function withArguments<C extends Call>(call: C, more: object): C {
  return { ...call, arguments: [{ ...call.arguments[0], ...more }] };
}

/** One action for the hunks of several. */
export function joined(actions: Action[]): Action | undefined {
  return actions[0] && withArguments(actions[0], { hunks: actions.flatMap((action) => action.arguments[0].hunks) });
}
