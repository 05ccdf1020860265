"""Whether a command asks for work to be put on a remote's branch. The answer only ever keeps work in the review."""

import re

_ASKS_A_FORGE = (
    r"\b(?:gh|glab|tea|hub)\b[^;&|\n]*?\b(?:pr|mr|pulls?)\s+(?:merge|accept)\b"
    r"|\b(?:pulls|merge_requests|pullrequests)/[^/\s]+/merge\b|\bmergePullRequest\b"
)
_ASKS_FOR_LATER = r"--auto\b|--when-pipeline-succeeds"
_PUSH = r"\bgit\s+(?:-[cC]\s+\S+\s+|--\S+\s+)*push\b([^;&|\n]*)"


def asks_a_forge_to_merge(command: str) -> bool:
    return bool(re.search(_ASKS_A_FORGE, command))


def asks_to_merge_later(command: str) -> bool:
    """Whether the forge is to merge by itself, once its checks have passed."""
    return bool(re.search(_ASKS_FOR_LATER, command))


def pushes(command: str) -> bool:
    return bool(re.search(_PUSH, command))


def revisions_pushed_to(command: str, branch: str, checked_out: str) -> list[str]:
    """What a command's `git push` would make the tip of a remote's branch."""
    revisions = []
    for arguments in re.findall(_PUSH, command):
        words = [word.strip("'\"+)") for word in arguments.split() if not re.match(r"-|\d*[<>]", word)]
        for refspec in words[1:] or ["HEAD"]:
            source, _, target = refspec.partition(":")
            target = target or (checked_out if source == "HEAD" else source)
            if target.removeprefix("refs/heads/") == branch and re.fullmatch(r"\w[\w./~^-]*", source):
                revisions.append(source)
    return revisions
