// The life of `house lsp`, and the messages to and from it.

import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  ErrorCodes,
  LanguageClient,
  type MessageSignature,
  ResponseError,
  State,
} from "vscode-languageclient/node";
import { Actions } from "./actions";
import { findHouse, INSTALL, UPDATE } from "./executable";
import { type Asks, type Notifications, type Requests, SCHEME, VERSION } from "./protocol";
import { plain } from "./text";

/** `problem` names the cause and the mend. */
export type Health =
  { state: "idle" | "starting" | "running" } | { state: "missing" | "outdated" | "stopped"; problem: string };

const MOST_RESTARTS = 3;
const RESTART_WINDOW_MS = 180_000;

export class Server {
  health: Health = { state: "idle" };
  readonly log = vscode.window.createOutputChannel("House", { log: true });

  private readonly healthChanged = new vscode.EventEmitter<Health>();
  readonly onHealth = this.healthChanged.event;
  private readonly lensesFetched = new vscode.EventEmitter<[vscode.Uri, vscode.CodeLens[]]>();
  /** Fires just before VS Code is handed the server's lenses for a document. A listener may change them. */
  readonly onLenses = this.lensesFetched.event;
  private readonly notified = new vscode.EventEmitter<[string, unknown]>();

  private readonly methods = new Set<string>();
  private readonly repliers = new Map<string, (params: never) => Promise<unknown>>();
  private client?: LanguageClient;
  private turn = Promise.resolve();

  /** Runs the server's commands, whether a button, a lens or a quick fix asks for it. */
  readonly actions = new Actions(this);

  /** Listen before the first start. */
  on<M extends keyof Notifications>(method: M, listener: (params: Notifications[M]) => unknown): vscode.Disposable {
    this.methods.add(method);
    return this.notified.event(([name, params]) => name === method && listener(params as Notifications[M]));
  }

  /** The same, for a request of the server's. */
  reply<M extends keyof Asks>(method: M, handler: (params: Asks[M][0]) => Promise<Asks[M][1]>): vscode.Disposable {
    this.repliers.set(method, handler);
    return new vscode.Disposable(() => this.repliers.delete(method));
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

  async notify(method: string, params: object): Promise<void> {
    if (this.client?.isRunning()) await this.client.sendNotification(method, params).catch(() => {}); // the client logs it
  }

  async request<M extends keyof Requests>(method: M, params: Requests[M][0]): Promise<Requests[M][1]> {
    return (await this.running()).sendRequest(method, params);
  }

  async running(): Promise<LanguageClient> {
    await this.turn;
    while (this.health.state === "starting") await next(this.onHealth); // it crashed, and is on its way back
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
      if (isCurrent(client)) return;
      await this.stop();
      this.become({ state: "outdated", problem: `${found.path} is older than this extension. ${UPDATE}` });
    } catch (error) {
      this.log.error(String(error));
      if (this.health.state !== "stopped") this.become({ state: "stopped", problem: didNotStart(found.path) });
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
        initializationOptions: { plugin: true, protocol: VERSION, commandLinks: true },
        markdown: { isTrusted: { enabledCommands: ["house.showPrompt"] } },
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
          executeCommand: (command, [argument]) => this.actions.run({ command, arguments: [argument] }, "lens"),
          provideCodeLenses: async (document, token, next) => {
            const lenses = await next(document, token);
            if (lenses) this.lensesFetched.fire([document.uri, lenses]);
            return lenses;
          },
        },
      },
    );
    client.onDidChangeState(({ newState }) => {
      started ||= newState === State.Running;
      if (client !== this.client) return;
      if (newState === State.Running) this.become({ state: "running" });
      if (newState === State.Starting) this.become({ state: "starting" });
      if (newState === State.StartFailed) this.become({ state: "stopped", problem: didNotStart(command) });
    });
    for (const method of this.methods) client.onNotification(method, (params) => this.hear(client, method, params));
    for (const [method, handler] of this.repliers) {
      client.onRequest(method, (params) => handler(params as never).finally(() => this.actions.noteReply()));
    }
    return client;
  }

  private hear(client: LanguageClient, method: string, params: unknown): void {
    if (client === this.client && isCurrent(client)) this.notified.fire([method, params]);
  }

  private become(health: Health): void {
    this.healthChanged.fire((this.health = health));
  }
}

function isCurrent({ initializeResult }: LanguageClient): boolean {
  return initializeResult?.capabilities.experimental?.house?.protocol >= VERSION;
}

function didNotStart(program: string): string {
  return `\`${program} lsp\` didn't start. The log has what it printed.`;
}

function next<T>(event: vscode.Event<T>): Promise<T> {
  return new Promise((resolve) => {
    const listener = event((value) => {
      listener.dispose();
      resolve(value);
    });
  });
}

/** The library shows up to three pop-ups for one failed start. They go to the log, and `Health` says it once. */
class Client extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  /** Lenses or actions that were asked of a server which has just died or stopped are asked again of the next. */
  override handleFailedRequest<T>(
    type: MessageSignature,
    token: vscode.CancellationToken | undefined,
    error: unknown,
    nothing: T,
    ...more: [boolean?, boolean?]
  ): T {
    const isUnwritten = error instanceof ResponseError && error.code === ErrorCodes.MessageWriteError;
    if (isUnwritten || !this.isRunning()) return nothing;
    return super.handleFailedRequest(type, token, error, nothing, ...more);
  }
}
