"""Ollama's own API. Its Chat Completions can neither set the window nor be told not to cut a conversation."""

import json
from collections.abc import Sequence

from house_lsp.agents.builtin.connection import END
from house_lsp.agents.builtin.model import Message, ToolCall
from house_lsp.agents.builtin.wires.wire import ReplyDraft, Wire


class Ollama(Wire):
    name = "ollama"
    path = "/api/chat"

    def request(self, messages: Sequence[Message], tools: Sequence[Message]) -> Message:
        turns, called = [], {}
        for message in messages:
            turn = {"role": message["role"], "content": message["content"], **message["carried"]}
            if calls := message.get("tool_calls"):
                called = {call["id"]: call["function"]["name"] for call in calls}
                turn["tool_calls"] = [
                    {"id": call["id"], "function": {**function, "arguments": json.loads(function["arguments"])}}
                    for call in calls
                    for function in [call["function"]]
                ]
            if id := message.get("tool_call_id"):
                turn |= {"tool_call_id": id, "tool_name": called[id]}
            turns.append(turn)
        options = {"num_ctx": self._window} if self._window else {}
        body = {"model": self._model, "messages": turns, "tools": tools, "options": options}
        return body | {"stream": True, "truncate": False, "shift": False}

    def _take(self, event: Message, draft: ReplyDraft) -> None:
        if event is END:
            return
        message = event["message"]
        draft.add("thinking", message.get("thinking"))
        draft.add("writing", message.get("content"))
        for call in message.get("tool_calls") or ():
            function = call["function"]
            arguments = json.dumps(function.get("arguments") or {}, ensure_ascii=False)
            draft.calls.append(ToolCall(call.get("id") or "", function["name"], arguments))
            draft.calling(function["name"])
        if event["done"]:
            draft.count(event.get("prompt_eval_count"), 0, event.get("eval_count"))
            draft.ending = "length" if event.get("done_reason") == "length" else "whole"

    def _finish(self, draft: ReplyDraft, sent: Sequence[Message]) -> None:
        if reasoning := draft.reasoning:
            draft.carried["thinking"] = reasoning
