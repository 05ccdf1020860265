"""The house's hooks in an agent's settings, beside whatever else the person keeps there."""

import json
import os
import re
import shutil
from contextlib import suppress
from functools import partial

from house_lsp import limits
from house_lsp.agents.outside.dialect import FOR_USER, Dialect, HookCommands, JsonObject
from house_lsp.agents.outside.setup import json_member
from house_lsp.errors import UsageError
from house_lsp.platform import files, shells
from house_lsp.rules.config.agents import AGENTS
from house_lsp.rules.text import decode, encode
from house_lsp.tuples import NamedTuple

HooksByEvent = dict[str, list[JsonObject]]

_PLUGIN_MARK = "// Written by `house init`"
_NO_ANSWER = "the gate gave no answer, so this call is blocked. Run: house doctor"


class HookFile(NamedTuple):
    """Where an agent looks for hooks: a JSON file that the house shares with the person, or a plugin of its own."""

    dialect: Dialect
    path: str
    for_user: bool = False

    @classmethod
    def of(cls, dialect: Dialect, root: str | None) -> "HookFile":
        """A workspace's file for an agent, or with no `root` the user's."""
        if root is None:
            return cls(dialect, dialect.user_settings(), for_user=True)
        return cls(dialect, os.path.join(root, dialect.SETTINGS))

    @property
    def shown(self) -> str:
        return self.path if self.for_user else self.dialect.SETTINGS

    def program(self) -> list[str]:
        """The words that start the house, or none if the file doesn't hold its hooks."""
        name = self.dialect.NAME
        if self._is_plugin():
            found = re.search(rf'(\[".*"), "hook", "{name}(?:{FOR_USER})?"\]', _read_text(self.path))
            with suppress(ValueError):
                return list(json.loads(f"{found[1]}]")) if found else []
            return []
        entry = next((entries[0] for entries in self._hooks(ours=True).values()), {})
        return program_in(entry.get("hooks", [entry])[0], name)

    def is_current(self) -> bool:
        """Whether it holds what `install` would write, for the program that it runs."""
        wanted = self._wanted(self.program())
        if isinstance(wanted, str):
            return _read_text(self.path).splitlines() == wanted.splitlines()
        return bool(self._hooks(ours=True) == wanted["hooks"]) and wanted.keys() <= read_json(self.path).keys()

    def check_writable(self) -> None:
        """Raises if `install` would harm what the person has there."""
        text = _read_text(self.path)
        if not self.program() and self._is_plugin() and text.strip() and not text.startswith(_PLUGIN_MARK):
            raise UsageError(
                f"{self.path} is a plugin that `house init` didn't write, and was left as it is. Rename it."
            )

    def install(self, program: list[str]) -> bool:
        """Put the house's hooks in place of any that it has there. Returns whether that changed anything."""
        self.check_writable()
        if self.program() == program and self.is_current():
            return False
        if isinstance(wanted := self._wanted(program), str):
            self._save(wanted)
            return True
        text, hooks = _read_text(self.path), self._hooks(ours=False)
        for name in wanted.keys() - {"hooks", *read_json(self.path)}:
            text = json_member.with_member(text, name, wanted[name])
        for event, entries in wanted["hooks"].items():
            hooks[event] = [*hooks.get(event, ()), *entries]
        self._save(json_member.with_member(text, "hooks", hooks))
        return True

    def remove(self) -> bool:
        """Take the house's hooks out, and the file if nothing else is in it. Returns whether there were any."""
        if not (program := self.program()):
            return False
        if not isinstance(wanted := self._wanted(program), str):
            bare = text = json_member.with_member(_read_text(self.path), "hooks", self._hooks(ours=False) or None)
            for name in wanted.keys() - {"hooks"}:
                bare = json_member.with_member(bare, name, None)
            if "".join(bare.split()) != "{}" or os.path.islink(self.path):
                self._save(text)
                return True
        os.unlink(self.path)
        self.remove_empty_folders()
        return True

    def remove_empty_folders(self) -> None:
        folder = self.path
        with suppress(OSError):
            for _ in range(self.dialect.SETTINGS.count("/")):
                os.rmdir(folder := os.path.dirname(folder))

    def _is_plugin(self) -> bool:
        return not self.path.endswith(".json")

    def _wanted(self, program: list[str]) -> JsonObject | str:
        """What the house would write for this program."""
        return self.dialect.settings(hook_commands(self.dialect, program, for_user=self.for_user))

    def _save(self, text: str) -> None:
        write(os.path.realpath(self.path), encode(text))

    def _hooks(self, *, ours: bool) -> HooksByEvent:
        """The house's own hooks, or all the rest. What has a shape that the house never writes is of the rest."""
        hooks = read_json(self.path).get("hooks", {})
        wanted = self._wanted(["house"])
        events = () if isinstance(wanted, str) else wanted["hooks"]
        if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event, []), list) for event in events):
            raise UsageError(
                f"`hooks` in {self.path} must map each event to a list, and was left as it is. Mend it first."
            )

        def is_kept(hook: object) -> bool:
            return bool(isinstance(hook, dict) and program_in(hook, self.dialect.NAME)) == ours

        def kept_part(entry: JsonObject) -> list[JsonObject]:
            """What stays of an entry, which is a hook or a group of them."""
            if not isinstance(entry, dict) or not isinstance(entry.get("hooks"), list) or not entry["hooks"]:
                return [entry] if is_kept(entry) else []
            return [entry | {"hooks": kept}] if (kept := list(filter(is_kept, entry["hooks"]))) else []

        parts: HooksByEvent = {}
        for event, entries in hooks.items():
            if not isinstance(entries, list) or not entries:
                if not ours:
                    parts[event] = entries
            elif kept := [found for entry in entries for found in kept_part(entry)]:
                parts[event] = kept
        return parts


def hook_commands(dialect: Dialect, program: list[str], *flags: str, for_user: bool = False) -> HookCommands:
    """The lines that run the hook. If it fails, even by being missing, they exit 2 before a tool and 1 elsewhere."""
    words = [*program, "hook", dialect.NAME + (FOR_USER if for_user else ""), *flags]
    where = f"{dialect.SETTINGS} in this project or its main checkout"
    if for_user:
        # A path of the person's choosing stays out of the shell line.
        where = f"{os.path.basename(dialect.user_settings())} in the user settings of {dialect.NAME}"
    what = f"each hook that runs house hook {dialect.NAME} from " if dialect.SETTINGS.endswith(".json") else ""
    gone = f"If house-lsp was uninstalled, delete {what}{where}."
    blocked, failed = f"house: {_NO_ANSWER}. {gone}", f"house: a hook failed. {gone}"
    # Cursor's CLI adds the payload to the end of the line, as a here-document.
    line = partial(shells.hook_line, as_one_command=dialect.NAME in ("cursor", *AGENTS["cursor"].borrows))
    return HookCommands(words, line(words, blocked, 2), line(words, failed, 1), blocked)


def program_in(hook: JsonObject, name: str) -> list[str]:
    """The words that start the house, if this hook is one of its own for the agent."""
    words = shells.words_in(str(hook.get("command")))
    program, call = words[:-2], words[-2:]
    is_house = program and re.search(r"\bhouse(_lsp|\.exe)?$", program[-1])
    return program if is_house and call in (["hook", name], ["hook", name + FOR_USER]) else []


def read_json(path: str) -> JsonObject:
    """An agent's settings, which may have comments. A missing file is empty."""
    try:
        return json_member.loads(_read_text(path))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} isn't valid JSON ({error}), and was left as it is. Mend it first.") from None


def _read_text(path: str) -> str:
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
        files.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
