"""The registry of outside agents. All else about one is in its own file, `agents/outside/NAME.py`."""

from collections.abc import Callable, Container
from typing import NamedTuple


class Agent(NamedTuple):
    """`guarded` are the paths, at any depth, by which it could turn its hooks off. `*` stays within one name.

    Some agents also run the hooks of others, which `borrows` names. Such an agent is told from them by `sent`,
    which is given the keys of a payload and the names in the hook's environment.
    """

    title: str
    guarded: tuple[str, ...]
    borrows: tuple[str, ...] = ()
    sent: Callable[[Container[str], Container[str]], bool] = lambda keys, variables: False


AGENTS = {
    "claude": Agent("Claude Code", (".claude/settings*.json",)),
    "codex": Agent("Codex", (".codex/",)),
    "gemini": Agent("Gemini CLI", (".gemini/",)),
}


def sender(owner: str, keys: Container[str], variables: Container[str]) -> str:
    """The agent that is running a hook of `owner`'s. The first that fits is taken."""
    runners = (name for name, agent in AGENTS.items() if owner in (name, *agent.borrows))
    return next((name for name in runners if AGENTS[name].sent(keys, variables)), owner)
