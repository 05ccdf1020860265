"""What an editor sends: the one object that each command, and each of a plugin's messages, takes.

An action carries one of these too, so the server can only offer what it would accept.
"""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from house_lsp.errors import UsageError


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError
    return text


_NulFreeString = Annotated[str, AfterValidator(_without_nul)]
# Each description finishes the sentence "… must be".
_String = Annotated[_NulFreeString, Field(description="a string")]
_OptionalString = Annotated[_NulFreeString | None, Field(description="a string")]
_Strings = Annotated[list[_NulFreeString], Field(min_length=1, description="a list of strings")]
_Boolean = Annotated[bool, Field(description="true or false")]
_OptionalCount = Annotated[int | None, Field(ge=0, description="a whole number")]


class Arguments(BaseModel):
    """What every command takes. `root` is a workspace folder's URI, and picks that folder's house."""

    # A misspelt `hunks` or `scope` would otherwise approve more than was meant.
    model_config = ConfigDict(
        strict=True, extra="forbid", frozen=True, alias_generator=to_camel, populate_by_name=True, defer_build=True
    )

    root: _OptionalString = None

    @property
    def id_in_house(self) -> str | None:
        """An id by which the house can be found when there is no `root`."""
        return None

    @property
    def uri_in_house(self) -> str | None:
        """A document by which the house can be found when there is no `root`."""
        return None


class IdArguments(Arguments):
    id: _String

    @property
    def id_in_house(self) -> str | None:
        return self.id


class ApproveArguments(IdArguments):
    scope: _OptionalString = None
    hunks: Annotated[list[int], Field(min_length=1, description="a list of hunk numbers")] = []
    paths: _Strings = []


class DenyArguments(IdArguments):
    reason: _OptionalString = None
    prompt: _Boolean = False
    paths: _Strings = []


class FileArguments(IdArguments):
    path: _OptionalString = None


class OutputArguments(IdArguments):
    capability: _String


class RunOptionArguments(Arguments):
    """The flags of `house run`."""

    mode: _OptionalString = None
    steps: _OptionalCount = None
    agent: _OptionalString = None
    model: _OptionalString = None
    base_url: _OptionalString = None
    window: _OptionalCount = None
    script: _OptionalString = None
    unconfined: _Boolean = False


class RunArguments(RunOptionArguments):
    request: _OptionalString = None


class ContinueArguments(RunArguments, IdArguments):
    pass


class AnswerArguments(RunOptionArguments, IdArguments):
    text: _OptionalString = None


class SelectionArguments(Arguments):
    """A part of the review. Each key that is given narrows it, but `questions`, which it may answer as well."""

    hunks: _Strings = []
    paths: _Strings = []
    prompt: Annotated[int | Literal["last"] | None, Field(description='a number or "last"')] = None
    session: _OptionalString = None
    formatting: _Boolean = False
    all: _Boolean = False
    questions: _Strings = []

    @property
    def id_in_house(self) -> str | None:
        return self.session


class UndoArguments(SelectionArguments):
    id: _OptionalString = None
    unreviewed: _Boolean = False
    skip_conflicts: _Boolean = False

    @property
    def id_in_house(self) -> str | None:
        return self.id or self.session


class SessionArguments(Arguments):
    session: _String

    @property
    def id_in_house(self) -> str | None:
        return self.session


class PromptArguments(SessionArguments):
    prompt: Annotated[int, Field(description="a whole number")]


class GoBackArguments(PromptArguments):
    skip_conflicts: _Boolean = False


class CommitArguments(SessionArguments):
    prompt: _OptionalCount = None
    kept: _Boolean = False
    text: _OptionalString = None


class RedoArguments(Arguments):
    skip_conflicts: _Boolean = False


class _OptionalUriArguments(Arguments):
    uri: _OptionalString = None

    @property
    def uri_in_house(self) -> str | None:
        return self.uri


class CommentArguments(_OptionalUriArguments):
    path: _OptionalString = None
    line: _OptionalCount = None
    hunk: _OptionalString = None
    text: _OptionalString = None


class EditCommentArguments(IdArguments):
    text: _String


class NextArguments(_OptionalUriArguments):
    line: Annotated[int | None, Field(description="a whole number")] = None
    backwards: _Boolean = False
    skip_questions: _Boolean = False


class ModeArguments(Arguments):
    mode: _String


class RevokeArguments(Arguments):
    path: _OptionalString = None
    all: _Boolean = False


class UriArguments(Arguments):
    uri: _String


class LineArguments(UriArguments):
    line: Annotated[int, Field(ge=0, description="a whole number")]


class UriListArguments(Arguments):
    uris: Annotated[list[str] | None, Field(description="a list of strings")] = None


class AmendArguments(UriArguments):
    text: Annotated[str | None, Field(description="a string")] = None


class PageArguments(Arguments):
    skip: _OptionalCount = None


SomeArguments = TypeVar("SomeArguments", bound=Arguments)


def parse_arguments(name: str, model: type[SomeArguments], received: Sequence[object]) -> SomeArguments:
    """Check what the command or method `name` was sent. A key whose value is null counts as left out."""
    sent = received[0] if received else {}
    expected = {str(field.alias): field.description for field in model.model_fields.values()}
    keys = ", ".join(sorted(expected, key=lambda key: key == "root"))
    if len(received) > 1 or not isinstance(sent, dict):
        raise UsageError(f"{name} takes one object, with the keys {keys}.")
    values = {key: value for key, value in sent.items() if value is not None}
    if unknown := [key for key in values if key not in expected]:
        raise UsageError(f"{name} has no key {unknown[0]}. It takes {keys}.")
    try:
        return model.model_validate(values)
    except ValidationError as invalid:
        error = invalid.errors()[0]
    key = str(error["loc"][0])
    if error["type"] == "missing":
        raise UsageError(f"{name} needs the key {key}.")
    raise UsageError(f"{name}'s {key} must be {expected[key]}.")
