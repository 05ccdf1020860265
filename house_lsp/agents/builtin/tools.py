"""The tools as the model sees them: their descriptions, and the arguments that each accepts."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from house_lsp.agents.builtin.model import Call, Message
from house_lsp.errors import CallError


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Read(Arguments):
    """Read a text file, or its lines from `start` to `end`, counted from 1."""

    path: str
    start: int | None = None
    end: int | None = None


class List(Arguments):
    """List the files under a folder, without ignored ones."""

    path: str = "."


class Search(Arguments):
    """Find the lines that match a Python regular expression, under `path`."""

    pattern: str
    path: str = "."


class Make(Arguments):
    """Create a file. With no `content` it is an empty scaffold, to write later. An existing file needs `force`."""

    path: str
    content: str | None = None
    force: bool = False


class Implement(Arguments):
    """Write the whole body of a new or an existing file."""

    path: str
    content: str


class EditPair(Arguments):
    find: str
    replace: str


class EditSource(Arguments):
    session: str
    seq: int
    sha256: str


class Edit(Arguments):
    """Replace text in a file. Pairs apply in order, and each `find` must match exactly once. With the `source` \
of a rejection, they apply to the rejected text."""

    path: str
    pairs: list[EditPair] = Field(min_length=1)
    source: EditSource | None = None


class Move(Arguments):
    """Move or rename one file."""

    path: str
    to: str


class Delete(Arguments):
    """Delete one file."""

    path: str


class Run(Arguments):
    """Run a shell command in the workspace, with no input and a time limit. In the sandbox there is no network, \
and .git is read-only."""

    command: str = Field(pattern=r"^[^\x00]+$")


class PlanItem(Arguments):
    text: str
    done: bool = False


class Plan(Arguments):
    """Set your whole plan. Send it again as items get done."""

    items: list[PlanItem]


class Ask(Arguments):
    """Ask the person a question, and wait for the answer."""

    question: str = Field(min_length=1)


_TOOLS = {
    tool.__name__.lower(): tool for tool in (Read, List, Search, Make, Implement, Edit, Move, Delete, Run, Plan, Ask)
}


def definitions() -> list[Message]:
    return [
        {"type": "function", "function": {"name": name, "description": tool.__doc__, "parameters": _parameters(tool)}}
        for name, tool in _TOOLS.items()
    ]


def parse(call: Call) -> Arguments:
    if call.name not in _TOOLS:
        raise CallError(f"There is no tool {call.name}. The tools are {', '.join(_TOOLS)}.")
    try:
        return _TOOLS[call.name].model_validate_json(call.arguments.encode(errors="replace"))
    except ValidationError as error:
        problems = [f"{'.'.join(map(str, e['loc'])) or 'arguments'}: {e['msg']}" for e in error.errors()[:5]]
        takes = ", ".join(_TOOLS[call.name].model_fields)
        raise CallError(f"{'; '.join(problems)}. `{call.name}` takes a JSON object with {takes}.") from None


def _parameters(tool: type[Arguments]) -> Message:
    """A schema with no references or unions, which small local models handle poorly, and no wasted tokens."""
    schema = tool.model_json_schema()

    def plain(node: Any) -> Message:
        node = node.get("anyOf", [node])[0]
        node = schema["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node
        kept = {name: node[name] for name in ("type", "required") if name in node}
        if "items" in node:
            kept["items"] = plain(node["items"])
        if "properties" in node:
            kept["properties"] = {name: plain(field) for name, field in node["properties"].items()}
        return kept

    return plain(schema)
