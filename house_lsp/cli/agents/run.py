"""`house run` and `house stop`."""

import os
import sys
from typing import Annotated

from house_lsp.agents.builtin.model import Model
from house_lsp.agents.builtin.providers import PROVIDERS, named_in
from house_lsp.agents.builtin.script import Script
from house_lsp.cli.agents.live import call_person, following
from house_lsp.cli.arguments import Argument, Option
from house_lsp.cli.console import Console
from house_lsp.cli.context import BY, Json, Root, emit, err, open_house, out, say, styled
from house_lsp.cli.printing import LEGS_AND_STEPS, how_to_answer, progress, row
from house_lsp.cli.setup.init_settings import trust_project
from house_lsp.errors import UsageError
from house_lsp.gate import modes
from house_lsp.gate.commands.shell import Shell
from house_lsp.gate.house import House
from house_lsp.gate.reports import queries
from house_lsp.gate.reports.timeline import REASONS
from house_lsp.gate.review import tally
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.sessions import usage, verdicts
from house_lsp.legs import continuing
from house_lsp.legs.invocation import Invocation, InvocationResult, RunRequest
from house_lsp.legs.protocol import Agent
from house_lsp.legs.transcript import LastRunOptions, last_launch
from house_lsp.platform import streams
from house_lsp.rules.runs.caps import ENDS
from house_lsp.rules.text import one_line
from house_lsp.tuples import NamedTuple

_BUILT_IN = "Built-in agent"


class AgentOptions(NamedTuple):
    """The options that pick the agent."""

    agent: str | None = None
    model: str | None = None
    base_url: str | None = None
    window: int | None = None
    script: str | None = None
    unconfined: bool = False
    provider: str | None = None


def run(
    request: Annotated[str | None, Argument(metavar="[REQUEST]", help="What you want done.")] = None,
    session: Annotated[str | None, Option(metavar="ID", help="Resume this session, with its agent.")] = None,
    mode: Annotated[str | None, Option(metavar="auto|ask|review", help="See `house mode`.")] = None,
    steps: Annotated[
        int | None, Option(least=1, metavar="N", help="How many calls to the model it may make in all.")
    ] = None,
    wait: Annotated[
        bool | None,
        Option("--wait", help="Wait for your answers. On a terminal it does so by default."),
    ] = None,
    agent: Annotated[str | None, Option(metavar="claude", help="Run Claude Code, and not the built-in agent.")] = None,
    model: Annotated[
        str | None,
        Option(metavar="[PROVIDER:]NAME", help="Such as `ollama:qwen3`. Or HOUSE_MODEL.", heading=_BUILT_IN),
    ] = None,
    base_url: Annotated[
        str | None,
        Option(metavar="URL", help="Any OpenAI-compatible server. Or OPENAI_BASE_URL.", heading=_BUILT_IN),
    ] = None,
    window: Annotated[
        int | None,
        Option(
            least=1,
            metavar="TOKENS",
            help="The model's context window, if its server doesn't tell.",
            heading=_BUILT_IN,
        ),
    ] = None,
    script: Annotated[
        str | None,
        Option(metavar="FILE", help="Play a JSON script in place of a model.", heading=_BUILT_IN),
    ] = None,
    unconfined: Annotated[
        bool,
        Option("--unconfined", help="With no sandbox, run commands without asking.", heading=_BUILT_IN),
    ] = False,
    root: Root = None,
    as_json: Json = False,
    provider: Annotated[str | None, Option(metavar="NAME", help=f"{', '.join(PROVIDERS)}.", heading=_BUILT_IN)] = None,
) -> None:
    """Run an agent behind the gate."""
    chosen_mode = None if mode is None else modes.require_mode(mode, "--mode to")
    if wait is None:
        wait = streams.is_terminal_input()
    with open_house(root) as house:
        trust_project(house)
        # A person who asked to be asked is still asked after a resume.
        if not chosen_mode and session and queries.session(house, session).mode == "ask":
            chosen_mode = "ask"
        start = RunRequest(request, session, chosen_mode, steps, wait)
        options = AgentOptions(agent, model, base_url, window, script, unconfined, provider)
        invocation = Invocation(house, _agent(house, err, options, session), start)
        with following(err, house, lambda: invocation.session, start.wait):
            result = invocation.run()
        if as_json:
            emit(result.as_json())
        elif result.end.answer:
            err.print()
            out.print(styled(result.end.answer), soft_wrap=True)
            err.print()
        print_ending(err, house, result)
        if result.verdict and (failed := continuing.failed_in_this_prompt(house, result.session)):
            call_person(err, f"The run has ended, and {failed}")
    sys.exit(result.exit_status)


def stop(
    session: Annotated[str, Argument(metavar="SESSION", help="A session, from `house status`.")],
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Stop a session's `house run`, from another terminal."""
    with open_house(root) as house:
        sessions.stop(house, session, BY)
    if as_json:
        emit({"session": session})
    else:
        say(f"Asked session {session} to stop.")


def print_ending(console: Console, house: House, result: InvocationResult) -> None:
    """Say how a run ended, what was checked, and what waits for the person."""
    end, session = result.end, queries.session(house, result.session)
    if end.reason == "failed":
        request_is_kept = "" if session.steps else f" Your request is kept: house run --session {session.id}"
        console.print(styled(("house: ", "red"), one_line(end.detail), request_is_kept), soft_wrap=True)
        if request_is_kept:
            return
    for number, used in enumerate(result.usage, 1):
        if used:
            console.print(row(console, f"leg {number}", styled((usage.in_words(used), "dim"))))
    if result.verdict:
        _print_checks(console, house, session.id)
    how = REASONS[end.reason]
    if end.detail and end.reason != "failed":
        how += f": {end.detail}"
    where = f"  session {session.id} · {progress(session.legs, session.steps, session.steps_cap)}"
    console.print(row(console, sessions.state_of(house, session), styled(one_line(how), (where, "dim"))))
    if len(sessions.status(house, 2)["sessions"]) == 1:  # the first run here
        console.print(row(console, "", styled((LEGS_AND_STEPS, "dim"))))
    for id in result.questions:
        question = queries.question(house, id)
        console.print(row(console, question.kind, one_line(question.message)))
        console.print(row(console, "", how_to_answer(question)))
    if waiting := tally.summary(house, session.id):
        console.print(row(console, "review", waiting))
    if modes.is_paused(house):
        console.print(row(console, "note", modes.PAUSE_REMINDER))
    if end.reason not in ENDS:
        console.print(row(console, "", styled(("Resume with ", "dim"), f"house run --session {session.id}")))


def _print_checks(console: Console, house: House, session: str) -> None:
    if not (checks := verdicts.latest(house, session)):
        return
    if checks.state == "unverified":
        console.print(row(console, checks.state, one_line(checks.why)))
    else:
        console.print(row(console, "result", one_line(checks.text)))
    for line in continuing.failures_in_words(house, session):
        console.print(row(console, "", one_line(line)))


def _agent(house: House, console: Console, options: AgentOptions, session: str | None) -> Agent:
    """The agent that the options pick. A resumed session supplies those that aren't given."""
    owner = queries.session(house, session) if session else None
    launch = last_launch(house, session)
    name = options.agent or (owner.agent if owner else sessions.BUILT_IN)
    if name == "claude":
        from house_lsp.agents.outside.claude_run import ClaudeAgent  # no other command needs it

        if options.script or options.provider or options.base_url or options.window:
            raise UsageError(
                "--script, --provider, --base-url and --window are for the built-in agent. Leave them out."
            )
        return ClaudeAgent(house, options.model or launch.options.get("model"))
    if name != sessions.BUILT_IN:
        raise UsageError(f"`house run` can't drive {name}. Start it yourself, after `house init --agent NAME`.")
    from house_lsp.agents.builtin.agent import BuiltInAgent  # or every command would import pydantic

    shell = Shell(house, options.unconfined, lambda text: console.print(row(console, "note", one_line(text))))
    options = _with_defaults(options, launch)
    return BuiltInAgent(house, _model(options, launch), options.window, shell)


def _with_defaults(options: AgentOptions, launch: LastRunOptions) -> AgentOptions:
    """The options, with what wasn't typed taken from the resumed session, and then from the environment."""
    if options.script and (options.model or options.base_url or options.provider):
        raise UsageError("--script stands in for a model. Leave out --model, --provider and --base-url.")
    stored = launch.options
    named_provider = options.provider or (None if stored.get("base_url") else named_in(options.model or ""))
    if named_provider and named_provider != stored.get("provider"):
        stored = {"model": stored.get("model")}  # another provider has another address and window
    window = options.window or stored.get("window")
    if options.script or ("script" in stored and not options.model):
        return options._replace(window=window)
    if not (model := options.model or stored.get("model") or os.environ.get("HOUSE_MODEL")):
        raise UsageError("there is no model. Give --model NAME (or set HOUSE_MODEL), --script FILE or --agent claude.")
    provider = options.provider or stored.get("provider")
    base_url = options.base_url or stored.get("base_url") or (None if provider else os.environ.get("OPENAI_BASE_URL"))
    return options._replace(model=model, base_url=base_url or None, window=window, provider=provider)


def _model(options: AgentOptions, launch: LastRunOptions) -> Model:
    if options.script:
        return Script(options.script)
    if not options.model:
        return Script(launch.options["script"], launch.options["played"] + launch.steps)
    from house_lsp.agents.builtin.endpoint import Endpoint  # the client is slow to import

    return Endpoint(options.model, options.base_url, options.provider, options.window)
