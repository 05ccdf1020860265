"""The commands that editors and agents start: `lsp` and `hook`."""

import gc
import sys
from typing import Annotated

from house_lsp.cli.arguments import Argument, Option


def serve_lsp(stdio: Annotated[bool, Option()] = True) -> None:
    """Start the language server, on standard input and output."""
    gc.disable()  # as in `__main__.py`: imports make no garbage
    from house_lsp.server.main import serve  # `house help` needs no pygls

    gc.freeze()
    gc.enable()
    serve()


def answer_hook(agent: Annotated[str, Argument(metavar="AGENT", help="Such as `claude`.")]) -> None:
    """Answer one hook call of an agent. `house init --agent` sets this up."""
    from house_lsp.agents.outside import hook  # `__main__.py` takes a well-formed call there itself

    sys.exit(hook.main(agent))
