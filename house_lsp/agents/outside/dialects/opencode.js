// Written by `house init`, and removed by `house init --remove`.
// It hands opencode's events to `house hook`, and does as the answer says. Every rule is in the house.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const COMMAND = null;
const BLOCKED = null;
const HARMLESS = null;
const ERRANDS = ["title", "summary", "compaction"]; // opencode's own calls of the model, which are no steps

export const House = async ({ client, directory }) => {
  if (process.env.HOUSE_ROLL_CALL) console.error("house: loaded");
  // The user's copy and the projects' copies may all be loaded. The last serves, since a project's is loaded last.
  const copies = (globalThis[Symbol.for("house-lsp")] ??= new WeakMap());
  copies.set(client, COMMAND);
  const headless = process.argv.slice(2).includes("run");
  const sessions = new Map();
  let ending = Promise.resolve();

  // A subagent has a session of its own, below the person's.
  async function sessionOf(id) {
    if (!sessions.has(id)) {
      const parent = (await client.session.get({ path: { id } })).data?.parentID;
      const top = parent ? (await sessionOf(parent)).top : id;
      if (!sessions.has(id)) sessions.set(id, { top, running: new Set() });
    }
    return sessions.get(id);
  }

  function show(message) {
    if (headless) console.error(message);
    else client.tui.showToast({ body: { message, variant: "warning", duration: 15000 } }).catch(() => {});
  }

  async function ask(event, id, fields) {
    if (copies.get(client) !== COMMAND) return {};
    const { top, running } = await sessionOf(id);
    const common = { hook_event_name: event, session_id: top, cwd: directory, pid: process.pid, headless };
    const hook = spawn(COMMAND[0], COMMAND.slice(1), { cwd: directory, windowsHide: true });
    let answer;
    let errors = "";
    running.add(hook);
    const status = await new Promise((resolve) => {
      hook.on("error", resolve).on("close", resolve);
      // A hook that waits says so in a line before its answer.
      createInterface({ input: hook.stdout }).on("line", (line) => {
        try {
          answer = JSON.parse(line);
          if (answer.shown) show(answer.shown);
        } catch {
          answer = undefined;
        }
      });
      hook.stderr.setEncoding("utf8").on("data", (text) => (errors += text));
      hook.stdin.on("error", () => {}).end(JSON.stringify({ ...common, agent_id: top === id ? "" : id, ...fields }));
    });
    running.delete(hook);
    return status === 0 && answer ? answer : { decision: "deny", told: `${errors}${BLOCKED}`, failed: true };
  }

  // Only before a tool does a failure block.
  async function tell(event, id, fields) {
    const answer = await ask(event, id, fields).catch(() => ({ failed: true }));
    if (answer.failed && event === "prompt") show(answer.told ?? BLOCKED);
    return answer.failed ? {} : answer;
  }

  // Without the settings of the person's own prompt, this would take the session out of plan mode.
  function goOn(id, text, how) {
    const body = { ...sessions.get(id).settings, parts: [{ type: "text", text }], noReply: how === "prompt" };
    return client.session[how]({ path: { id }, body });
  }

  async function end(id) {
    const session = await sessionOf(id);
    const { error, busy } = session;
    Object.assign(session, { error: undefined, busy: false });
    if (error) session.running.forEach((hook) => hook.kill());
    if (!busy) return;
    const { decision, told } = await tell("idle", id, { error });
    if (decision === "block") await goOn(id, told, "promptAsync");
  }

  const call = ({ tool, callID }, args) => ({ tool_name: tool, tool_use_id: callID, tool_input: args });

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      await ending;
      const settings = { agent: message.agent, model: message.model, variant: message.model?.variant };
      Object.assign(await sessionOf(sessionID), { settings, busy: true });
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored);
      const { told } = await tell("prompt", sessionID, { prompt: typed.map((part) => part.text).join("\n") });
      const id = `${parts.at(-1)?.id ?? message.id.replace("msg", "prt")}h`;
      if (told) parts.push({ id, sessionID, messageID: message.id, type: "text", text: told, synthetic: true });
    },
    "chat.params": async ({ sessionID, agent }) => {
      if (!ERRANDS.includes(agent)) await tell("step", sessionID);
    },
    "tool.execute.before": async (input, { args }) => {
      if (HARMLESS.includes(input.tool)) return;
      const { decision, told } = await ask("before", input.sessionID, call(input, args));
      if (decision === "deny") throw new Error(told);
    },
    "tool.execute.after": async (input, result) => {
      if (input.tool === "todowrite") await tell("planned", input.sessionID, call(input, input.args));
      if (HARMLESS.includes(input.tool)) return;
      const { told } = await tell("after", input.sessionID, { ...call(input, input.args), exit: result?.metadata?.exit });
      if (told && Array.isArray(result.content)) result.content.push({ type: "text", text: told });
      else if (told) result.output += `\n\n${told}`;
    },
    // `opencode run` ends as soon as the session is idle, so this is the last moment to keep it going.
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      const { decision, told } = await tell("said", sessionID, { text });
      if (decision === "block") await goOn(sessionID, told, "prompt");
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      if (type === "session.error" && sessions.has(id)) sessions.get(id).error = properties.error?.name ?? "Error";
      if (type === "session.compacted") await tell("compacted", id);
      if (type === "session.idle") ending = ending.then(() => end(id)).catch(() => {});
    },
    dispose: () => ending,
  };
};
