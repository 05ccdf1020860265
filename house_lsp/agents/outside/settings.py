"""The house's hooks in an agent's settings, beside whatever else the person keeps there."""

import os
import re
import shlex
import shutil
import sys
from contextlib import suppress

from house_lsp import limits
from house_lsp.agents.outside import json_member
from house_lsp.agents.outside.dialect import Dialect, Json
from house_lsp.errors import UsageError
from house_lsp.rules.text import decode, encode

Hooks = dict[str, list[Json]]

_BLOCKED = "the gate gave no answer, so this call is blocked. Run: house doctor"


def own_program() -> list[str]:
    """The words that start this house. An agent's PATH may not hold it."""
    if os.path.basename(sys.argv[0]) == "house":
        return [os.path.abspath(sys.argv[0])]
    return [sys.executable, "-P", "-m", "house_lsp"]


def wanted(dialect: Dialect, program: list[str], *flags: str) -> Hooks:
    """However the command fails, even by being missing, it exits 2 before a tool and 1 elsewhere."""
    command = shlex.join([*program, "hook", dialect.NAME, *flags])
    gone = (
        f"If house-lsp was uninstalled, delete each hook that runs house hook {dialect.NAME} from {dialect.SETTINGS} "
        "in this project or its main checkout."
    )
    return dialect.hooks(_or_say(command, f"{_BLOCKED}. {gone}", 2), _or_say(command, f"a hook failed. {gone}", 1))


def of_first_release(dialect: Dialect, program: list[str]) -> Hooks:
    """These gate as well as today's."""
    command = shlex.join([*program, "hook", dialect.NAME])
    hooks = dialect.hooks(_or_say(command, _BLOCKED, 2), f"{command} || exit 1")
    return {event: groups for event, groups in hooks.items() if event != "SessionStart"}


def read(path: str) -> Json:
    try:
        return json_member.loads(_text(path))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} isn't valid JSON ({error}), and was left as it is. Mend it first.") from None


def installed(root: str, dialect: Dialect) -> Hooks:
    return _only(_hooks_in(os.path.join(root, dialect.SETTINGS)), dialect, ours=True)


def program_in(hook: Json, dialect: Dialect) -> list[str]:
    """The words that start the house, if this hook is one of its own."""
    found = re.match(rf"(.*\bhouse(?:_lsp)?['\"]?) hook {dialect.NAME}(?: \|\||$)", str(hook.get("command")))
    with suppress(ValueError):
        return shlex.split(found[1]) if found else []
    return []


def replace(root: str, dialect: Dialect, ours: Hooks) -> bool:
    """Make these the house's hooks, and say whether that changed anything."""
    path = os.path.join(root, dialect.SETTINGS)
    present = _hooks_in(path)
    if _only(present, dialect, ours=True) == ours:
        return False
    hooks = _only(present, dialect, ours=False)
    for event, groups in ours.items():
        hooks[event] = [*hooks.get(event, ()), *groups]
    text = json_member.with_member(_text(path), "hooks", hooks or None)
    if "".join(text.split()) == "{}" and not os.path.islink(path):
        os.unlink(path)
        with suppress(OSError):
            os.rmdir(os.path.dirname(path))
    else:
        write(os.path.realpath(path), encode(text))
    return True


def _or_say(command: str, message: str, status: int) -> str:
    script = f'echo "house: {message}" >&2; exit {status}'
    return f"{command} || {shlex.join(['sh', '-c', script])}"


def _hooks_in(path: str) -> Hooks:
    hooks = read(path).get("hooks", {})
    if not isinstance(hooks, dict) or not all(isinstance(hooks[name], list) for name in hooks if name[:1].isupper()):
        raise UsageError(f"`hooks` in {path} must map each event to a list, and was left as it is. Mend it first.")
    return hooks


def _only(hooks: Hooks, dialect: Dialect, *, ours: bool) -> Hooks:
    """The house's own hooks, or all the rest. What has a shape that the house never writes is of the rest."""

    def part(group: Json) -> Json | None:
        if not isinstance(group, dict) or not isinstance(group.get("hooks"), list) or not group["hooks"]:
            return None if ours else group
        kept = [hook for hook in group["hooks"] if bool(isinstance(hook, dict) and program_in(hook, dialect)) == ours]
        return group | {"hooks": kept} if kept else None

    parts: Hooks = {}
    for event, groups in hooks.items():
        if not isinstance(groups, list) or not groups:
            parts |= {} if ours else {event: groups}
        elif kept := [found for found in map(part, groups) if found is not None]:
            parts[event] = kept
    return parts


def _text(path: str) -> str:
    if not os.path.exists(path):
        return ""
    if not os.path.isfile(path) or os.path.getsize(path) > limits.TEXT_BYTES:
        raise UsageError(f"{path} isn't a file under {limits.size(limits.TEXT_BYTES)}. Move it aside.")
    with open(path, "rb") as file:
        return decode(file.read())


def write(path: str, data: bytes) -> None:
    """Replace a file of the person's whole, or not at all."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = f"{path}.{os.getpid()}.draft"
    try:
        with open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(path, draft)
            file.write(data)
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
