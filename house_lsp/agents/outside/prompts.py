"""Which part of a prompt a person wrote. Hosts send their own messages, and the model's, by the same event."""

import re

from house_lsp.rules.going_on import is_house_voice

_HOST_OPENINGS = (
    "Continue from where you left off.",
    "Please continue.",
    "System: ",
    "This session is being continued from a previous conversation",
    "Stop hook feedback:",
)
_RELAYED = r"""(?mx) ^[ \t]* < (?:
    (?:task|subagent)[-_]notification | (?:agent|teammate|cross-session|slack-tag)-message | coordinator-relay
    | remote-review | slack-ping | channel | tick | hook_prompt | goal_context | turn_aborted ) [\s>]"""
# To the last closing tag, because the text inside may hold one.
_CONTEXT = r"""(?sx) < ( system-reminder | hook_context | ide_\w+ | (?:bash|local-command)-(?:stdout|stderr|caveat) )
    > (?: .* </\1> | .* )"""
_ATTACHED_FILES = "\n--- Content from referenced files ---"


def persons_words(prompt: str) -> str:
    words = prompt.partition(_ATTACHED_FILES)[0]
    if "<" in words:
        words = "" if re.search(_RELAYED, words) else re.sub(_CONTEXT, "", words)
    return "" if is_house_voice(words) or words.lstrip().startswith(_HOST_OPENINGS) or not words.strip() else words
