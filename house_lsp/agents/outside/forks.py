"""The first events of a conversation, which may be an earlier one going on under a new id."""

from house_lsp.agents.outside import conversations
from house_lsp.agents.outside.dialect import Dialect, Event, Json
from house_lsp.gate.house import House

_HELD = "fork-prompts"


def arrive(house: House, dialect: Dialect, payload: Json, event: Event) -> list[Event]:
    """Join the parent's session, if there is one. Returns the events that can be handled now, in order.

    A host may say that it has forked before it says from what. The prompts in between are held until it has.
    """
    name = f"{dialect.NAME} {event.conversation}"
    held = house.marks.get(_HELD, name)
    if event.kind == "halt" and not held:
        return []  # the agent was opened and closed again
    origin = dialect.origin(event)
    if not origin.parent and (event.kind == "forked" or (event.kind == "prompt" and held is not None)):
        prompts = [[event.text, event.expansion]] if event.kind == "prompt" else []
        house.marks.set(_HELD, name, [*(held or ()), *prompts])
        return []
    with house.transaction():
        if conversations.known_session(house, dialect.NAME, event.conversation):
            return [event]  # a call that ran beside this one came first
        earlier = [Event("prompt", payload, text=text, expansion=body, actor="") for text, body in held or ()]
        earlier += [Event("prompt", payload, text=origin.request, actor="")] if origin.request else []
        if origin.parent and (roots := conversations.roots_of(dialect.NAME, origin.parent)):
            conversations.follow(house, dialect.NAME, (earlier or [event])[0], roots, origin.parent)
        conversations.session_of(house, dialect.NAME, event.conversation)
        house.marks.clear(_HELD, name)
    return [*earlier, event]
