"""The entry points. A hook call goes straight to its flow, because importing the CLI would cost more than it."""

import gc
import os
import sys


def main() -> None:
    match sys.argv[1:]:
        case ["hook", agent, *flags] if not agent.startswith("-") and flags in ([], ["--run"]):
            _exit_at_once(_hook(agent, for_run=bool(flags)))
    gc.disable()  # imports make no garbage, and looking for it would take a fifth of a command's time
    from house_lsp.cli import app

    app.main(sys.argv[1:])


def _hook(agent: str, *, for_run: bool) -> int:
    """Answer one hook: through the resident if there is one, else here. Each way imports only what it needs."""
    # Collecting garbage during the imports, and again at the exit, would take a sixth of the call's time.
    gc.set_threshold(100_000)
    if sys.platform == "linux" and os.environ.get("HOUSE_RESIDENT") != "off":
        from house_lsp.resident.client import hand_over

        if (status := hand_over(agent, for_run)) is not None:
            return status
        from house_lsp.resident import alone

        return alone.run(agent, for_run)
    from house_lsp.agents.outside import hook

    return hook.main(agent, for_run=for_run)


def _exit_at_once(status: int) -> None:
    """Python would take a tenth of a hook's time to free all that it holds. What is written is closed by now."""
    try:
        for stream in filter(None, (sys.stdout, sys.stderr)):  # an agent may give no such stream
            stream.flush()
    except OSError:  # the agent has stopped listening
        status = status or 2
    os._exit(status)


def lsp() -> None:
    sys.argv.insert(1, "lsp")
    main()


if __name__ == "__main__":
    main()
