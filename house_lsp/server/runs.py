"""Runs started from the editor. Each is a `house run` of its own, which outlives the server."""

import asyncio
import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from typing import IO

from house_lsp.errors import UsageError
from house_lsp.gate.timeline import REASONS
from house_lsp.rules.text import clip
from house_lsp.server.client import Client
from house_lsp.server.picture import Notice, action

_POLL_SECONDS = 0.1
_MOST_REQUEST_BYTES = 100_000  # Linux takes 128 KiB in one argument


def start(client: Client, root: str, flags: Sequence[str], request: str | None) -> None:
    if len((request or "").encode(errors="replace")) > _MOST_REQUEST_BYTES:
        raise UsageError(f"the request is over {_MOST_REQUEST_BYTES:,} bytes. Put the bulk in a file and name it.")
    # Without -P, a module in the workspace would be imported in place of the house's own.
    argv = [sys.executable, "-P", "-m", "house_lsp", "--root", root, "run", "--json", "--wait", *flags]
    argv += ["--", request] if request else []
    with ExitStack() as stack:
        # Files, because a pipe would break when the editor closes.
        output, errors = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(2))
        process = subprocess.Popen(
            argv, cwd=root, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, start_new_session=True
        )
        stack.pop_all()
    client.start(_report(client, process, output, errors))


async def _report(client: Client, process: subprocess.Popen[bytes], output: IO[bytes], errors: IO[bytes]) -> None:
    with output, errors:
        while process.poll() is None:
            await asyncio.sleep(_POLL_SECONDS)
        printed, complaint = _text(output), _text(errors).strip()
    try:
        result = json.loads(printed)
        session, reason = result["session"], result["reason"]
    except (ValueError, KeyError):
        last_line = complaint.rpartition("\n")[2].removeprefix("house: ")
        client.error(f"the run failed: {last_line or f'its process ended with status {process.returncode}.'}")
        return
    if reason == "failed":
        client.error(f"the run failed: {result.get('detail') or complaint}")
        return
    words = f"The agent answered: {clip(result['answer'], 600)}" if result["answer"] else ""
    message = words or f"The run ended, as {REASONS[reason]}."
    if (verdict := result.get("verdict")) and not verdict["verified"]:
        message += f" (Not verified: {'; '.join(verdict['reasons'])}.)"
    names = ["showLog"] if verdict else ["continue", "showLog"]
    client.notice(Notice("ended", message, [action(name, session) for name in names]))


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")
