"""The part of `house init` that gives a project its check: `--check`, and the offer on a terminal."""

import os
import re
import shlex

from house_lsp.agents.outside.setup import settings as hook_settings
from house_lsp.cli.context import confirmed, err, say, styled
from house_lsp.errors import UsageError
from house_lsp.gate.house import House
from house_lsp.gate.trials.probes import exercise
from house_lsp.platform import children
from house_lsp.rules.config.policy import CONFIG, Policy, Probe
from house_lsp.rules.runs.failures import headline
from house_lsp.rules.text import one_line
from house_lsp.workspace.likely_tests import likely_test_command
from house_lsp.workspace.sandbox import overlay, timed_run

_NAME = "tests"
_ALL_BUT_DOCS = ("*", "!*.md", "!docs/**")  # tests also read data, templates and settings
_NEEDS_A_SHELL = r"[|&;<>()$`*?[{~#!\n]|^\s*\w+="
_NO_PIPES = r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|\|\|"""  # a bar in any of these is none


def words_of(command: str) -> list[str]:
    """A typed command as the words of `run`."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise UsageError(f"--check can't be read ({error}). Give a command as you would type it.") from None
    if not any(words[:1]):
        raise UsageError('--check needs a command, such as "pytest -q".')
    return _in_a_shell(command) if re.search(_NEEDS_A_SHELL, command) else words


def offer(house: House) -> list[str] | None:
    """The project's likely test command, if the person wants it as a check and it passes now."""
    if not (command := likely_test_command(house.root)):
        return None
    question = f"Run `{command}` whenever an agent finishes, and send the agent back once if it fails?"
    if not confirmed(f"{question} It is tried now.", usual=True):
        return None
    words = words_of(command)
    if (finished := exercise(house, words)).status == 0:
        err.print(styled(("It passes.", "green")))
        return words
    why = finished.ending if finished.status is None else headline(finished.output) or finished.ending
    err.print(styled(("It fails: ", "red"), one_line(why)))
    if _passes_outside_sandbox(house, words):
        err.print(
            "It passes only outside the sandbox. If it needs the network, start your agent with "
            "HOUSE_SANDBOX_NETWORK=1. If it writes outside the project, use HOUSE_SANDBOX=off."
        )
    err.print(styled("No check was added. Once it passes, run ", (f'house init --check "{command}"', "bold")))
    return None


def write_check(house: House, words: list[str]) -> bool:
    """Put the check in an existing house.toml, and have agents sent back after it. Returns whether that changed it."""
    from house_lsp.rules.config.edit import with_capability, with_setting  # no other command needs tomlkit

    path, go_on_after = os.path.realpath(house.disk.absolute(CONFIG)), house.policy().go_on_after
    with open(path, "rb") as file:
        old = file.read()
    data = old if "check" in go_on_after else with_setting(old, "agent", "goOnAfter", [*go_on_after, "check"])
    data = with_capability(data, Probe(_NAME, _ALL_BUT_DOCS, words))
    if data != old:
        hook_settings.write(path, data)
    return data != old


def say_what_is_checked(policy: Policy) -> None:
    is_sent_back = "check" in policy.go_on_after and policy.continuations and policy.mode != "ask"
    then = ", and sends the agent back if it fails" if is_sent_back else ""
    for capability in policy.capabilities:
        say("When an agent has finished, the house runs ", (one_line(shlex.join(capability.run)), "bold"), f"{then}.")


def _in_a_shell(command: str) -> list[str]:
    """A shell gives a pipe the status of its last command, unless it has the option `pipefail`."""
    shell, *arguments = children.shell_argv(command)
    if "|" not in re.sub(_NO_PIPES, "", command):
        return [shell, *arguments]
    strict_shell = [shell, "-o", "pipefail"]
    if arguments[0] != "-c" or timed_run.run([*strict_shell, "-c", "exit 0"], os.curdir).status != 0:
        raise UsageError(
            f"--check has a pipe, and {shell} would count it as passed whenever its last command passes. "
            "Leave the pipe out: the house shortens the output itself."
        )
    return [*strict_shell, *arguments]


def _passes_outside_sandbox(house: House, words: list[str]) -> bool:
    if overlay.why_unavailable(house.root, house.state):
        return False
    is_wanted = confirmed("It ran in the sandbox, which has no network. Try it outside, to see if that is why?")
    return is_wanted and timed_run.run(words, house.root).status == 0
