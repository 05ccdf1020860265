"""Runs started from the editor. Each is a `house run` of its own, and any later server can tell how it ended."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic.alias_generators import to_snake

from house_lsp.errors import UsageError
from house_lsp.gate.house import House
from house_lsp.gate.live.editors import Editor
from house_lsp.gate.reports import queries
from house_lsp.gate.reports.timeline import REASONS
from house_lsp.ledger.mark_kinds import StartedRun
from house_lsp.platform import children
from house_lsp.platform.processes import has_died
from house_lsp.rules.states import LegReason
from house_lsp.rules.text import clip
from house_lsp.server.protocol.actions import Action, action
from house_lsp.server.protocol.arguments import ContinueArguments, IdArguments, RunArguments, RunOptionArguments
from house_lsp.server.protocol.messages import NoticeMessage
from house_lsp.server.render.session import check_result
from house_lsp.tuples import NamedTuple

_NEWS_SECONDS = 3600  # an end that nobody heard of for longer is left to the list of sessions
_OPTION_FIELDS = set(RunOptionArguments.model_fields) - {"root"}


class _PrintedResult(NamedTuple):
    """What `house run --json` prints at its end, as far as a notice needs it."""

    session: str
    reason: LegReason
    answer: str | None
    detail: str | None
    is_finished: bool


class EditorRuns:
    """The runs whose end this server is to tell of. `resumed` has the sessions that it has ever resumed."""

    def __init__(self, house: House, editor: Editor, root_uri: str) -> None:
        self._house = house
        self._editor = editor
        self._root_uri = root_uri
        self._folder = Path(house.state, "runs")
        self._runs: list[tuple[StartedRun, subprocess.Popen[bytes] | None]] = []  # an adopted one is no child of ours
        self.resumed: set[str] = set()

    def start(self, options: RunOptionArguments, request: str | None, session: str | None = None) -> None:
        if request and len(request.encode(errors="replace")) > children.LONGEST_ARGUMENT:
            most = children.LONGEST_ARGUMENT
            raise UsageError(f"the request is over {most:,} bytes. Put the bulk in a file and name it.")
        chosen = options.model_dump(include=_OPTION_FIELDS, by_alias=True, exclude_defaults=True)
        chosen = {key: value for key, value in chosen.items() if value != ""}  # an editor's setting that was left empty
        # Without -P, a module in the workspace would be imported in place of the house's own.
        argv = [sys.executable, "-P", "-m", "house_lsp", "--root", self._house.root, "run", "--json", "--wait"]
        argv += [_flag(key, value) for key, value in chosen.items()]
        if session:
            argv.append(f"--session={session}")
        if request:
            argv += ["--", request]
            chosen["request"] = request
        name = os.urandom(6).hex()
        self._folder.mkdir(exist_ok=True)
        # Files, because a pipe would break when the editor closes.
        output_file, errors_file = self._files_of(name)
        with open(output_file, "wb") as output, open(errors_file, "wb") as errors:
            process = children.detached(argv, self._house.root, output, errors)
        run = StartedRun(name, process.pid, chosen, session)
        self._runs.append((run, process))
        self._editor.note_run(run)
        if session:
            self.resumed.add(session)

    def is_resuming(self, session: str) -> bool:
        return any(run.session == session for run, _ in self._runs)

    def adopt_orphans(self) -> None:
        """Take over the runs whose editor has gone."""
        self._runs += [(run, None) for run in self._editor.adopt_runs()]

    def notices_of_ended_runs(self) -> Iterator[NoticeMessage]:
        """Tell once of each run that has ended, and remove its files."""
        for run, process in list(self._runs):
            if not self._has_ended(run, process):
                continue
            self._runs.remove((run, process))
            self._editor.forget_run(run)
            files = self._files_of(run.name)
            with suppress(FileNotFoundError):
                if process or time.time() - max(file.stat().st_mtime for file in files) < _NEWS_SECONDS:
                    yield self._notice(run)
            for file in files:
                with suppress(OSError):  # on Windows, a run that has given its result may still have it open
                    file.unlink()

    def _files_of(self, name: str) -> tuple[Path, Path]:
        """Where a run's output and its errors go."""
        return self._folder / f"{name}.out", self._folder / f"{name}.err"

    def _has_ended(self, run: StartedRun, process: subprocess.Popen[bytes] | None) -> bool:
        if process:
            return process.poll() is not None
        output_file, _ = self._files_of(run.name)
        return has_died(run.process) or _read_result(output_file) is not None

    def _notice(self, run: StartedRun) -> NoticeMessage:
        output_file, errors_file = self._files_of(run.name)
        result, errors = _read_result(output_file), errors_file.read_text("utf-8", errors="replace").strip()
        if result is None:
            cause = errors.rpartition("\n")[2].removeprefix("house: ") or "its process died."
            return NoticeMessage("ended", f"The run failed: {cause}", [self._try_again(run)], "error")
        actions = [action("showLog", IdArguments(id=result.session))]
        if not result.is_finished:
            actions.insert(0, action("continue", IdArguments(id=result.session)))
        if result.reason == "failed":
            return NoticeMessage("ended", f"The run failed: {result.detail or errors}", actions, "error")
        if result.answer:
            message = f"The agent answered: {clip(result.answer, 600)}"
        else:
            message = f"The run ended, as {REASONS[result.reason]}."
        tone, checked = check_result(self._house, queries.session(self._house, result.session))
        if checked:
            message += f" ({checked[0].upper()}{checked[1:]}.)"
        return NoticeMessage("ended", message, actions, tone)

    def _try_again(self, run: StartedRun) -> Action:
        """The action that starts a run as it was started. What was stored isn't checked until it is sent back."""
        if run.session:
            return action("continue", ContinueArguments.model_construct(id=run.session, **run.given))
        return action("retry", RunArguments.model_construct(root=self._root_uri, **run.given))


def _flag(key: str, value: object) -> str:
    flag = "--" + to_snake(key).replace("_", "-")
    return flag if value is True else f"{flag}={value}"


def _read_result(output: Path) -> _PrintedResult | None:
    """A run's result, or None if it hasn't printed one."""
    try:
        printed = json.loads(output.read_bytes())
        is_finished = bool(printed.get("verdict"))
        return _PrintedResult(
            printed["session"], printed["reason"], printed["answer"], printed.get("detail"), is_finished
        )
    except (OSError, ValueError, KeyError):
        return None
