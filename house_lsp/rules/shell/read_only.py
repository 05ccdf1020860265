"""Commands that plainly write no file. The answer only ever takes standing away from an agent."""

import re

_PROGRAMS = "cat cd date df du echo grep head ls printf ps pwd rg sleep stat tail true wc which"
_GIT = "blame diff log show status"


def only_reads(command: str) -> bool:
    command = re.sub(r"2>&1|\d?> ?/dev/null", "", command)
    if re.search(r"[>`(]|--output|--pre", command):
        return False
    parts = [words for part in re.split(r"[;&|\n]", command) if (words := part.split())]
    return bool(parts) and all(
        program in _PROGRAMS.split() or (program == "git" and bool(rest) and rest[0] in _GIT.split())
        for program, *rest in parts
    )
