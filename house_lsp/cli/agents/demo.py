"""`house demo`: the whole story in a temporary workspace, with a stand-in for the model and the real gate."""

import os
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from importlib.resources import as_file, files
from typing import Annotated

from house_lsp.agents.builtin.model import Message, Reply
from house_lsp.agents.builtin.script import Script
from house_lsp.cli.agents.live import following
from house_lsp.cli.agents.run import print_ending
from house_lsp.cli.arguments import Option
from house_lsp.cli.console import Console
from house_lsp.cli.context import Json, emit, err, out, styled
from house_lsp.cli.printing import row
from house_lsp.cli.review import diffing
from house_lsp.cli.text import Text
from house_lsp.gate.commands.shell import Shell
from house_lsp.gate.house import House
from house_lsp.gate.questions import answer
from house_lsp.gate.reports import queries
from house_lsp.gate.review import keep, unreviewed
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing import undo
from house_lsp.gate.trust import project
from house_lsp.legs.invocation import Invocation, InvocationResult, RunRequest

_REQUEST = "Add discount codes to checkout in cart.py"
_BY = "the demo, on your behalf"
_FILES = {
    "shop/cart.py": """\
from shop.tax import with_tax


def checkout(prices):
    return with_tax(sum(prices))


def is_empty(prices):
    return not prices


def receipt(total):
    return f"Total: {total}"
""",
    "shop/tax.py": """\
RATE = 0.2


def with_tax(amount):
    return amount * (1 + RATE)
""",
    "test_checkout.py": """\
from shop.cart import checkout

assert checkout([9.99], "spring") == 10.79, "a code in small letters gives no discount"
""",
    "house.toml": """\
[agent]
continuations = 2
goOnAfter = ["steps", "window", "check"]

[[capability]]
name = "checkout"
paths = ["shop/**"]
run = ['{python}', "-B", "test_checkout.py"]
""",
}


class _PacedScript(Script):
    """A stand-in for the model that is slow enough for a person to follow."""

    pause = 0.0

    def complete(self, messages: Sequence[Message], tools: Sequence[Message]) -> Reply:
        time.sleep(self.pause)
        return super().complete(messages, tools)


def demo(
    wait: Annotated[bool, Option("--wait", help="Answer the question yourself, here or in an editor.")] = False,
    as_json: Json = False,
) -> None:
    """See the whole story in a temporary workspace. It needs no key and no network."""
    console, root = err if as_json else out, tempfile.mkdtemp(prefix="house-demo-")
    for path, text in _FILES.items():
        os.makedirs(os.path.dirname(os.path.join(root, path)), exist_ok=True)
        with open(os.path.join(root, path), "w", encoding="utf-8", newline="") as file:
            file.write(text.replace("{python}", sys.executable))
    house = House(root)
    try:
        with house:
            project.trust(house)
            result = _play(console, house, wait)
    finally:
        if not wait:
            shutil.rmtree(house.root, ignore_errors=True)
            shutil.rmtree(house.state, ignore_errors=True)
    if wait:
        console.print(
            styled("\nThe workspace stays, for `house review`, `house why` and `house log`: ", (house.root, "bold"))
        )
    else:
        console.print(styled("\nTo watch it in an editor and answer there: ", ("house demo --wait", "bold")))
    console.print(styled("To put your own agent behind the gate: ", ("house init --agent claude", "bold")))
    if as_json:
        emit(result.as_json())
    sys.exit(result.exit_status)


def _play(console: Console, house: House, wait: bool) -> InvocationResult:
    from house_lsp.agents.builtin.agent import BuiltInAgent  # or every command would import pydantic

    console.print("A stand-in plays the model. The gate, the record and the files are real.\n")
    if wait:
        console.print(
            styled("Open ", (house.root, "bold"), " in an editor with the house plugin, and look at shop/tax.py.\n")
        )
    console.print(row(console, "you", _REQUEST))
    with as_file(files("house_lsp.cli.agents") / "demo.json") as path:
        model = _PacedScript(str(path))
    model.pause = 0.35 if console.is_terminal else 0
    invocation = Invocation(
        house, BuiltInAgent(house, model, None, Shell(house, False, print)), RunRequest(_REQUEST, wait=True)
    )
    if not wait:
        threading.Thread(target=_approve_first_question, args=(house.root, 5 * model.pause), daemon=True).start()
    with following(console, house, lambda: invocation.session, wait):
        result = invocation.run()
    if result.end.answer:
        console.print(row(console, "agent", result.end.answer))
    print_ending(console, house, result)
    _show_review(console, house, 5 * model.pause, keeps_and_undoes=not wait)
    return result


def _show_review(console: Console, house: House, pause: float, keeps_and_undoes: bool) -> None:
    """Show the diff. The agent also reworded a message that nobody asked it to touch, and that hunk is undone."""

    def show_typed(command: str) -> None:
        time.sleep(pause)
        console.print(styled("\n$ ", (f"house {command}", "bold")))

    show_typed("diff")
    files = unreviewed.files(house)
    console.print(Text("\n").join(line for file in files for line in diffing.file_lines(file)), soft_wrap=True)
    if keeps_and_undoes:
        *_, wanted, unwanted = next(file.hunks for file in files if file.path == "shop/cart.py")
        show_typed(f"undo --hunk {unwanted.id}")
        console.print(row(console, "undone", undo.undo_selection(house, Selection(hunks=[unwanted.id]), _BY).message))
        show_typed(f"keep --hunk {wanted.id}")
        console.print(row(console, "kept", keep.keep(house, Selection(hunks=[wanted.id]), _BY).message))


def _approve_first_question(root: str, pause: float) -> None:
    with House(root) as house:
        while not (waiting := queries.open_questions(house)):
            time.sleep(0.02)
        time.sleep(pause)
        answer.approve(house, waiting[0].id, _BY)
