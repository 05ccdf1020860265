"""OpenAI's Responses API. OpenAI is asked to store nothing, so the reasoning travels encrypted, with the request."""

from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from house_lsp.agents.builtin.model import Message, ToolCall
from house_lsp.agents.builtin.providers import Quirk
from house_lsp.agents.builtin.refusals import DECLINED, RefusalError
from house_lsp.agents.builtin.wires.wire import ReplyDraft, Wire, laid_out, with_portable_ids


class Responses(Wire):
    name = "responses"
    path = "responses"
    lessons: ClassVar[Mapping[Quirk, str]] = {
        Quirk.NO_REASONING: r"encrypted\ content\ is\ not\ supported",
        Quirk.NO_STREAM: r"verified\ to\ stream",
    }

    def request(self, messages: Sequence[Message], tools: Sequence[Message]) -> Message:
        system, *turns = with_portable_ids(messages)
        return {
            "model": self._model,
            "instructions": system["content"],
            "input": [item for message in turns for item in _items(message)],
            # A strict schema could have no optional argument.
            "tools": [{"type": "function", **tool["function"], "strict": False} for tool in tools],
            "include": [] if Quirk.NO_REASONING in self._quirks else ["reasoning.encrypted_content"],
            "store": False,
            "stream": Quirk.NO_STREAM not in self._quirks,
        }

    def _take(self, event: Message, draft: ReplyDraft) -> None:
        match event.get("type") or event["object"]:
            case "response.output_text.delta" | "response.refusal.delta":
                draft.add("writing", event["delta"])
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                draft.add("thinking", event["delta"])
            case "response.output_item.added" if event["item"]["type"] == "function_call":
                draft.calling(event["item"]["name"])
            case "response.output_item.done":
                draft.parts[event["output_index"]] = event["item"]
            case "response.completed" | "response.incomplete" | "response.failed":
                _take_end(event["response"], draft)
            case "response":
                _take_end(event, draft)
            case "error":
                raise RefusalError.in_stream(event)

    def _finish(self, draft: ReplyDraft, sent: Sequence[Message]) -> None:
        items = list(draft.parts.values())
        while items and items[-1]["type"] == "reasoning":  # it is refused without the item that it led to
            items.pop()
        layout, texts = [], []
        for item in items:
            block = {name: item[name] for name in ("id", "phase") if item.get(name)}
            if item["type"] == "message":
                texts.append("".join(part.get("text") or part.get("refusal") or "" for part in item["content"]))
                layout.append({"block": block, "text": len(texts[-1])})
            elif item["type"] == "function_call":
                draft.calls.append(ToolCall(item["call_id"], item["name"], item["arguments"] or "{}"))
                layout.append({"block": block, "call": True})
            elif item["type"] == "reasoning":
                layout.append(
                    {"block": {name: value for name, value in item.items() if name != "status" and value is not None}}
                )
        if not draft.text:
            draft.add("writing", "".join(texts))
        # Reasoning that is only an id would have to have been stored.
        if all(item.get("encrypted_content") or item.get("content") for item in items if item["type"] == "reasoning"):
            draft.carried["layout"] = layout


def _take_end(response: Message, draft: ReplyDraft) -> None:
    if response.get("error"):
        raise RefusalError.in_stream(response["error"])
    if (reason := (response.get("incomplete_details") or {}).get("reason")) == "content_filter":
        raise RefusalError(DECLINED, reason)
    draft.parts = dict(enumerate(response.get("output") or ())) | draft.parts
    usage = response.get("usage") or {}
    cached = (usage.get("input_tokens_details") or {}).get("cached_tokens")
    draft.count(usage.get("input_tokens"), cached, usage.get("output_tokens"))
    draft.ending = "length" if reason == "max_output_tokens" else "limit" if reason else "whole"


def _items(message: Message) -> Iterator[Message]:
    if message["role"] == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
    elif message["role"] == "user":
        yield {"role": "user", "content": message["content"]}
    else:
        for block, filling in laid_out(message):
            if filling is None:
                yield block
            elif not isinstance(filling, str):
                yield {"type": "function_call", **block, "call_id": filling["id"], **filling["function"]}
            elif "id" in block:
                content = [{"type": "output_text", "text": filling, "annotations": []}]
                yield {"type": "message", **block, "role": "assistant", "status": "completed", "content": content}
            else:
                yield {**block, "role": "assistant", "content": filling}
