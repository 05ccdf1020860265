"""What reading a command costs the hook before it. It needs no large tree, and no command is run."""

from functools import partial

from house_lsp.rules.shell.script import read_script
from tests.bench.resident import Resident, switched_off
from tests.bench.subjects import Claude, launcher, medians, timed
from tests.bench.trees import sh

COMMANDS = {
    "a command that only reads": ("git status --short && grep -rn 'a\\|b' drivers | head -20", 1.1),
    "a here-document, which needs the parser": ("cat > new.c <<'END'\nint x;\nEND", None),
    "`git checkout -- .`, for which git is asked": ("git checkout -- .", None),
}
LINE = 'cd "$(pwd)" && sed -i s/a/b/ x.c > log\n'


def foresight_costs(scratch):
    (tree := scratch / "foresight").mkdir()
    sh("mkdir drivers && echo 'int x;' > drivers/a.c && git init -q && git add -A", tree)
    sh("git -c user.name=a -c user.email=a@example.com commit -qm start", tree)
    claude = Claude(tree, launcher(scratch))

    def before(tool, **given):
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": "call"}
        seconds = claude.hook("PreToolUse", **call)
        claude.hook("PostToolUse", **call)
        return seconds

    def rows(label):
        claude.prompt()
        subjects = [partial(before, "Bash", command=command) for command, _ in COMMANDS.values()]
        unread, *measured = medians(21, partial(before, "mcp__search"), *subjects)
        for (what, (_, target)), seconds in zip(COMMANDS.items(), measured, strict=True):
            yield f"the hook before {what}{label}, against a tool with no command", seconds, unread, target

    try:
        yield from rows("")
    finally:
        Resident(tree).end()
    with switched_off(tree):
        yield from rows(", no resident")
    long, short = medians(9, *(partial(timed, partial(read_script.__wrapped__, LINE * n)) for n in (2000, 200)))
    yield "reading a command of 2,000 lines, against 200", long, short, 15
