"""`house commit`."""

import os
import sys
from typing import Annotated

from house_lsp.cli.arguments import Option
from house_lsp.cli.context import Json, Root, callers_view, emit, err, open_house, out, say, styled
from house_lsp.cli.review import diffing
from house_lsp.cli.review.selecting import Prompt, Session
from house_lsp.errors import UsageError
from house_lsp.gate.committing.commit import commit_lines
from house_lsp.gate.committing.plan import CommitChoice
from house_lsp.gate.live import caller
from house_lsp.gate.review.git_patch import patch
from house_lsp.gate.review.selection import prompt_from
from house_lsp.platform import names, signals, slashed
from house_lsp.rules.text import encode, one_line


def commit(
    message: Annotated[
        list[str] | None, Option(short="-m", metavar="TEXT", help="The message. Repeat it for more paragraphs.")
    ] = None,
    session: Session = None,
    prompt: Prompt = None,
    kept: Annotated[bool, Option(help="Only the lines that you have kept or approved.")] = False,
    dry_run: Annotated[bool, Option(help="Show what would be committed, and write nothing.")] = False,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Commit agents' lines and no others, even where a file holds yours too.

    The files stay as they are, and what you had staged stays staged. No other command changes git's history or index.
    """
    choice = CommitChoice(session, [prompt_from(given) for given in prompt or ()], kept)
    with open_house(root) as house, signals.as_interrupts():
        by_agent = caller.is_agent(house, "commit")
        if by_agent and session not in caller.calling_sessions(house, "commit"):
            raise UsageError(
                "an agent may commit only its own lines, with `--session` and its session's id. "
                "If you are no agent, run this in a terminal."
            )
        here = names.real(os.getcwd())
        result = commit_lines(
            house,
            choice,
            "\n\n".join(message or ()),
            dry_run=dry_run,
            by_agent=by_agent,
            folder=here if slashed.below(house.root, here) else None,
            show=lambda line: err.print(styled(line), soft_wrap=True),
        )
        files = callers_view(house, "commit").files(result.files) if dry_run else []
        if as_json:
            emit({"commit": result.commit, "paths": result.paths, "message": result.message})
        elif not dry_run:
            say((one_line(result.message), "green"))
        elif out.is_terminal:
            diffing.page(out, [*diffing.review_lines(files), styled(one_line(result.message))])
        else:
            sys.stdout.buffer.write(encode(patch(house, files)))
            err.print(styled(one_line(result.message)))
