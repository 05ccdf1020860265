"""For `house doctor`: whether each agent's hooks are there, whole, trusted and on."""

import json
import os
import shutil
import subprocess
import threading
from contextlib import suppress

from house_lsp import __version__
from house_lsp.agents.outside import settings, worktrees
from house_lsp.agents.outside.dialect import AGENTS, Dialect, Json, dialect_of, table_at
from house_lsp.errors import HouseError, describe
from house_lsp.workspace.paths import main_root, relative

_CODEX_SECONDS = 20
_SANDBOXED = "its hooks would run in the sandbox, where they can't reach the house, and every edit would be blocked"


def findings(root: str) -> list[tuple[str, bool, str]]:
    """For each agent: its name, whether all is well, and a sentence with the mend."""
    found = []
    for dialect in map(dialect_of, AGENTS):
        try:
            found.append((dialect.NAME, *_finding(root, dialect)))
        except (HouseError, OSError) as error:
            found.append((dialect.NAME, False, describe(error)))
    return found


def _finding(root: str, dialect: Dialect) -> tuple[bool, str]:
    init = f"`house init --agent {dialect.NAME}`"
    if not (hooks := settings.installed(_hooks_root(root, dialect), dialect)):
        return True, f"its hooks are missing, so {dialect.TITLE} isn't behind the gate here. {init} adds them."
    program = settings.program_in(next(iter(hooks.values()))[0]["hooks"][0], dialect)
    if not shutil.which(program[0]):
        return False, f"its hooks run {program[0]}, which is missing, so every edit is blocked. Run {init}."
    is_old = hooks == settings.of_first_release(dialect, program)
    if hooks != settings.wanted(dialect, program) and not is_old:
        return False, f"some hooks in {dialect.SETTINGS} are missing or changed, so edits may pass unseen. Run {init}."
    problem = {"claude": _claude, "codex": _codex, "gemini": _gemini}[dialect.NAME](root, dialect)
    well = f"{dialect.TITLE} is behind the gate, by the hooks in {dialect.SETTINGS}."
    if dialect.NAME == "gemini":
        well += f" Don't start it with --sandbox: {_SANDBOXED}."
    if is_old:
        lack = (
            ", so a conversation from --fork-session starts afresh" if "SessionStart" in dialect.hooks("", "") else ""
        )
        well += f" They are an earlier release's{lack}. Run {init}."
    return not problem, problem or well


def gated(root: str) -> list[str]:
    """The title of each agent that has the house's hooks here."""
    found = []
    for dialect in map(dialect_of, AGENTS):
        with suppress(HouseError, OSError):
            found += [dialect.TITLE] if settings.installed(_hooks_root(root, dialect), dialect) else []
    return found


def _hooks_root(root: str, dialect: Dialect) -> str:
    return root if settings.installed(root, dialect) else worktrees.hooks_root(root, main_root(root) or root, dialect)


def _claude(root: str, dialect: Dialect) -> str:
    home = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    managed = [
        f"{top}/managed-settings.json" for top in ("/etc/claude-code", "/Library/Application Support/ClaudeCode")
    ]
    for path in managed:
        if settings.read(path).get("allowManagedHooksOnly"):
            return f"its hooks are off: {path} sets allowManagedHooksOnly. Ask whoever manages this machine."
    own = os.path.join(_hooks_root(root, dialect), dialect.SETTINGS)
    for path in (*managed, own, f"{root}/.claude/settings.json", f"{home}/settings.json"):
        if (off := settings.read(path).get("disableAllHooks")) is not None:
            return f"its hooks are off: {path} sets disableAllHooks. Remove that line." if off else ""
    return ""


def _gemini(root: str, dialect: Dialect) -> str:
    home = os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")
    layers = {path: settings.read(path) for path in (os.path.join(root, dialect.SETTINGS), f"{home}/settings.json")}
    switches = {path: table_at(layer, "hooksConfig") for path, layer in layers.items()}
    deciding = next((path for path, switch in switches.items() if "enabled" in switch), None)
    if deciding and not switches[deciding]["enabled"]:
        return f"its hooks are off: {deciding} sets hooksConfig.enabled to false. Remove that line."
    names = {hook["name"] for groups in dialect.hooks("", "").values() for group in groups for hook in group["hooks"]}
    for path, switch in switches.items():
        if names.intersection(map(str, switch.get("disabled") or ())):
            return f"a hook is off: {path} lists it in hooksConfig.disabled. Run `/hooks enable-all` in Gemini CLI."
    boxes = {f"tools.sandbox in {path}": table_at(layer, "tools").get("sandbox") for path, layer in layers.items()}
    boxes = {"GEMINI_SANDBOX": os.environ.get("GEMINI_SANDBOX") or None} | boxes
    setting, box = next(((name, box) for name, box in boxes.items() if box is not None), ("", False))
    if (box.get("enabled") if isinstance(box, dict) else box) not in (None, False, "0", "false"):
        return f"{setting} turns its sandbox on, so {_SANDBOXED}. Turn that off for this folder."
    asks_trust = table_at(table_at(layers[f"{home}/settings.json"], "security"), "folderTrust").get("enabled", True)
    if asks_trust and os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") != "true" and not _gemini_trusts(root, home):
        return "its hooks are skipped, because the folder is untrusted. Start `gemini` here and trust the folder."
    return ""


def _gemini_trusts(root: str, home: str) -> bool:
    rules = settings.read(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or f"{home}/trustedFolders.json")
    for folder in sorted(rules, key=len, reverse=True):
        covered = os.path.dirname(folder) if rules[folder] == "TRUST_PARENT" else folder
        if relative(os.path.realpath(covered), root) is not None:
            return bool(rules[folder] != "DO_NOT_TRUST")
    return False


def _codex(root: str, dialect: Dialect) -> str:
    if not (program := shutil.which("codex")):
        return "codex isn't on PATH, so it can't be asked whether it trusts the hooks. Put it on PATH."
    if (listed := _codex_hooks(program, root)) is None:
        return "codex didn't list its hooks. Update it, and check them with `/hooks` in Codex."
    ours = [hook for hook in listed if settings.program_in(hook, dialect)]
    if not ours:
        return "Codex doesn't load its hooks. Start `codex` here and trust the folder, and leave features.hooks on."
    if any(hook.get("trustStatus") not in ("trusted", "managed") for hook in ours):
        return "its hooks are untrusted, so Codex skips them in silence. Start `codex` here and trust them in `/hooks`."
    if not all(hook.get("enabled") for hook in ours):
        return "some of its hooks are off. Start `codex` here and turn them on in `/hooks`."
    return ""


def _codex_hooks(program: str, root: str) -> list[Json] | None:
    """Trust hangs on a hash whose recipe is Codex's own, so Codex is asked."""
    messages = (
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "house-lsp", "version": __version__}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [root]}},
    )
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen([program, "app-server"], stdin=pipe, stdout=pipe, stderr=nowhere, bufsize=0) as server:
        assert server.stdin
        assert server.stdout
        watchdog = threading.Timer(_CODEX_SECONDS, server.terminate)
        watchdog.start()
        try:
            with suppress(OSError, ValueError, LookupError):
                server.stdin.write("".join(f"{json.dumps(message)}\n" for message in messages).encode())
                for reply in map(json.loads, server.stdout):
                    if reply.get("id") == 2:
                        return list(reply["result"]["data"][0]["hooks"])
        finally:
            watchdog.cancel()
            server.terminate()
    return None
