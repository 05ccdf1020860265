"""The first events of a conversation, which may be an earlier one going on under a new id."""

from house_lsp.agents.outside import conversations
from house_lsp.agents.outside.dialect import Dialect, Event, Json
from house_lsp.gate import bindings
from house_lsp.gate.house import House


def arrive(house: House, dialect: Dialect, payload: Json, event: Event) -> list[Event]:
    """Join the parent's session, if there is one. Returns the events that can be handled now, in order.

    A host may say that it has forked before it says from what. The prompts in between are held until it has.
    """
    conversation = bindings.Conversation(dialect.NAME, event.conversation)
    held = bindings.held_prompts(house, conversation)
    if event.kind == "halt" and not held:
        return []  # the agent was opened and closed again
    origin = dialect.origin(event)
    if not origin.parent and (event.kind == "forked" or (event.kind == "prompt" and held is not None)):
        prompts = [bindings.Prompt(event.text, event.expansion)] if event.kind == "prompt" else []
        bindings.hold_prompts(house, conversation, [*(held or ()), *prompts])
        return []
    earlier = [Event("prompt", payload, text=text, expansion=body, actor="") for text, body in held or ()]
    earlier += [Event("prompt", payload, text=origin.request, actor="")] if origin.request else []

    def join() -> None:
        if origin.parent and (roots := conversations.roots_of(dialect.NAME, origin.parent)):
            conversations.follow(house, dialect.NAME, (earlier or [event])[0], roots, origin.parent)
        conversations.session_of(house, dialect.NAME, event.conversation)

    return [*earlier, event] if bindings.adopt(house, conversation, join) else [event]
