"""`house blame`."""

from collections.abc import Sequence
from typing import Annotated, Any

from house_lsp.cli.arguments import Argument
from house_lsp.cli.context import Json, Root, callers_view, emit, given_place, open_house, out, say, styled
from house_lsp.cli.printing import when
from house_lsp.cli.review.diffing import page
from house_lsp.cli.text import Text
from house_lsp.gate.history.blame import BlamedLine, Origin, blame
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.rules.text import clip, one_line, visible

_MOST_REQUEST_LINES = 12
_COLOUR_OF_STATE = {"unreviewed": "yellow", "kept": "green", "approved": "green", "merged": "cyan"}
_STATE_WORDS = {
    "kept": "You have kept it.",
    "approved": "You approved it.",
    "merged": "It has been merged, without your review here.",
}


def print_blame(
    place: Annotated[str, Argument(metavar="PATH[:LINE]", help="A file, or one of its lines.")],
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Say who wrote each line of a file, and in which prompt."""
    with open_house(root) as house:
        given, number = given_place(house, place)
        path, lines = blame(house, given, number)
        names = {path, *(line.origin.path for line in lines if line.origin)}
        shown = callers_view(house, "blame").lines(names, [line.text for line in lines])
    if as_json:
        emit({"path": path, "lines": list(map(line_as_json, lines))})
    elif number is not None:
        say_who_wrote(path, lines[0])
    elif not lines:
        say(f"{one_line(path)} is empty.")
    elif out.is_terminal:
        page(out, [*_rows(lines, shown), *_legend(lines, out.width)])
    else:
        print("\n".join(row.plain for row in (*_rows(lines, shown), *_legend(lines, 200))))


def line_as_json(line: BlamedLine) -> dict[str, Any]:
    fields = ("session", "agent", "prompt", "request", "state", "at")
    origin = line.origin._asdict() if line.origin else {}
    about = {name: origin.get(name) for name in fields}
    return {"line": line.number, "by": line.by, **about, "worktree": origin.get("worktree") or None}


def say_who_wrote(path: str, line: BlamedLine) -> None:
    place, origin = (f"{one_line(path)}:{line.number}", "bold"), line.origin
    if line.by == "unknown":
        say(place, " may be an agent's or a person's. The house can't tell.")
    if line.by == "person":
        say(place, " was written by a person, or at least by no agent that the house saw.")
    if not origin:
        return
    prompt = f"in prompt {origin.prompt} of session {origin.session}"
    say(place, f" was written by {agent_title(origin.agent)}, {prompt}, at {when(origin.at)}{_where(origin)}.")
    words = visible(origin.request).strip().splitlines()
    for text in words[:_MOST_REQUEST_LINES] + ["…"] * (len(words) > _MOST_REQUEST_LINES):
        say(("  > ", "dim"), clip(text, 500))
    if origin.worktree:
        say(_STATE_WORDS.get(origin.state, "You haven't reviewed it there."))
        return
    diff = f"house diff --all --session {origin.session} --prompt {origin.prompt}"
    say(_STATE_WORDS.get(origin.state, "It waits for your review."), (" See the prompt's changes: ", "dim"), diff)


def _rows(lines: Sequence[BlamedLine], texts: Sequence[str]) -> list[Text]:
    writers = [f"{line.origin.session} #{line.origin.prompt}" if line.origin else line.by for line in lines]
    states = [line.origin.state if line.origin else "" for line in lines]
    writer_width, state_width, number_width = max(map(len, writers)), max(map(len, states)), len(str(len(lines)))
    return [
        styled(
            (f"{writer:{writer_width}} ", "dim" if line.by == "person" else "bold"),
            (f"{state:{state_width}} ", _COLOUR_OF_STATE.get(state, "")),
            (f"{line.number:>{number_width}}  ", "dim"),
            text,
        )
        for line, writer, state, text in zip(lines, writers, states, texts, strict=True)
    ]


def _legend(lines: Sequence[BlamedLine], width: int) -> list[Text]:
    """Each prompt once, the oldest first."""
    origins = {(line.origin.session, line.origin.prompt): line.origin for line in lines if line.origin}
    rows = [Text()] if origins else []
    for origin in sorted(origins.values(), key=lambda origin: origin.at):
        name = f"{origin.session} #{origin.prompt}"
        about = f"  {agent_title(origin.agent)}, {when(origin.at)}{_where(origin)}  "
        words = one_line(" ".join(origin.request[:1000].split()))
        rows.append(styled((name, "bold"), (about, "dim"), clip(words, max(40, width - len(name + about)))))
    return rows


def _where(origin: Origin) -> str:
    return f", in the worktree {one_line(origin.worktree)}" if origin.worktree else ""
