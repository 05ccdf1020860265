"""Chat Completions, as Gemini, DeepSeek, Mistral, OpenRouter and the local servers speak it."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from house_lsp.agents.builtin.connection import END
from house_lsp.agents.builtin.model import Message, ToolCall
from house_lsp.agents.builtin.providers import Quirk
from house_lsp.agents.builtin.refusals import DECLINED, RefusalError
from house_lsp.agents.builtin.wires.wire import ReplyDraft, ReplyEnding, Wire, with_portable_ids

# Google's word for a call that Gemini didn't make.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}
_BRIDGE = {"role": "assistant", "content": "I have read the results."}


class Chat(Wire):
    name = "chat"
    path = "chat/completions"
    lessons: ClassVar[Mapping[Quirk, str]] = {
        Quirk.STRICT_ORDER: r"unexpected\ role | roles\ must\ alternate",
        Quirk.SHORT_IDS: r"length\ of\ 9 | with\ length\ 9",
        Quirk.ALWAYS_REASONED: r"reasoning_content\W+(?:in\ the\ thinking\ mode|field\ in|is\ missing)",
        Quirk.ALWAYS_SIGNED: r"missing\ a\W+thought_signature",
        Quirk.NO_STREAM_OPTIONS: r"stream_options",
        Quirk.NO_STREAM: r"verified\ to\ stream | tools\ with\ stream | stream(?:ing)?\ is\ not\ supported",
    }

    def request(self, messages: Sequence[Message], tools: Sequence[Message]) -> Message:
        quirks = self._quirks
        if Quirk.SHORT_IDS in quirks:
            messages = list(with_portable_ids(messages))
        sent = [self._message(message) for message in messages]
        body = {"model": self._model, "messages": _alternating(sent) if Quirk.STRICT_ORDER in quirks else sent}
        more: Message = {"tools": tools, "stream": Quirk.NO_STREAM not in quirks}
        if not quirks & {Quirk.NO_STREAM, Quirk.NO_STREAM_OPTIONS}:
            more["stream_options"] = {"include_usage": True}
        if Quirk.COMPRESSES in quirks:
            more["plugins"] = [{"id": "context-compression", "enabled": False}]
        return body | more

    def _message(self, message: Message) -> Message:
        sent: Message = {name: message[name] for name in ("role", "content", "tool_call_id") if name in message}
        carried = message["carried"]
        sent |= carried.get("fields", {})
        if "thinking" in carried:
            text = [{"type": "text", "text": message["content"]}] if message["content"] else []
            sent["content"] = [carried["thinking"], *text]
        if message["role"] == "assistant" and Quirk.ALWAYS_REASONED in self._quirks:
            sent["reasoning_content"] = sent.get("reasoning_content") or " "
        if calls := message.get("tool_calls"):
            extras = carried.get("calls") or [None] * len(calls)
            if Quirk.ALWAYS_SIGNED in self._quirks and not any(extras):
                extras = [_UNSIGNED, *extras[1:]]
            sent["tool_calls"] = [
                call | {"extra_content": extra} if extra else call for call, extra in zip(calls, extras, strict=True)
            ]
        return sent

    def _take(self, event: Message, draft: ReplyDraft) -> None:
        if event is END:
            draft.ending = draft.ending or draft.parts["ending"]
            return
        if usage := event.get("usage"):
            read = usage.get("prompt_tokens") or 0
            details = usage.get("prompt_tokens_details") or {}
            cached = details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or 0
            # Gemini counts reasoning in the total only.
            written = max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - read)
            # Some gateways leave what was cached out of the prompt's count, which would look like a cut.
            draft.count(read + cached if cached > read else read, cached, written)
        for choice in (event.get("choices") or ())[:1]:
            draft.parts["ending"] = "whole"  # if no reason is ever given
            if choice.get("error"):
                raise RefusalError.in_stream(choice["error"])
            _take_delta(choice.get("delta") or choice.get("message") or {}, draft)
            if reason := choice.get("finish_reason"):
                draft.ending = _ending(reason)

    def _finish(self, draft: ReplyDraft, sent: Sequence[Message]) -> None:
        parts = draft.parts
        calls, fields = parts.get("calls", []), parts.get("fields", {})
        draft.calls = [
            ToolCall(call["id"], call["name"] or "unnamed", "".join(call["pieces"]) or "{}") for call in calls
        ]
        # OpenRouter's `reasoning` only repeats its details.
        if "reasoning_in" in parts and "reasoning_details" not in fields:
            fields[parts["reasoning_in"]] = draft.reasoning
        if fields:
            draft.carried["fields"] = fields
        if "thinking" in parts:
            draft.carried["thinking"] = parts["thinking"] | {"thinking": [{"type": "text", "text": draft.reasoning}]}
        if any(extras := [call.get("extra_content") for call in calls]):
            draft.carried["calls"] = extras


def _take_delta(delta: Message, draft: ReplyDraft) -> None:
    parts = draft.parts
    for name in ("reasoning_content", "reasoning"):
        if delta.get(name) and isinstance(delta[name], str) and parts.setdefault("reasoning_in", name) == name:
            draft.add("thinking", delta[name])
    for detail in delta.get("reasoning_details") or ():
        _join_detail(parts.setdefault("fields", {}).setdefault("reasoning_details", []), detail)
    if extra := delta.get("extra_content"):
        parts.setdefault("fields", {})["extra_content"] = extra
    content = delta.get("content") or delta.get("refusal") or ""
    chunks: list[Message] = [{"text": content}] if isinstance(content, str) else content
    for chunk in chunks:
        if chunk.get("type") == "thinking":  # Mistral's
            parts["thinking"] = parts.get("thinking", {}) | _non_empty(chunk)
            draft.add("thinking", "".join(piece.get("text", "") for piece in chunk["thinking"]))
        else:
            draft.add("writing", chunk.get("text"))
    for position, piece in enumerate(delta.get("tool_calls") or ()):
        draft.calling(_join_call(parts.setdefault("calls", []), piece, position > 0)["name"])


def _join_detail(details: list[Message], piece: Message) -> None:
    """Add a piece of reasoning. Text and summaries come in pieces, and a signature ends a text."""
    field = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(piece.get("type", ""))
    last = details[-1] if details else {}
    same = all(last.get(name) == piece.get(name) for name in ("type", "index")) and not last.get("signature")
    if field and same:
        details[-1] = last | _non_empty(piece) | {field: (last.get(field) or "") + (piece.get(field) or "")}
    else:
        details.append(piece)


def _join_call(calls: list[Message], piece: Message, beside: bool) -> Message:
    """Add a piece to the call that it belongs to, and return that call.

    Gemini gives all calls one index, or none, and some servers repeat a call's name and id in every piece. So a new
    call is one with a new index, or a named one that has a new id or stands `beside` another in its event.
    """
    function, index, id = piece.get("function") or {}, piece.get("index"), str(piece.get("id") or "")
    call = next((call for call in reversed(calls) if index in (None, call["index"])), None)
    if call is None or (function.get("name") and call["name"] and (beside or _starts_anew(call, id))):
        calls.append(call := {"index": index, "id": "", "name": "", "pieces": []})
    call["id"], call["name"] = call["id"] or id, call["name"] or str(function.get("name") or "")
    if arguments := function.get("arguments"):
        call["pieces"].append(arguments if isinstance(arguments, str) else json.dumps(arguments))
    if piece.get("extra_content"):
        call["extra_content"] = piece["extra_content"]
    return call


def _starts_anew(call: Message, id: str) -> bool:
    if id:
        return bool(id != call["id"])
    return bool(call["pieces"]) and call["pieces"][-1].rstrip().endswith("}")


def _non_empty(fields: Message) -> Message:
    return {name: value for name, value in fields.items() if value not in (None, "")}


def _ending(reason: Any) -> ReplyEnding:
    if re.search("error|abort|malformed|insufficient_system_resource", reason, re.IGNORECASE):
        raise RefusalError(500, f"the reply ended as {reason}")
    if re.search("filter|safety|recitation|prohibited|blocklist", reason, re.IGNORECASE):
        raise RefusalError(DECLINED, reason)
    return "window" if reason == "model_length" else "length" if reason in ("length", "max_tokens") else "whole"


def _alternating(messages: Sequence[Message]) -> list[Message]:
    """The messages in the strict order that some servers want: the person speaks only after the model."""
    ordered: list[Message] = []
    for message in messages:
        after = ordered[-1]["role"] if ordered and message["role"] == "user" else None
        if after == "user":
            ordered[-1] = {"role": "user", "content": f"{ordered[-1]['content']}\n\n{message['content']}"}
        else:
            if after == "tool":
                ordered.append(_BRIDGE)
            ordered.append(message)
    return ordered
