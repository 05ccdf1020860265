"""`house doctor`: whatever could keep the house from working here, each with its mend."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Annotated, Any

from house_lsp.agents.outside.dialect import dialect_of
from house_lsp.agents.outside.flow import faults
from house_lsp.agents.outside.setup import health, worktrees
from house_lsp.cli.arguments import Option
from house_lsp.cli.context import Json, Root, emit, out, styled, workspace
from house_lsp.cli.printing import row, table
from house_lsp.errors import HouseError, describe
from house_lsp.gate import modes
from house_lsp.gate.house import House, user_settings
from house_lsp.gate.trust import project
from house_lsp.gate.upkeep import gc
from house_lsp.rules.config.parse import fields_by_key
from house_lsp.rules.config.policy import CONFIG
from house_lsp.rules.states import Health
from house_lsp.rules.text import counted, one_line
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.paths import config_folder, main_root, user_config_path
from house_lsp.workspace.sandbox import overlay
from house_lsp.workspace.watch import resident_process
from house_lsp.workspace.watch.client import changed_since


class HealthFinding(NamedTuple):
    """How one part of the set-up stands."""

    name: str
    state: Health
    message: str


class SettingInForce(NamedTuple):
    """One key's value, and where it came from: a file's path, `house mode`, HOUSE_MODE or "default"."""

    key: str
    value: Any
    source: str


def doctor(
    rebuild: Annotated[
        bool, Option("--rebuild", help="First work out the record's tables again from its facts.")
    ] = False,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Check the record, house.toml and the agents' hooks, and say what to mend."""
    folder = workspace(root)
    findings = [*_of_house(folder, rebuild), *_of_agents(folder)]
    healthy = all(finding.state != "problem" for finding in findings)
    settings = _settings_in_force(folder) if any(finding[:2] == ("config", "ok") for finding in findings) else []
    if as_json:
        document = {"ok": healthy, "root": folder, "findings": [finding._asdict() for finding in findings]}
        emit(document | {"settings": [setting._asdict() for setting in settings]})
    else:
        absent = health.absent(folder)
        for name, state, message in findings:
            if name not in absent or state == "problem":
                out.print(row(out, state, styled((f"{name}: ", "bold"), one_line(message))))
        if settings:
            _print_settings(settings, folder)
    sys.exit(0 if healthy else 1)


def _of_house(root: str, rebuild: bool) -> Iterator[HealthFinding]:
    try:
        house = House(root)
        gc.check_ledger(house)
        if rebuild:
            gc.rebuild_views(house)
    except Exception as error:  # whatever keeps the house from opening blocks every hook too
        yield HealthFinding("ledger", "problem", describe(error))
        return
    with house:
        yield HealthFinding("ledger", "ok", gc.describe_ledger(house))
        yield _tried("contents", lambda: f"the {gc.check_contents(house)} stored files that an undo may need are whole")
        yield from _of_caches(house)
        yield _tried("config", lambda: _config(house))
        if project.waits_for_trust(house):
            yield HealthFinding("trust", "note", project.NOT_TRUSTED)
        if modes.is_paused(house):
            yield HealthFinding("pause", "note", modes.PAUSE_REMINDER)
        yield _sandbox(house, health.gated(root))
        yield _watcher(house)
        if not shutil.which("git"):
            yield HealthFinding(
                "git", "note", "not on PATH, so the house copies every file before a command. Install git."
            )


def _of_caches(house: House) -> Iterator[HealthFinding]:
    """What hooks read beside the facts. It gets a line only if some of it had to go."""
    try:
        if count := gc.drop_unreadable_marks(house):
            yield HealthFinding(
                "marks", "note", f"dropped {counted(count, 'note')} between processes that couldn't be read"
            )
        if gc.drop_index_if_unreadable(house):
            lost = "What a command that runs now has changed so far isn't recorded"
            yield HealthFinding("index", "note", f"the workspace's index couldn't be read, and is built afresh. {lost}")
    except (HouseError, OSError) as error:
        yield HealthFinding("index", "problem", describe(error))


def _of_agents(root: str) -> Iterator[HealthFinding]:
    for name, is_well, message in health.findings(root):
        if not is_well:
            yield HealthFinding(name, "problem", message)
        else:
            yield HealthFinding(name, "ok" if health.is_gated(root, dialect_of(name)) else "note", message)
    with suppress(HouseError, OSError):  # settings that can't be read have their finding
        if finding := worktrees.finding(main_root(root) or root):
            yield HealthFinding("worktrees", *finding)
    if blocked := faults.summary(root):
        yield HealthFinding("hooks", "note", blocked)


def _tried(name: str, check: Callable[[], str]) -> HealthFinding:
    """`check` returns what is so, or raises."""
    try:
        return HealthFinding(name, "ok", check())
    except Exception as error:
        return HealthFinding(name, "problem", describe(error))


def _config(house: House) -> str:
    modes.mode_of(house, house.policy())
    path = user_config_path()
    own = f"Your own settings {'are' if os.path.exists(path) else 'would be'} in {path}"
    if not (folder := config_folder(house.root)):
        return f"no {CONFIG} in this project. {own}"
    if folder != house.root:
        return f"the main checkout's {folder}/{CONFIG} holds, and is valid. {own}"
    return f"{CONFIG} is valid. {own}"


def _settings_in_force(root: str) -> list[SettingInForce]:
    with House(root) as house:
        policy, override = house.policy(), modes.overriding_mode(house)
        sources = dict.fromkeys(user_settings(), user_config_path())
        sources |= dict.fromkeys(
            house.settings_in_force(house.project_settings()), f"{config_folder(house.root)}/{CONFIG}"
        )
    values = policy._asdict()
    if override:
        values["mode"], sources["mode"] = override
    for probes in ("checks", "capabilities"):
        values[probes] = [probe.name for probe in values[probes]]
    return [SettingInForce(key, values[field], sources.get(field, "default")) for key, field in fields_by_key().items()]


def _print_settings(settings: list[SettingInForce], root: str) -> None:
    rows = []
    for key, value, source in settings:
        shown = "your own settings" if source == user_config_path() else source.removeprefix(f"{root}/")
        rows.append((key, shown, json.dumps(value, ensure_ascii=False)))
    out.print()
    table(out, ("setting", "from", "value"), rows)


def _sandbox(house: House, gated: list[str]) -> HealthFinding:
    """Only the built-in agent's commands go through it."""
    if why := overlay.why_unavailable(house.root, house.state):
        return HealthFinding("sandbox", "note", f"{why}, so commands are observed")
    if not gated:
        return HealthFinding("sandbox", "ok", "the built-in agent's commands are held, and other agents' are observed")
    whose = " and ".join(f"{title}'s" for title in gated)
    observed = f"{whose} commands are observed: they run first, and you keep or revert what they changed"
    return HealthFinding("sandbox", "ok", f"{observed}. Only the built-in agent's are held")


def _watcher(house: House) -> HealthFinding:
    cursor, _ = changed_since(house.state, "")
    is_resident = resident_process.is_running(house.state)
    if cursor and changed_since(house.state, cursor)[1] is not None:
        return HealthFinding("watcher", "ok", "a background process tells hooks what changed")
    if is_resident:
        mend = "If it is on a local disk, raise fs.inotify.max_user_watches."
        return HealthFinding("watcher", "note", f"the workspace can't be watched, so hooks look at every file. {mend}")
    if resident_process.is_wanted():
        return HealthFinding(
            "watcher", "ok", "the next prompt starts a background process that tells hooks what changed"
        )
    return HealthFinding("watcher", "ok", "hooks look at every file before and after each command")
