// Drives the hook runner in Cursor's SDK, which loads the settings, builds each payload and runs each hook.
// Usage: node cursor_runner.cjs SDK_FOLDER stdin|heredoc ROOT...   Each line of input is one event, and gets one line.
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const readline = require("node:readline");

const [sdk, transport, ...roots] = process.argv.slice(2);
const ENTRY = "./src/agent/local-executor.ts";

// The SDK starts its runner only inside an agent, which needs an account. So the bundle is loaded with one more export.
// The short names here are those of the version that rules.mk pins.
function loadChanged(name, change) {
  const file = path.join(sdk, "dist/cjs", name);
  const loaded = new Module(file);
  loaded.filename = file;
  loaded.paths = Module._nodeModulePaths(path.dirname(file));
  loaded._compile(change(fs.readFileSync(file, "utf8")), file);
  return loaded.exports;
}

async function hooksRuntimeFactory() {
  const bundle = loadChanged("index.js", (text) => text.replace("module.exports=a})();", "module.exports=i})();"));
  await bundle.e(596);
  const exported = "{createHooksRuntime:()=>uH,createLocalExecutor:";
  const chunk = loadChanged("931.js", (text) => text.replace("{createLocalExecutor:", exported));
  Object.assign(bundle.m, chunk.modules);
  return bundle(ENTRY).createHooksRuntime;
}

async function main() {
  const create = await hooksRuntimeFactory();
  const options = { useCommandHookStdinTransport: transport === "stdin", includeEnterpriseHooks: false };
  const [runtime, ...others] = await Promise.all(roots.map((root) => create({ projectRoot: root }, options)));
  runtime.hooksConfig.repoHooks = others.map((other) => ({ repoPath: other.workspacePath, ...other.hooksConfig }));
  const { hookExecutor } = runtime.createSessionRuntime();
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const { step, request, parent } = JSON.parse(line);
    if (parent) hookExecutor.setTranscriptParentConversationId(request.conversation_id, parent);
    const failures = [];
    const answer = await hookExecutor.executeHookForStep(step, request, { onCommandFailure: (f) => failures.push(f) });
    console.log(JSON.stringify({ answer: answer ?? null, failures }));
  }
}

main();
