"""Runs started from the editor. Each is a `house run` of its own, and any later server can tell how it ended."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from house_lsp.errors import UsageError
from house_lsp.gate.house import House
from house_lsp.gate.live.editors import Editor
from house_lsp.gate.reports import queries
from house_lsp.gate.reports.timeline import REASONS
from house_lsp.ledger.mark_kinds import StartedRun
from house_lsp.platform import children
from house_lsp.platform.processes import has_died
from house_lsp.rules.text import clip
from house_lsp.server.protocol.actions import action
from house_lsp.server.protocol.snapshot import Json, Notice
from house_lsp.server.render.session import verdict

_NEWS_SECONDS = 3600  # an end that nobody heard of for longer is left to the list of sessions


class Runs:
    def __init__(self, house: House, editor: Editor, root: str) -> None:
        self._house, self._editor, self._root = house, editor, root
        self._folder = Path(house.state, "runs")
        self._runs: list[tuple[StartedRun, subprocess.Popen[bytes] | None]] = []
        self.resumed: set[str] = set()

    def start(self, options: Json, request: str | None, session: str | None = None) -> None:
        if len((request or "").encode(errors="replace")) > (most := children.LONGEST_ARGUMENT):
            raise UsageError(f"the request is over {most:,} bytes. Put the bulk in a file and name it.")
        root, name = self._house.root, os.urandom(6).hex()
        # Without -P, a module in the workspace would be imported in place of the house's own.
        argv = [sys.executable, "-P", "-m", "house_lsp", "--root", root, "run", "--json", "--wait"]
        argv += [_flag(*option) for option in (options | ({"session": session} if session else {})).items()]
        argv += ["--", request] if request else []
        self._folder.mkdir(exist_ok=True)
        # Files, because a pipe would break when the editor closes.
        with open(self._folder / f"{name}.out", "wb") as output, open(self._folder / f"{name}.err", "wb") as errors:
            process = children.detached(argv, root, output, errors)
        run = StartedRun(name, process.pid, options | ({"request": request} if request else {}), session)
        self._runs.append((run, process))
        self._editor.note_run(run)
        self.resumed |= {session} if session else set()

    def is_resuming(self, session: str) -> bool:
        return any(run.session == session for run, _ in self._runs)

    def adopt(self) -> None:
        self._runs += [(run, None) for run in self._editor.adopt_runs()]

    def ended(self) -> Iterator[Notice]:
        for run, process in list(self._runs):
            files = self._folder / f"{run.name}.out", self._folder / f"{run.name}.err"
            if process.poll() is None if process else not has_died(run.process) and not _result(files[0]):
                continue
            self._runs.remove((run, process))
            self._editor.forget_run(run)
            with suppress(FileNotFoundError):
                if process or time.time() - max(file.stat().st_mtime for file in files) < _NEWS_SECONDS:
                    yield self._notice(run, _result(files[0]), files[1].read_text("utf-8", errors="replace").strip())
            for file in files:
                with suppress(OSError):  # on Windows, a run that has given its result may still have it open
                    file.unlink()

    def _notice(self, run: StartedRun, result: Json | None, complaint: str) -> Notice:
        if result is None:
            last_line = complaint.rpartition("\n")[2].removeprefix("house: ")
            again = action("retry", **run.given, root=self._root)
            if run.session:
                again = action("continue", run.session, **run.given)
            return Notice("ended", f"The run failed: {last_line or 'its process died.'}", [again], "error")
        session, reason = queries.session(self._house, result["session"]), result["reason"]
        actions = [*(() if result.get("verdict") else [action("continue", session.id)]), action("showLog", session.id)]
        if reason == "failed":
            return Notice("ended", f"The run failed: {result.get('detail') or complaint}", actions, "error")
        message = f"The run ended, as {REASONS[reason]}."
        if result["answer"]:
            message = f"The agent answered: {clip(result['answer'], 600)}"
        tone, checked = verdict(self._house, session)
        return Notice("ended", message + (f" ({checked[0].upper()}{checked[1:]}.)" if checked else ""), actions, tone)


def _flag(name: str, value: object) -> str:
    flag = "--" + re.sub("[A-Z]", lambda capital: f"-{capital[0].lower()}", name)
    return flag if value is True else f"{flag}={value}"


def _result(output: Path) -> Json | None:
    with suppress(OSError, ValueError):
        result: Json = json.loads(output.read_bytes())
        return result if "session" in result and "reason" in result else None
    return None
