"""What stands half done, and the verdict at an end."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from house_lsp.rules.runs.caps import HOUSE_VOICE
from house_lsp.rules.text import clip

MOST_ENTRIES = 40
EPILOGUE_STEPS = 2


class Verdict(NamedTuple):
    """Whether a run's work is verified, and the reasons if it isn't."""

    verified: bool
    reasons: list[str]


def last_error_line(output: str) -> str:
    """The line of a failed command's output that is likeliest to say why."""
    return clip(output.strip().rpartition("\n")[2].strip(), 200)


def half_done(scaffolds: Sequence[str], threw: Mapping[str, str]) -> str:
    """The message that ends a model call, or nothing. `threw` maps a capability to its last error line."""
    if not scaffolds and not threw:
        return ""
    failures = [{"capability": name, "error": error} for name, error in threw.items()][:MOST_ENTRIES]
    files = scaffolds[: MOST_ENTRIES - len(failures)]
    omitted = len(threw) + len(scaffolds) - len(failures) - len(files)
    body = json.dumps({"ran_and_threw": failures, "scaffolded_not_written": files, "omitted": omitted})
    # An error line must not be able to close the tag.
    body = body.replace("</", "<\\/")
    return f"{HOUSE_VOICE} This stands half done.\n<half-done>{body}</half-done>"


def verdict(
    landed: bool,
    scaffolds: Sequence[str],
    plan_left: Sequence[str],
    questions: Sequence[str],
    threw: Mapping[str, str],
) -> Verdict:
    """The verdict on a run that has ended. It is verified if something was applied and nothing is left over."""
    reasons = [] if landed else ["nothing landed"]
    reasons += [f"{path} was scaffolded and never written" for path in scaffolds]
    reasons += [f"plan item not done: {item}" for item in plan_left]
    reasons += [f"question {question} is open" for question in questions]
    reasons += [f"capability {name} failed: {error}" for name, error in threw.items()]
    return Verdict(not reasons, reasons)
