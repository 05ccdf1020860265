"""Anthropic's Messages API."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from house_lsp.agents.builtin.model import Message, ToolCall
from house_lsp.agents.builtin.providers import Quirk
from house_lsp.agents.builtin.refusals import DECLINED, RefusalError
from house_lsp.agents.builtin.wires.wire import ReplyDraft, ReplyEnding, Wire, laid_out, with_portable_ids

# A request must limit its reply. Every model allows the first, which serves if the model's own limit isn't told.
_USUAL_REPLY_TOKENS, _MOST_REPLY_TOKENS = 8192, 32_000
_ENDINGS: dict[str, ReplyEnding] = {"max_tokens": "limit", "model_context_window_exceeded": "window"}
_DELTAS = {"text_delta": "text", "thinking_delta": "thinking", "signature_delta": "signature"}


class Messages(Wire):
    name = "messages"
    path = "/v1/messages"
    lessons: ClassVar[Mapping[Quirk, str]] = {
        Quirk.BOUND_THINKING: r"bound\ to\ a\ different\ conversation",
        Quirk.NO_CACHE: r"cache_control",
    }

    @property
    def headers(self) -> Mapping[str, str]:
        return (
            {"anthropic-beta": "thinking-binding-controls-2026-08-01"} if Quirk.BOUND_THINKING in self._quirks else {}
        )

    def request(self, messages: Sequence[Message], tools: Sequence[Message]) -> Message:
        system, *rest = with_portable_ids(messages)
        turns: list[Message] = []
        for role, block in (pair for message in rest for pair in _blocks(message)):
            if not turns or turns[-1]["role"] != role:
                turns.append({"role": role, "content": []})
            turns[-1]["content"].append(block)
        body = {
            "model": self._model,
            "system": system["content"],
            "messages": turns,
            "tools": [
                {
                    "name": function["name"],
                    "description": function["description"],
                    "input_schema": function["parameters"],
                }
                for function in (tool["function"] for tool in tools)
            ],
            "max_tokens": min(self._most_reply or _USUAL_REPLY_TOKENS, _MOST_REPLY_TOKENS),
            "stream": True,
        }
        if Quirk.NO_CACHE not in self._quirks:
            body["cache_control"] = {"type": "ephemeral"}
        if Quirk.BOUND_THINKING in self._quirks:
            body["thinking"] = {"type": "adaptive", "block_binding": {"prefix_mismatch_behavior": "drop_block"}}
        return body

    def _take(self, event: Message, draft: ReplyDraft) -> None:
        match event["type"]:
            case "message_start":
                draft.parts = {"blocks": {}, "usage": event["message"].get("usage") or {}}
            case "content_block_start":
                block = event["content_block"]
                draft.parts["blocks"][event["index"]] = block, {}
                draft.add("writing", block.get("text"))
                if block["type"] == "tool_use":
                    draft.calling(block["name"])
            case "content_block_delta":
                delta = event["delta"]
                field = _DELTAS.get(delta["type"], "partial_json")
                draft.parts["blocks"][event["index"]][1].setdefault(field, []).append(delta.get(field, ""))
                draft.add("writing", delta.get("text"))
                draft.add("thinking", delta.get("thinking"))
            case "message_delta":
                if (reason := event["delta"].get("stop_reason")) == "refusal":
                    raise RefusalError(DECLINED, (event["delta"].get("stop_details") or {}).get("explanation") or "")
                draft.parts["usage"] |= {name: count for name, count in (event.get("usage") or {}).items() if count}
                draft.ending = _ENDINGS.get(reason, "whole")

    def _finish(self, draft: ReplyDraft, sent: Sequence[Message]) -> None:
        layout = []
        for start, pieces in draft.parts["blocks"].values():
            block = start | {field: start.get(field, "") + "".join(more) for field, more in pieces.items()}
            if block["type"] == "text":
                layout.append({"block": {}, "text": len(block["text"])})
            elif block["type"] == "tool_use":
                arguments = block.get("partial_json") or json.dumps(block["input"])
                draft.calls.append(ToolCall(block["id"], block["name"], arguments))
                layout.append({"block": {}, "call": True})
            elif block.get("signature") or block["type"] == "redacted_thinking":
                layout.append({"block": block})
        draft.carried["layout"] = layout
        # Thinking is signed together with all that came before it, so a passing message has to stay.
        if sent[-1].get("passing") and any(slot["block"] for slot in layout):
            draft.carried["after"] = sent[-1]["content"]
        usage = draft.parts["usage"]
        fresh, cached, stored = (
            usage.get(f"{kind}input_tokens") or 0 for kind in ("", "cache_read_", "cache_creation_")
        )
        draft.count(fresh + cached + stored, cached, usage.get("output_tokens"))


def _blocks(message: Message) -> Iterator[tuple[str, Message]]:
    if message["role"] == "tool":
        yield "user", {"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": message["content"]}
        return
    if after := message["carried"].get("after"):
        yield "user", {"type": "text", "text": after}
    for block, filling in laid_out(message):
        if filling is None:
            yield "assistant", block
        elif not isinstance(filling, str):
            name, arguments = filling["function"]["name"], json.loads(filling["function"]["arguments"])
            yield "assistant", {"type": "tool_use", "id": filling["id"], "name": name, "input": arguments}
        elif filling.strip():  # a blank block is refused
            yield message["role"], {"type": "text", "text": filling}
