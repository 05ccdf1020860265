"""Checks run on a trial before anyone is asked, so that nobody reviews a broken change."""

from house_lsp.gate.draft import Draft
from house_lsp.gate.house import House
from house_lsp.rules.change import Version
from house_lsp.rules.config.policy import Policy, matches
from house_lsp.rules.edits.syntax import syntax_error


def failed_check(house: House, draft: Draft, policy: Policy | None) -> str:
    """What the first failing check said, or nothing."""
    if any(item.target.outside or (item.change.after and not item.change.after.is_hashed) for item in draft.items):
        return ""
    bodies = {change.path: change.before for change in draft.changes}
    written = [
        change._replace(before=bodies[change.moved_from]) if change.moved_from in bodies else change
        for change in draft.changes
        if change.after and not change.after.is_link and not draft.scaffold
    ]
    written = [change for change in written if change.before != change.after]
    for change in written:
        after = _text(house, change.after)
        if after is not None and (problem := syntax_error(change.path, _text(house, change.before), after)):
            return f"{change.path}: {problem}"
    commands = {
        tuple(word.replace("{file}", _argument(change.path)) for word in check.run): None
        for check in (policy.checks if policy else ())
        for change in written
        if matches(check.paths, change.path)
    }
    for argv in commands:
        from house_lsp.gate.trials.probes import run_on_trial  # most hook calls start no process

        if (finished := run_on_trial(house, argv, draft.changes)).status != 0:
            from house_lsp.gate.trials.agent_view import AgentsView  # nor does a check often fail

            printed = AgentsView(house).output(str(finished), [change.path for change in written])
            return f"the check `{' '.join(argv)}` failed: {printed}"
    return ""


def _text(house: House, version: Version | None) -> bytes | None:
    return house.contents.small(version.digest) if version else None


def _argument(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path
