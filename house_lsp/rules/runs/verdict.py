"""What stands half done, and the verdict at an end."""

import json
from collections.abc import Sequence

from house_lsp.rules.runs.caps import HOUSE_VOICE
from house_lsp.rules.runs.failures import ROOM, FailedCheck, excerpt, headline
from house_lsp.tuples import NamedTuple

MOST_ENTRIES = 40
EPILOGUE_STEPS = 2


class Verdict(NamedTuple):
    """Whether a run's work is verified, and the reasons if it isn't."""

    verified: bool
    reasons: list[str]


def half_done(scaffolds: Sequence[str], failed: Sequence[FailedCheck]) -> str:
    """The message that ends a model call, or nothing."""
    if not scaffolds and not failed:
        return ""
    listed = failed[:MOST_ENTRIES]
    checks = [
        {"check": check.name, "command": check.command, "output": excerpt(check.output, ROOM // len(listed))}
        for check in listed
    ]
    files = scaffolds[: MOST_ENTRIES - len(checks)]
    omitted = len(failed) + len(scaffolds) - len(checks) - len(files)
    body = json.dumps({"failed_checks": checks, "scaffolded_not_written": files, "omitted": omitted})
    # An output must not be able to close the tag.
    body = body.replace("</", "<\\/")
    return f"{HOUSE_VOICE} This stands half done.\n<half-done>{body}</half-done>"


def verdict(
    *,
    has_changes: bool,
    is_config_broken: bool,
    scaffolds: Sequence[str],
    plan_left: Sequence[str],
    questions: Sequence[str],
    failed: Sequence[FailedCheck],
) -> Verdict:
    """The verdict on a run that has ended. It is verified if something was applied and nothing is left over."""
    reasons = [] if has_changes else ["nothing was changed"]
    if is_config_broken:
        reasons.append("house.toml is broken, so no check could run")
    reasons += [f"{path} was scaffolded and never written" for path in scaffolds]
    reasons += [f"plan item not done: {item}" for item in plan_left]
    reasons += [f"question {question} is open" for question in questions]
    reasons += [f"the check {check.name} failed: {headline(check.output)}" for check in failed]
    return Verdict(not reasons, reasons)
