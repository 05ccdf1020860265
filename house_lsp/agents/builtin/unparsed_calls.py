"""Noticing a tool call that the server has left in the reply's text, as one does that can't parse it."""

import json
import re
from contextlib import suppress

from house_lsp.agents.builtin import tools

# How the chat templates of Qwen and Hermes, Qwen Coder, Mistral, Llama and DeepSeek open a call.
_OPENING = r"""<tool_call> \s* (?: [\[{<] | \w+\s*<arg_key> | \Z ) | <function=\w+> | \[TOOL_CALLS\] | <\|python_tag\|>
    | <\Wtool\Wcalls?\Wbegin\W>"""
_QUOTED = r"(?s)```.*?```|`[^`\n]*`"


def holds_call(text: str) -> bool:
    """Whether a reply tries to call a tool. An answer that only quotes a call, as code, doesn't."""
    return bool(re.search(_OPENING, re.sub(_QUOTED, "", text), re.VERBOSE)) or _is_bare_call(text)


def _is_bare_call(text: str) -> bool:
    """Whether the whole reply is a call in JSON, with or without a fence around it."""
    with suppress(ValueError, RecursionError, LookupError):
        document = json.loads(re.sub(r"\A```\w*|```\Z", "", text.strip()))
        match document[0] if isinstance(document, list) else document:
            case {"name": str(name), "arguments": _} | {"name": str(name), "parameters": _}:
                return tools.exists(name)
    return False
