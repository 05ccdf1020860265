"""`house run` and `house stop`."""

import os
from typing import Annotated, NamedTuple

import typer
from rich.console import Console

from house_lsp.agents.builtin.model import Model
from house_lsp.agents.builtin.providers import PROVIDERS, named_in
from house_lsp.agents.builtin.script import Script
from house_lsp.cli.context import BY, Json, Root, emit, err, open_house, out, say, styled
from house_lsp.cli.live import following
from house_lsp.cli.printing import how_to_answer, row
from house_lsp.cli.record import progress
from house_lsp.errors import UsageError
from house_lsp.gate import modes
from house_lsp.gate.house import House
from house_lsp.gate.reports import queries
from house_lsp.gate.reports.timeline import REASONS
from house_lsp.gate.review import tally
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.sessions import usage, verdicts
from house_lsp.legs import ending
from house_lsp.legs.invocation import Invocation, Result, Start
from house_lsp.legs.protocol import Agent
from house_lsp.legs.transcript import Launch, last_launch
from house_lsp.platform import streams
from house_lsp.rules.runs.caps import ENDS, exit_status
from house_lsp.rules.text import one_line

_BUILT_IN = "Built-in agent"


class Choice(NamedTuple):
    """The options that pick the agent."""

    agent: str | None = None
    model: str | None = None
    base_url: str | None = None
    window: int | None = None
    script: str | None = None
    unconfined: bool = False
    provider: str | None = None


def run(
    request: Annotated[str | None, typer.Argument(metavar="[REQUEST]", help="What you want done.")] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="Resume this session, with its agent.")] = None,
    mode: Annotated[str | None, typer.Option(metavar="auto|ask|review", help="See `house mode`.")] = None,
    steps: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The steps in all, in place of the cap.")
    ] = None,
    wait: Annotated[
        bool | None, typer.Option("--wait/--no-wait", help="Wait for answers. Default: on a terminal.")
    ] = None,
    agent: Annotated[str | None, typer.Option(metavar="claude", help="Run an outside agent, found on PATH.")] = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="[PROVIDER:]NAME", help="Such as `ollama:qwen3`. Or HOUSE_MODEL.", rich_help_panel=_BUILT_IN
        ),
    ] = None,
    base_url: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="Any OpenAI-compatible server. Or OPENAI_BASE_URL.", rich_help_panel=_BUILT_IN
        ),
    ] = None,
    window: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="TOKENS",
            help="The model's context window, if its server doesn't tell.",
            rich_help_panel=_BUILT_IN,
        ),
    ] = None,
    script: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Play a JSON script in place of a model.", rich_help_panel=_BUILT_IN),
    ] = None,
    unconfined: Annotated[
        bool,
        typer.Option("--unconfined", help="With no sandbox, run commands without asking.", rich_help_panel=_BUILT_IN),
    ] = False,
    root: Root = None,
    as_json: Json = False,
    provider: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"{', '.join(PROVIDERS)}.", rich_help_panel=_BUILT_IN)
    ] = None,
) -> None:
    """Run an agent behind the gate."""
    mode = None if mode is None else modes.require_mode(mode, "--mode to")
    with open_house(root) as house:
        # A person who asked to be asked is still asked after a resume.
        mode = mode or ("ask" if session and queries.session(house, session).mode == "ask" else None)
        start = Start(request, session, mode, steps, streams.is_terminal_input() if wait is None else wait)
        result = invoke(house, err, Choice(agent, model, base_url, window, script, unconfined, provider), start)
        if as_json:
            emit(result.as_json())
        elif result.end.answer:
            err.print()
            out.print(styled(result.end.answer), soft_wrap=True)
            err.print()
        print_ending(err, house, result)
    raise typer.Exit(exit_status(result.end.reason))


def stop(session: Annotated[str, typer.Argument(metavar="SESSION")], root: Root = None, as_json: Json = False) -> None:
    """Stop a session's `house run`, from another terminal."""
    with open_house(root) as house:
        sessions.stop(house, session, BY)
    if as_json:
        emit({"session": session})
    else:
        say(f"Asked session {session} to stop.")


def invoke(house: House, console: Console, choice: Choice, start: Start) -> Result:
    invocation = Invocation(house, _agent(house, console, choice, start.session), start)
    with following(console, house, lambda: invocation.session, start.wait):
        return invocation.run()


def print_ending(console: Console, house: House, result: Result) -> None:
    end, session = result.end, queries.session(house, result.session)
    if end.reason == "failed":
        kept = "" if session.steps else f" Your request is kept: house run --session {session.id}"
        console.print(styled(("house: ", "red"), one_line(end.detail), kept), soft_wrap=True)
        if kept:
            return
    for number, used in enumerate(result.usage, 1):
        if used:
            console.print(row(console, f"leg {number}", styled((usage.in_words(used), "dim"))))
    if result.verdict and (checked := verdicts.latest(house, session.id)):
        said = checked.why if checked.state == "unverified" else checked.text
        console.print(row(console, "verdict" if checked.state != "unverified" else checked.state, one_line(said)))
        for name in ending.failures(house, session.id):
            console.print(row(console, "", one_line(f"{name}: {verdicts.where_output_is(session.id)}")))
    how = f"{REASONS[end.reason]}{f': {end.detail}' if end.detail and end.reason != 'failed' else ''}"
    where = f"  session {session.id} · {progress(session.legs, session.steps, session.steps_cap)}"
    console.print(row(console, sessions.state_of(house, session), styled(one_line(how), (where, "dim"))))
    for id in result.questions:
        question = queries.question(house, id)
        console.print(row(console, question.kind, one_line(question.message)))
        console.print(row(console, "", how_to_answer(question)))
    if waiting := tally.summary(house):
        console.print(row(console, "review", waiting))
    if end.reason not in ENDS:
        console.print(row(console, "", styled(("Resume with ", "dim"), f"house run --session {session.id}")))


def _agent(house: House, console: Console, choice: Choice, session: str | None) -> Agent:
    """The agent that the options pick. A resumed session supplies those that aren't given."""
    owner = queries.session(house, session) if session else None
    launch = last_launch(house, session)
    name = choice.agent or (owner.agent if owner else sessions.BUILT_IN)
    if name == "claude":
        from house_lsp.agents.outside.claude_run import ClaudeAgent

        if choice.script or choice.provider or choice.base_url or choice.window:
            raise UsageError(
                "--script, --provider, --base-url and --window are for the built-in agent. Leave them out."
            )
        return ClaudeAgent(house, choice.model or launch.options.get("model"))
    if name != sessions.BUILT_IN:
        raise UsageError(f"`house run` can't drive {name}. Start it yourself, after `house init --agent NAME`.")
    from house_lsp.agents.builtin.agent import BuiltInAgent
    from house_lsp.gate.commands.shell import Shell

    shell = Shell(house, choice.unconfined, lambda text: console.print(row(console, "note", one_line(text))))
    choice = _completed(choice, launch)
    return BuiltInAgent(house, _model(choice, launch), choice.window, shell)


def _completed(choice: Choice, launch: Launch) -> Choice:
    """What isn't typed comes from the session, and then from the environment."""
    if choice.script and (choice.model or choice.base_url or choice.provider):
        raise UsageError("--script stands in for a model. Leave out --model, --provider and --base-url.")
    stored = launch.options
    meant = choice.provider or (None if stored.get("base_url") else named_in(choice.model or ""))
    if meant and meant != stored.get("provider"):
        stored = {"model": stored.get("model")}  # another provider has another address and window
    window = choice.window or stored.get("window")
    if choice.script or ("script" in stored and not choice.model):
        return choice._replace(window=window)
    if not (model := choice.model or stored.get("model") or os.environ.get("HOUSE_MODEL")):
        raise UsageError("there is no model. Give --model NAME (or set HOUSE_MODEL), --script FILE or --agent claude.")
    provider = choice.provider or stored.get("provider")
    base_url = choice.base_url or stored.get("base_url") or (None if provider else os.environ.get("OPENAI_BASE_URL"))
    return choice._replace(model=model, base_url=base_url or None, window=window, provider=provider)


def _model(choice: Choice, launch: Launch) -> Model:
    if choice.script:
        return Script(choice.script)
    if not choice.model:
        return Script(launch.options["script"], launch.options["played"] + launch.steps)
    from house_lsp.agents.builtin.endpoint import Endpoint  # the client is slow to import

    return Endpoint(choice.model, choice.base_url, choice.provider, choice.window)
