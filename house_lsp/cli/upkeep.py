"""`house doctor`."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Annotated, NamedTuple

import typer

from house_lsp.cli.context import Json, Root, emit, out, styled, workspace
from house_lsp.cli.printing import row
from house_lsp.errors import HouseError, describe
from house_lsp.gate.house import House
from house_lsp.gate.upkeep import gc
from house_lsp.rules.config.policy import CONFIG
from house_lsp.rules.states import Health
from house_lsp.rules.text import one_line
from house_lsp.workspace.paths import config_folder, main_root
from house_lsp.workspace.sandbox import overlay
from house_lsp.workspace.watch import resident_process
from house_lsp.workspace.watch.client import changed_since


class Finding(NamedTuple):
    name: str
    state: Health
    message: str


def doctor(
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="First derive the ledger's views from its facts again.")
    ] = False,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Check the ledger, the contents, house.toml, the sandbox, the watcher and the agents' hooks."""
    from house_lsp.agents.outside.setup import health, worktrees

    folder = workspace(root)
    found = list(_of_house(folder, rebuild, health.gated(folder)))
    found += [Finding(name, "ok" if fine else "problem", said) for name, fine, said in health.findings(folder)]
    with suppress(HouseError, OSError):  # settings that can't be read have their finding
        found += [Finding("worktrees", *said)] if (said := worktrees.finding(main_root(folder) or folder)) else []
    healthy = all(finding.state != "problem" for finding in found)
    if as_json:
        emit({"ok": healthy, "root": folder, "findings": [finding._asdict() for finding in found]})
    else:
        absent = health.absent(folder)
        for name, state, message in (one for one in found if one.name not in absent or one.state != "ok"):
            out.print(row(out, state, styled((f"{name}: ", "bold"), one_line(message))))
    raise typer.Exit(0 if healthy else 1)


def _of_house(root: str, rebuild: bool, gated: list[str]) -> Iterator[Finding]:
    try:
        house = House(root)
        gc.check_ledger(house)
        if rebuild:
            gc.rebuild_views(house)
    except (HouseError, OSError) as error:
        yield Finding("ledger", "problem", describe(error))
        return
    with house:
        yield Finding("ledger", "ok", gc.describe_ledger(house))
        yield _tried("contents", lambda: f"the {gc.check_contents(house)} that undo needs are whole")
        yield _tried("config", lambda: _config(house))
        yield _sandbox(house, gated)
        yield _watcher(house)
        if not shutil.which("git"):
            yield Finding("git", "note", "not on PATH, so the house copies every file before a command. Install git.")


def _tried(name: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(name, "ok", check())
    except (HouseError, OSError) as error:
        return Finding(name, "problem", describe(error))


def _config(house: House) -> str:
    house.policy()
    if not (folder := config_folder(house.root)):
        return f"no {CONFIG}, so the defaults hold"
    return (
        f"{CONFIG} is valid" if folder == house.root else f"the main checkout's {folder}/{CONFIG} holds, and is valid"
    )


def _sandbox(house: House, gated: list[str]) -> Finding:
    """Only the built-in agent's commands go through it."""
    if why := overlay.why_unavailable(house.root, house.state):
        return Finding("sandbox", "note", f"{why}, so commands are observed")
    if not gated:
        return Finding("sandbox", "ok", "the built-in agent's commands are held, and other agents' are observed")
    whose = " and ".join(f"{title}'s" for title in gated)
    observed = f"{whose} commands are observed: they run first, and you keep or revert what they changed"
    return Finding("sandbox", "ok", f"{observed}. Only the built-in agent's are held")


def _watcher(house: House) -> Finding:
    cursor, _ = changed_since(house.state, "")
    is_resident = resident_process.is_running(house.state)
    if cursor and changed_since(house.state, cursor)[1] is not None:
        return Finding("watcher", "ok", "a background process tells hooks what changed")
    if is_resident:
        mend = "If it is on a local disk, raise fs.inotify.max_user_watches."
        return Finding("watcher", "note", f"the workspace can't be watched, so hooks sweep it. {mend}")
    if resident_process.is_wanted():
        return Finding("watcher", "ok", "the next prompt starts a background process that tells hooks what changed")
    return Finding("watcher", "ok", "hooks sweep the workspace around each command")
