// The life of `house lsp`, and the messages to and from it.

import * as vscode from "vscode";
import { CloseAction, ErrorAction, LanguageClient, State } from "vscode-languageclient/node";
import { findHouse, INSTALL } from "./executable";
import { type Action, type Notifications, type Result, SCHEME } from "./protocol";
import { plain } from "./text";

/** `problem` names the cause and the mend. */
export type Health = { state: "idle" | "starting" | "running" } | { state: "missing" | "stopped"; problem: string };

const MOST_RESTARTS = 3;
const RESTART_WINDOW_MS = 180_000;

export class Server {
  health: Health = { state: "idle" };
  readonly log = vscode.window.createOutputChannel("House", { log: true });

  private readonly healthChanged = new vscode.EventEmitter<Health>();
  readonly onHealth = this.healthChanged.event;
  private readonly resulted = new vscode.EventEmitter<Result>();
  /** Every command's result, whether a button, a lens or a quick fix ran it. */
  readonly onResult = this.resulted.event;
  private readonly notified = new vscode.EventEmitter<[string, unknown]>();

  private readonly methods = new Set<string>();
  private client?: LanguageClient;
  private turn = Promise.resolve();

  /** Listen before the first start. */
  on<M extends keyof Notifications>(method: M, listener: (params: Notifications[M]) => unknown): vscode.Disposable {
    this.methods.add(method);
    return this.notified.event(([name, params]) => name === method && listener(params as Notifications[M]));
  }

  restart(): Promise<void> {
    return (this.turn = this.turn.then(() => this.stop()).then(() => this.start()));
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    this.become({ state: "idle" });
    await client?.dispose().catch((error) => this.log.warn(`Stopping the server: ${error}`));
  }

  notify(method: string, params: object): void {
    if (this.client?.isRunning()) this.client.sendNotification(method, params).catch(() => {}); // the client logs it
  }

  async request<R>(method: string, params: object): Promise<R> {
    return (await this.running()).sendRequest<R>(method, params);
  }

  /** The server tells the person how it went. */
  async run(action: Pick<Action, "command" | "arguments">): Promise<void> {
    await this.running();
    await vscode.commands.executeCommand(action.command, ...action.arguments);
  }

  async running(): Promise<LanguageClient> {
    await this.turn;
    if (this.client?.isRunning()) return this.client;
    if ("problem" in this.health) throw new Error(plain(this.health.problem));
    throw new Error(this.client ? "house is starting. Try again." : "house needs a folder. Open one.");
  }

  private async start(): Promise<void> {
    const folders = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === "file");
    if (!folders.length) return;
    const setting = vscode.workspace.getConfiguration("house").get("path", "");
    const found = findHouse(
      setting,
      folders.map(({ uri }) => uri.fsPath),
    );
    if ("problem" in found) return this.become({ state: "missing", problem: `${found.problem} ${INSTALL}` });

    this.log.info(`Starting ${found.path} lsp`);
    const client = (this.client = this.create(found.path));
    try {
      await client.start();
    } catch (error) {
      this.log.error(String(error));
      this.become({ state: "stopped", problem: `\`${found.path} lsp\` didn't start. The log has what it printed.` });
    }
  }

  private create(command: string): LanguageClient {
    let started = false;
    let crashes: number[] = [];
    const client = new Client(
      "house",
      "House",
      { command, args: ["lsp"] },
      {
        documentSelector: [{ scheme: "file" }, { scheme: SCHEME }],
        initializationOptions: { plugin: true },
        initializationFailedHandler: () => false,
        outputChannel: this.log,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => {
            crashes = [...crashes.filter((at) => Date.now() - at < RESTART_WINDOW_MS), Date.now()];
            if (started && crashes.length <= MOST_RESTARTS) return { action: CloseAction.Restart, handled: true };
            if (started)
              this.become({ state: "stopped", problem: "The server keeps stopping. The log has what it printed." });
            return { action: CloseAction.DoNotRestart, handled: true };
          },
        },
        middleware: {
          executeCommand: async (name, args, next) => {
            const result: Result | undefined = await next(name, args);
            if (result) this.resulted.fire(result);
            return result;
          },
        },
      },
    );
    client.onDidChangeState(({ newState }) => {
      started ||= newState === State.Running;
      if (client !== this.client) return;
      if (newState === State.Running) this.become({ state: "running" });
      if (newState === State.Starting) this.become({ state: "starting" });
    });
    for (const method of this.methods) client.onNotification(method, (params) => this.notified.fire([method, params]));
    client.onRequest("house/input", async ({ title, prompt }: { title: string; prompt: string }) => {
      const options = { title: plain(`House: ${title}`), prompt: plain(prompt), ignoreFocusOut: true };
      return (await vscode.window.showInputBox(options)) ?? null;
    });
    return client;
  }

  private become(health: Health): void {
    this.healthChanged.fire((this.health = health));
  }
}

/** The library shows up to three pop-ups for one failed start. They go to the log, and `Health` says it once. */
class Client extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
