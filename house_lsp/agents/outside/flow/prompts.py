"""Which part of a prompt a person wrote. A host, the agent's program, sends its own messages by the same event."""

import re

from house_lsp.rules.runs.caps import is_house_voice

# A person may open a prompt as a host does, so these are the host's only if nothing follows.
_HOST_PROMPTS = ("", "Please continue.", "Continue from where you left off.")
_HOST_OPENINGS = (
    "Continue from where you left off and finish the response. Start a new code fence",
    "Continue from where you left off. This session moved to a new runner;",
    "Continue from where you left off. The user may have changed files in the meantime,",
    "Continue from where you left off. Note: this session was automatically restarted",
    "System: Potential loop detected. Details:",
    "This session is being continued from a previous conversation",
    "Stop hook feedback:",
)
_RELAYED = r"""(?mx) ^[ \t]* < (?:
    (?:task|subagent|system)[-_]notification | (?:agent|teammate|cross-session|slack-tag)-message | coordinator-relay
    | remote-review | slack-ping | channel | tick | hook_prompt | goal_context | turn_aborted ) [\s>]"""
# To the last closing tag, because the text inside may hold one.
_CONTEXT = r"""(?sx) < ( system-reminder | hook_context | ide_\w+ | (?:bash|local-command)-(?:stdout|stderr|caveat) )
    > (?: .* </\1> | .* )"""
# VS Code's agent is told so that a command has ended or waits for input. The command's output follows.
_TERMINAL_NOTICE = r"\s*\[Terminal [^\]\n]*\bnotification:"
_ATTACHED_FILES = "\n--- Content from referenced files ---"


def persons_words(prompt: str) -> str:
    """The prompt without what the agent's program added to it. Empty if no person wrote it."""
    words = prompt.partition(_ATTACHED_FILES)[0]
    if "[Terminal " in words and re.match(_TERMINAL_NOTICE, words):
        return ""
    if "<" in words:
        if re.search(_RELAYED, words):
            return ""
        words = re.sub(_CONTEXT, "", words)
    is_hosts = words.strip() in _HOST_PROMPTS or words.lstrip().startswith(_HOST_OPENINGS)
    return "" if is_hosts or is_house_voice(words) else words
