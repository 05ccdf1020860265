"""The one object that a command or a plugin's message takes."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from house_lsp.errors import UsageError


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError
    return text


_Text = Annotated[str, AfterValidator(_without_nul)]
# Each description finishes the sentence "… must be".
Text = Annotated[_Text, Field(description="a string")]
MaybeText = Annotated[_Text | None, Field(description="a string")]
Texts = Annotated[list[_Text], Field(min_length=1, description="a list of strings")]
Switch = Annotated[bool, Field(description="true or false")]
Number = Annotated[int | None, Field(ge=0, description="a whole number")]


class Arguments(BaseModel):
    # A misspelt `hunks` or `scope` would otherwise approve more than was meant.
    model_config = ConfigDict(strict=True, extra="forbid", alias_generator=to_camel, defer_build=True)

    root: MaybeText = None


class About(Arguments):
    id: Text


class Approve(About):
    scope: MaybeText = None
    hunks: Annotated[list[int], Field(min_length=1, description="a list of hunk numbers")] = []
    paths: Texts = []


class Deny(About):
    reason: MaybeText = None
    prompt: Switch = False
    paths: Texts = []


class AboutFile(About):
    path: MaybeText = None


class AboutOutput(About):
    capability: Text


class RunOptions(Arguments):
    mode: MaybeText = None
    steps: Number = None
    agent: MaybeText = None
    model: MaybeText = None
    base_url: MaybeText = None
    window: Number = None
    script: MaybeText = None
    unconfined: Switch = False


class Run(RunOptions):
    request: MaybeText = None


class Continue(Run, About):
    pass


class Answer(RunOptions, About):
    text: MaybeText = None


class Chosen(Arguments):
    hunks: Texts = []
    paths: Texts = []
    prompt: Annotated[int | Literal["last"] | None, Field(description='a number or "last"')] = None
    session: MaybeText = None
    all: Switch = False


class Undo(Chosen):
    id: MaybeText = None
    unreviewed: Switch = False
    skip_conflicts: Switch = False


class Redo(Arguments):
    skip_conflicts: Switch = False


class Comment(Arguments):
    uri: MaybeText = None
    path: MaybeText = None
    line: Number = None
    hunk: MaybeText = None
    text: MaybeText = None


class Mode(Arguments):
    mode: Text


class Revoke(Arguments):
    path: MaybeText = None
    all: Switch = False


class Next(Arguments):
    uri: MaybeText = None
    line: Annotated[int | None, Field(description="a whole number")] = None
    backwards: Switch = False


class Uri(Arguments):
    uri: Text


class Uris(Arguments):
    uris: Annotated[list[str] | None, Field(description="a list of strings")] = None


class Amend(Uri):
    text: Annotated[str | None, Field(description="a string")] = None


class Page(Arguments):
    skip: Number = None


Given = TypeVar("Given", bound=Arguments)


def checked(name: str, model: type[Given], arguments: Sequence[object]) -> Given:
    """A key whose value is null counts as left out."""
    given = arguments[0] if arguments else {}
    words = {field.alias: field.description for field in model.model_fields.values()}
    keys = ", ".join(map(str, [*list(words)[1:], "root"]))
    if len(arguments) > 1 or not isinstance(given, dict):
        raise UsageError(f"{name} takes one object, with the keys {keys}.")
    try:
        return model.model_validate({key: value for key, value in given.items() if value is not None})
    except ValidationError as invalid:
        error = invalid.errors()[0]
    key = str(error["loc"][0]) if error["loc"] else ""
    if error["type"] == "missing":
        raise UsageError(f"{name} needs the key {key}.")
    raise UsageError(
        f"{name}'s {key} must be {words[key]}." if key in words else f"{name} has no key {key}. It takes {keys}."
    )
