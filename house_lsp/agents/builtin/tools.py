"""The tools as the model sees them: their descriptions, and the arguments that each accepts."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from house_lsp.agents.builtin.model import Message, ToolCall
from house_lsp.errors import CallError


class ToolArguments(BaseModel):
    """The arguments of one call. A tool's docstring is the description that the model reads."""

    model_config = ConfigDict(extra="forbid")


class ReadTool(ToolArguments):
    """Read a text file, or its lines from `start` to `end`, counted from 1."""

    path: str
    start: int | None = None
    end: int | None = None


class ListTool(ToolArguments):
    """List the files under a folder, without ignored ones."""

    path: str = "."


class SearchTool(ToolArguments):
    """Find the lines that match a Python regular expression, under `path`."""

    pattern: str
    path: str = "."


class MakeTool(ToolArguments):
    """Create a file. With no `content` it is an empty scaffold, to write later. An existing file needs `force`."""

    path: str
    content: str | None = None
    force: bool = False


class ImplementTool(ToolArguments):
    """Write the whole body of a new or an existing file."""

    path: str
    content: str


class EditPair(ToolArguments):
    find: str
    replace: str


class EditSource(ToolArguments):
    session: str
    seq: int
    sha256: str


class EditTool(ToolArguments):
    """Replace text in a file. Pairs apply in order, and each `find` must match exactly once. With the `source` \
of a rejection, they apply to the rejected text."""

    path: str
    pairs: list[EditPair] = Field(min_length=1)
    source: EditSource | None = None


class MoveTool(ToolArguments):
    """Move or rename one file."""

    path: str
    to: str


class DeleteTool(ToolArguments):
    """Delete one file."""

    path: str


class RunTool(ToolArguments):
    """Run a shell command in the workspace, with no input and a time limit. In the sandbox there is no network, \
and .git is read-only."""

    command: str = Field(pattern=r"^[^\x00]+$")


class PlanToolItem(ToolArguments):
    text: str
    done: bool = False


class PlanTool(ToolArguments):
    """Set your whole plan. Send it again as items get done."""

    items: list[PlanToolItem]


class AskTool(ToolArguments):
    """Ask the person a question, and wait for the answer."""

    question: str = Field(min_length=1)


_TOOLS = {
    tool.__name__.removesuffix("Tool").lower(): tool
    for tool in (
        ReadTool,
        ListTool,
        SearchTool,
        MakeTool,
        ImplementTool,
        EditTool,
        MoveTool,
        DeleteTool,
        RunTool,
        PlanTool,
        AskTool,
    )
}


def exists(name: str) -> bool:
    return name in _TOOLS


def definitions() -> list[Message]:
    """The tools in the form of Chat Completions."""
    return [
        {"type": "function", "function": {"name": name, "description": tool.__doc__, "parameters": _parameters(tool)}}
        for name, tool in _TOOLS.items()
    ]


def parse(call: ToolCall) -> ToolArguments:
    """A call's arguments. Raises CallError, in words for the model, if they don't fit its tool."""
    if call.name not in _TOOLS:
        raise CallError(f"There is no tool {call.name}. The tools are {', '.join(_TOOLS)}.")
    try:
        return _TOOLS[call.name].model_validate_json(call.arguments.encode(errors="replace"))
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, fault['loc'])) or 'arguments'}: {fault['msg']}" for fault in error.errors()[:5]
        ]
        takes = ", ".join(_TOOLS[call.name].model_fields)
        raise CallError(f"{'; '.join(problems)}. `{call.name}` takes a JSON object with {takes}.") from None


def _parameters(tool: type[ToolArguments]) -> Message:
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
