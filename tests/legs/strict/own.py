"""The providers that have a protocol of their own."""

import json
import re

from tests.legs.strict.base import Strict, halves, need, only
from tests.support.stand_in import Raw, Stream


class OpenAi(Strict):
    name, path, window = "openai", "/v1/responses", None
    wrong_model = "The requested model '{model}' does not exist.", 400

    def __init__(self, steps):
        super().__init__(steps)
        # OPENAI_BASE_URL alone would mean any server that speaks Chat Completions.
        self.options = ["--provider", self.name, "--model", self.model]

    def post(self, path, headers, request):
        if path == "/v1/chat/completions":
            refusal = (
                f"Function tools with reasoning_effort are not supported for {self.model} in /v1/chat/completions. "
                "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
            )
            return Raw(400, self.error(refusal, 400))
        return super().post(path, headers, request)

    def full(self):
        error = {"code": "context_length_exceeded", "message": "Your input exceeds the context window of this model."}
        return Stream([{"type": "response.failed", "response": {"error": error}}])

    def check(self, request, headers):
        only(request, "model instructions input tools include store stream", "Unknown parameter: '{}'.")
        need(request["store"] is False, "the conversation would be stored")
        for tool in request["tools"]:
            need("name" in tool, "Missing required parameter: 'tools[0].name'.")
            need(tool.get("strict") is False, "Invalid schema: 'additionalProperties' is required to be false.")
        items = request["input"]
        issued = {item["id"]: (turn, item) for turn in self.turns.values() for item in self.items(turn)}
        for item, following in zip(items, [*items[1:], {}], strict=True):
            only(item, "type id role content status phase summary encrypted_content call_id name arguments output")
            if item.get("type") == "reasoning":
                need(item == issued[item["id"]][1], f"Item with id '{item['id']}' not found.", 404)
                need(
                    following.get("id") == f"msg_{item['id'][3:]}",
                    "'reasoning' was provided without its following item",
                )
            elif item.get("role") == "assistant" and "id" in item:
                turn = issued[item["id"]][0]
                need(self.items(turn)[0] in items, "'message' was provided without its required 'reasoning' item")
                need(item == issued[item["id"]][1], "the message, with its phase, didn't come back")
            elif item.get("role") == "assistant":
                need(item["content"] not in self.turns, "the reasoning didn't come back")
        calls, outputs = (
            [item["call_id"] for item in items if item.get("type") == kind]
            for kind in ("function_call", "function_call_output")
        )
        need(calls == outputs and len(set(calls)) == len(calls), "No tool output found for function call.")

    def items(self, turn):
        id = turn.signature[:20]
        text = {"type": "output_text", "text": turn.text, "annotations": []}
        said = {"type": "message", "id": f"msg_{id}", "role": "assistant", "status": "completed", "content": [text]}
        return [
            {"type": "reasoning", "id": f"rs_{id}", "summary": [], "encrypted_content": turn.signature},
            said | {"phase": "commentary" if turn.calls else "final_answer"},
            *(
                {"type": "function_call", "id": f"fc_{call}", "call_id": call, "name": tool, "arguments": arguments}
                for call, tool, arguments in turn.calls
            ),
        ]

    def speak(self, turn, request):
        items = self.items(turn)
        head = {"id": "r", "object": "response", "created_at": 1, "model": self.model, "error": None, "output": []}
        head |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
        events = [{"type": "response.created", "response": head}]
        for index, item in enumerate(items):
            begun = item | {name: "" for name in ("arguments", "encrypted_content") if name in item}
            events.append({"type": "response.output_item.added", "output_index": index, "item": begun})
            place = {"item_id": item["id"], "output_index": index, "content_index": 0, "logprobs": []}
            if item["type"] == "message":
                events += [{"type": "response.output_text.delta", "delta": half, **place} for half in halves(turn.text)]
            events.append({"type": "response.output_item.done", "output_index": index, "item": item})
        usage = {"input_tokens": turn.read, "output_tokens": 20, "total_tokens": turn.read + 20}
        usage |= {"input_tokens_details": {"cached_tokens": 100, "cache_write_tokens": 0}}
        usage |= {"output_tokens_details": {"reasoning_tokens": 9}}
        events.append({"type": "response.completed", "response": head | {"output": items, "usage": usage}})
        return Stream([event | {"sequence_number": number} for number, event in enumerate(events)])


class Anthropic(Strict):
    """Thinking is bound to all that came before it. `dropped` counts the blocks that a request let it skip."""

    name, base, path = "anthropic", "", "/v1/messages"
    overflow = "prompt is too long: 210000 tokens > 200000 maximum"
    wrong_key = "invalid x-api-key", 401
    wrong_model = "model: {model}", 404
    most_tokens = 16_000

    def __init__(self, steps):
        super().__init__(steps)
        self.dropped, self._prefixes = [], {}

    def key_in(self, path, headers):
        return headers.get("x-api-key")

    def pages(self):
        entry = {"id": self.model, "max_input_tokens": self.window, "max_tokens": self.most_tokens}
        return {"/v1/models": {"data": [entry]}, f"/v1/models/{self.model}": entry}

    def error(self, message, status):
        return {"type": "error", "error": {"type": "invalid_request_error", "message": message}}

    def check(self, request, headers):
        need(headers.get("anthropic-version"), "anthropic-version: header is required")
        only(request, "model system messages tools max_tokens stream cache_control thinking", "{}: Extra inputs")
        need(0 < request.get("max_tokens", 0) <= self.most_tokens, "max_tokens: more than the maximum allowed")
        need(all(tool.keys() == {"name", "description", "input_schema"} for tool in request["tools"]), "tools.0: bad")
        binding = request.get("thinking", {}).get("block_binding")
        need(not binding or "thinking-binding-controls" in headers.get("anthropic-beta", ""), "Extra inputs")
        messages, waiting, ids, dropped = request["messages"], [], set(), 0
        need(messages[0]["role"] == messages[-1]["role"] == "user", "The conversation must end with a user message.")
        for number, message in enumerate(messages):
            only(message, "role content", "{}: Extra inputs")
            blocks = message["content"]
            results = [block.get("tool_use_id") for block in blocks[: len(waiting)]]
            need(results == waiting, "`tool_use` ids were found without `tool_result` blocks immediately after")
            need(all(block["text"].strip() for block in blocks if "text" in block), "text blocks must be non-empty")
            waiting = [block["id"] for block in blocks if block["type"] == "tool_use"]
            need(all(re.fullmatch("[a-zA-Z0-9_-]+", id) for id in waiting), "tool_use.id: should match pattern")
            need(ids.isdisjoint(waiting), "`tool_use` ids must be unique")
            ids.update(waiting)
            for turn in filter(None, (self.turns.get(block.get("text")) for block in blocks)):
                need(blocks[:2] == self.thoughts(turn), "`thinking` or `redacted_thinking` blocks cannot be modified.")
                if self._prefixes[turn.signature] != [request["system"], request["tools"], messages[:number]]:
                    refusal = "Invalid `signature` in `thinking` block. The block is bound to a different conversation."
                    need(binding == {"prefix_mismatch_behavior": "drop_block"}, refusal)
                    dropped += 1
        self.dropped.append(dropped)

    def thoughts(self, turn):
        thinking = {"type": "thinking", "thinking": turn.reasoning, "signature": turn.signature}
        return [thinking, {"type": "redacted_thinking", "data": turn.signature}]

    def speak(self, turn, request):
        self._prefixes[turn.signature] = [request["system"], request["tools"], request["messages"]]
        thinking = [{"type": "thinking_delta", "thinking": half} for half in halves(turn.reasoning)]
        signed = [*thinking, {"type": "signature_delta", "signature": turn.signature}]
        blocks = [
            ({"type": "thinking", "thinking": "", "signature": ""}, signed),
            (self.thoughts(turn)[1], []),
            ({"type": "text", "text": ""}, [{"type": "text_delta", "text": half} for half in halves(turn.text)]),
        ]
        for id, tool, arguments in turn.calls:
            pieces = ["", *halves(arguments)] if json.loads(arguments) else [""]
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
            blocks.append(({"type": "tool_use", "id": id, "name": tool, "input": {}}, deltas))
        usage = {"input_tokens": 3, "cache_read_input_tokens": 100, "cache_creation_input_tokens": turn.read - 103}
        start = {"id": "m", "type": "message", "role": "assistant", "model": self.model, "content": []}
        events = [
            {"type": "message_start", "message": start | {"usage": usage | {"output_tokens": 1}}},
            {"type": "ping"},
        ]
        for index, (block, deltas) in enumerate(blocks):
            events.append({"type": "content_block_start", "index": index, "content_block": block})
            events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
            events.append({"type": "content_block_stop", "index": index})
        ending = {"stop_reason": "tool_use" if turn.calls else "end_turn"}
        events.append({"type": "message_delta", "delta": ending, "usage": {"output_tokens": 20}})
        return Stream([*events, {"type": "message_stop"}])


class Ollama(Strict):
    name, base, path, address_variable = "ollama", "", "/api/chat", "OLLAMA_HOST"
    model = "m-1:8b"
    overflow = "the input length exceeds the context length"
    wrong_key = "unauthorized", 401
    wrong_model = "model '{model}' not found", 404
    loaded = None

    def pages(self):
        running = [{"name": self.model, "context_length": self.loaded}] if self.loaded else []
        return {"/v1/models": {"data": [{"id": self.model, "owned_by": "library"}]}, "/api/ps": {"models": running}}

    def error(self, message, status):
        return {"error": message}

    def load(self, request):
        self.loaded = request["options"].get("num_ctx", self.window)
        return not request["messages"] and Raw(200, {"done": True, "done_reason": "load"})

    def check(self, request, headers):
        need(request.get("truncate") is request.get("shift") is False, "it would cut the conversation in silence")
        for message in request["messages"]:
            only(message, "role content thinking tool_calls tool_name tool_call_id")
            need(message["role"] != "tool" or message["tool_name"], "a template needs the tool's name")
            for call in message.get("tool_calls", ()):
                need(isinstance(call["function"]["arguments"], dict), "json: cannot unmarshal string into arguments")
            if turn := self.turns.get(message["content"]):
                need(message.get("thinking") == turn.reasoning, "the thinking didn't come back")

    def speak(self, turn, request):
        said = [{"thinking": half} for half in halves(turn.reasoning)] + [{"content": h} for h in halves(turn.text)]
        said += [
            {"tool_calls": [{"function": {"name": tool, "arguments": json.loads(a)}}]} for _, tool, a in turn.calls
        ]
        events = [{"message": {"role": "assistant", "content": ""} | each, "done": False} for each in said]
        end = {"done": True, "done_reason": "stop", "prompt_eval_count": turn.read, "eval_count": 20}
        return Stream([*events, {"message": {"role": "assistant", "content": ""}, **end}], "application/x-ndjson")
