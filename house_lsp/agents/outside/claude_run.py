"""`house run --agent claude`. A leg is one headless run of Claude Code, whose hooks count and cap its steps."""

import json
import os
import subprocess
import tempfile
import uuid
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from house_lsp.agents.outside.dialect import JsonObject, dialect_of
from house_lsp.agents.outside.dialects import claude
from house_lsp.agents.outside.flow import conversations
from house_lsp.agents.outside.hook import RUN_FLAG, RUN_VARIABLE
from house_lsp.agents.outside.setup import settings
from house_lsp.errors import HouseError, UsageError
from house_lsp.gate import outside_calls
from house_lsp.gate.house import House
from house_lsp.gate.sessions import conversations as bindings
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.legs import capped, fold
from house_lsp.legs.protocol import Leg, LegEnd
from house_lsp.platform import children, shells, signals
from house_lsp.rules.text import clip
from house_lsp.workspace.sandbox.overlay import scratch

_FULL_WINDOW = ("prompt_too_long", "blocking_limit", "rapid_refill_breaker")
_PROMPT_NOT_SEEN = (
    "the gate never saw the prompt, so Claude Code was stopped. Its hooks are off or failing: "
    "look for disableAllHooks in its settings, and run `house doctor`."
)


class ClaudeAgent:
    """Claude Code as an agent that the invocation loop can drive."""

    name = claude.NAME
    window_known = True

    def __init__(self, house: House, model: str | None) -> None:
        if not (program := children.on_path("claude")):
            raise UsageError("claude isn't on PATH. Install Claude Code, or leave out --agent.")
        self._house, self._model, self._program = house, model, program

    @property
    def launch(self) -> Mapping[str, Any]:
        return {"model": self._model} if self._model else {}

    def run_leg(self, leg: Leg) -> LegEnd:
        house, prompt = self._house, "\n\n".join(leg.opening)
        last = capped.last_reason(house, leg.session)
        # Claude Code reports a full window only after its own compaction has failed, so a resume wouldn't fit either.
        fits = last and last != "context_budget_exhausted"
        if fits and (conversation := bindings.latest_conversation(house, leg.session)):
            result = self._run(leg, "--resume", conversation, prompt)
            # Claude Code has no code for a conversation that it has since deleted.
            if "No conversation found" not in str(result.get("errors")):
                return self._ending(leg, result)
        conversation = str(uuid.uuid4())
        conversations.bind(house, self.name, conversation, leg.session)
        if last:
            prompt = f"{fold.recap(house, leg.session)}\n\n{prompt}"
        return self._ending(leg, self._run(leg, "--session-id", conversation, prompt))

    def _run(self, leg: Leg, flag: str, conversation: str, prompt: str) -> JsonObject:
        """Run Claude Code once. Returns its result, or one made of what it wrote on standard error."""
        hooks = claude.settings(settings.hook_commands(dialect_of(self.name), shells.own_program(), RUN_FLAG))
        capped.begin(self._house, leg.session, leg.steps)
        argv = [
            *(self._program, "--print", "--output-format", "stream-json", "--verbose", flag, conversation),
            # In this mode a headless edit needs a hook's allow, so none lands if the hooks are off.
            *("--permission-mode", "default", "--max-turns", str(leg.steps)),
            *([f"--model={self._model}"] if self._model else ()),
        ]
        # Work in the background would outlast the leg's count.
        env = os.environ | {RUN_VARIABLE: conversation, "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"}
        with (
            scratch(self._house.state) as folder,
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile() as errors,
        ):
            # In a file, since the script that npm installs on Windows can't pass on so long an argument.
            settings.write(path := os.path.join(folder, "settings.json"), json.dumps(hooks).encode())
            argv += ["--settings", path]
            given.write(prompt.encode(errors="replace"))
            given.seek(0)
            options: JsonObject = {"env": env, "stdin": given, "stdout": subprocess.PIPE, "stderr": errors}
            try:
                # Claude Code saves its conversation, and ends its commands, when it is asked to end.
                with children.grouped(argv, cwd=self._house.root, **options) as process:
                    result = self._follow(leg, process)
            finally:
                if lines := outside_calls.close_all_calls(self._house, leg.session):
                    sessions.notice(self._house, leg.session, "\n".join(lines), "news")
            errors.seek(max(0, errors.seek(0, os.SEEK_END) - 1000))
            return result or {"is_error": True, "errors": [errors.read().decode(errors="replace").strip()]}

    def _follow(self, leg: Leg, process: "subprocess.Popen[bytes]") -> JsonObject:
        """Read Claude Code's output to its end, and return the result in it."""
        result: JsonObject = {}
        assert process.stdout
        while line := signals.interruptibly(process.stdout.readline):
            with suppress(ValueError, AttributeError):
                message = json.loads(line)
                # The prompt's hooks have run by now, and the model hasn't yet been heard.
                started = message.get("subtype") == "init" or message.get("type") == "assistant"
                if started and not capped.progress(self._house, leg.session).seen:
                    raise HouseError(_PROMPT_NOT_SEEN)
                if message.get("type") == "result":
                    result = message
        return result

    def _ending(self, leg: Leg, result: JsonObject) -> LegEnd:
        progress, steps = capped.close(self._house, leg.session)
        if progress.ending:
            reason, detail = progress.ending
            return LegEnd(reason, steps, detail=detail if reason == "tool_refused" else "")
        why = result.get("terminal_reason")
        if why == "max_turns":
            return LegEnd("steps_exhausted", steps)
        if why in _FULL_WINDOW:
            return LegEnd("context_budget_exhausted", steps + 1)
        if result.get("is_error") or why not in (None, "completed"):
            said = result.get("result") or " ".join(map(str, result.get("errors") or ())) or why or "it gave no result"
            return LegEnd("failed", steps, detail=f"Claude Code failed: {clip(str(said), 1000)}")
        if not progress.seen:
            raise HouseError(_PROMPT_NOT_SEEN)
        return LegEnd("final_answer", steps, str(result.get("result") or ""))
