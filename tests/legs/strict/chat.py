"""The providers that speak Chat Completions, each with its own refusals."""

import json
import os
import re
from itertools import pairwise

from tests.legs.strict.base import Strict, halves, need, only
from tests.support.stand_in import Raw, Stream

DONE = "data: [DONE]"


def chunk(finish=None, **delta):
    head = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m-1"}
    return head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


class Chat(Strict):
    fields = "model messages tools stream stream_options max_tokens"
    message_fields = "role content tool_calls tool_call_id"
    reasoning_field = None

    def check(self, request, headers):
        only(request, self.fields)
        waiting = []
        for message in request["messages"]:
            only(message, self.message_fields)
            if message["role"] == "tool":
                need(message["tool_call_id"] in waiting, "A 'tool' message must answer a preceding 'tool_calls'.")
                waiting.remove(message["tool_call_id"])
                continue
            need(not waiting, "An assistant message with 'tool_calls' must be followed by tool messages.")
            waiting = [call["id"] for call in message.get("tool_calls", ())]
            for call in message.get("tool_calls", ()):
                need(isinstance(json.loads(call["function"]["arguments"]), dict), "arguments must be an object")
            if message["role"] == "assistant":
                self.check_turn(message, self.turns.get(self.text_of(message)))

    def text_of(self, message):
        return message["content"]

    def check_turn(self, message, turn):
        """`turn` is None for one that this provider didn't speak."""
        if turn and self.reasoning_field:
            need(message.get(self.reasoning_field) == turn.reasoning, "the reasoning didn't come back")

    def speak(self, turn, request):
        events = [chunk(role="assistant"), *self.think(turn), *(chunk(content=half) for half in halves(turn.text))]
        events += [*self.call(turn), chunk("tool_calls" if turn.calls else "stop")]
        if request.get("stream_options", {}).get("include_usage"):
            events.append(chunk() | {"choices": [], "usage": self.usage(turn)})
        return Stream([*events, DONE])

    def think(self, turn):
        return [chunk(**{self.reasoning_field: half}) for half in halves(turn.reasoning) if self.reasoning_field]

    def call(self, turn):
        for index, (id, tool, arguments) in enumerate(turn.calls):
            yield chunk(tool_calls=[{"index": index, "id": id, "type": "function", "function": {"name": tool}}])
            yield from (chunk(tool_calls=[{"index": index, "function": {"arguments": a}}]) for a in halves(arguments))

    def usage(self, turn):
        return {"prompt_tokens": turn.read, "completion_tokens": 20, "total_tokens": turn.read + 20}

    def listing(self, **fields):
        entries = [{"id": "other", **dict.fromkeys(fields, 7)}, {"id": self.model, "owned_by": self.name, **fields}]
        return {f"{self.base}/models": {"data": entries}}


class Gemini(Chat):
    name, base, path = "gemini", "/v1beta/openai", "/v1beta/openai/chat/completions"
    overflow = "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)."
    wrong_key = "API key not valid. Please pass a valid API key.", 400
    wrong_model = "models/{model} is not found for API version v1main, or is not supported for generateContent.", 404

    def key_in(self, path, headers):
        if path.startswith(self.base):
            return super().key_in(path, headers)
        return None if "Authorization" in headers else headers.get("x-goog-api-key")

    def pages(self):
        return super().pages() | {f"/v1beta/models/{self.model}": {"inputTokenLimit": self.window}}

    def error(self, message, status):
        return [{"error": {"code": status, "message": message, "status": "INVALID_ARGUMENT"}}]

    def check(self, request, headers):
        super().check(request, headers)
        for before, message in pairwise(request["messages"]):
            follows = before["role"] in ("user", "tool") or "tool_calls" not in message
            need(follows, "Please ensure that function call turn comes immediately after a user turn.")

    def check_turn(self, message, turn):
        for call in message.get("tool_calls", ())[:1]:
            signature = call.get("extra_content", {}).get("google", {}).get("thought_signature")
            need(signature, "Function call is missing a thought_signature in functionCall parts.")
            need(
                signature == (turn.signature if turn else "skip_thought_signature_validator"),
                "Corrupted thought signature.",
            )

    def call(self, turn):
        """Whole, all with one index, and only the first is signed."""
        for number, (id, tool, arguments) in enumerate(turn.calls):
            signed = {} if number else {"extra_content": {"google": {"thought_signature": turn.signature}}}
            yield chunk(
                tool_calls=[{"index": 0, "id": id, "function": {"name": tool, "arguments": arguments}, **signed}]
            )

    def speak(self, turn, request):
        usage = {"prompt_tokens": turn.read, "completion_tokens": 5, "total_tokens": turn.read + 20}
        return Stream([chunk(content=turn.text), *self.call(turn), chunk("stop") | {"usage": usage}, DONE])


class DeepSeek(Chat):
    name, base, path = "deepseek", "", "/chat/completions"
    message_fields = f"{Chat.message_fields} reasoning_content"
    reasoning_field = "reasoning_content"
    overflow = "This model's maximum context length is 131072 tokens. However, you requested 140000 tokens."
    wrong_key = "Authentication Fails, Your api key: ****6789 is invalid", 401
    wrong_model = "Model Not Exist", 400

    def pages(self):
        return self.listing(context_window=self.window)

    def check_turn(self, message, turn):
        passed = message.get("reasoning_content")
        need(passed, "The `reasoning_content` in the thinking mode must be passed back to the API.")
        super().check_turn(message, turn)

    def think(self, turn):
        return [": keep-alive", *super().think(turn)]


class Mistral(Chat):
    name = "mistral"
    overflow = "Prompt contains 140000 tokens, too large for model with 131072 maximum context length"
    wrong_key = "Unauthorized", 401
    wrong_model = "Invalid model: {model}", 400

    def pages(self):
        return self.listing(max_context_length=self.window)

    def error(self, message, status):
        return {"object": "error", "message": message, "type": "invalid_request_error"}

    def call_id(self, step, number):
        return os.urandom(5).hex()[:9]

    def check(self, request, headers):
        only(request, "model messages tools stream", "Extra inputs are not permitted: {}", 422)
        super().check(request, headers)
        roles = [message["role"] for message in request["messages"]]
        need(("tool", "user") not in pairwise(roles), "Unexpected role 'user' after role 'tool'")
        need(roles[-1] in ("user", "tool"), "Expected last role User or Tool for serving but got assistant")

    def text_of(self, message):
        content = message["content"]
        return content if isinstance(content, str) else content[-1].get("text")

    def check_turn(self, message, turn):
        need(message["content"] or "tool_calls" in message, "Assistant message must have either content or tool_calls")
        for id in (call["id"] for call in message.get("tool_calls", ())):
            need(
                re.fullmatch("[a-zA-Z0-9]{9}", id),
                f"Tool call id was {id} but must be a-z, A-Z, 0-9, with a length of 9.",
            )
        need(not turn or message["content"][0] == self.thinking(turn.reasoning), "the thinking didn't come back")

    def thinking(self, text):
        return {"type": "thinking", "thinking": [{"type": "text", "text": text}]}

    def speak(self, turn, request):
        """All calls and the count come in the last event, unasked."""
        calls = [{"id": id, "index": 0, "function": {"name": tool, "arguments": a}} for id, tool, a in turn.calls]
        last = chunk("tool_calls" if calls else "stop", content="", tool_calls=calls) | {"usage": self.usage(turn)}
        thoughts = [chunk(content=[self.thinking(half)]) for half in halves(turn.reasoning)]
        return Stream([*thoughts, chunk(content=turn.text), last, DONE])


class OpenRouter(Chat):
    name, base, path = "openrouter", "/api/v1", "/api/v1/chat/completions"
    model = "maker/m-1"
    fields = f"{Chat.fields} plugins"
    message_fields = f"{Chat.message_fields} reasoning reasoning_details"
    overflow = "prompt is too long: 210000 tokens > 200000 maximum"
    wrong_key = "No auth credentials found", 401
    wrong_model = "{model} is not a valid model ID", 400

    def pages(self):
        return self.listing(context_length=self.window)

    def full(self):
        """After a 200, with what the model's own provider said."""
        error = {"code": 400, "message": "Provider returned error", "metadata": {"raw": self.overflow}}
        return Stream([": OPENROUTER PROCESSING", chunk("error", content="") | {"error": error}])

    def check_turn(self, message, turn):
        text = {
            "type": "reasoning.text",
            "index": 0,
            "text": turn and turn.reasoning,
            "signature": turn and turn.signature,
        }
        whole = [text, {"type": "reasoning.encrypted", "index": 0, "data": turn.signature}] if turn else None
        need(message.get("reasoning_details") == whole, "messages.1.content.0: `thinking` blocks cannot be modified.")

    def think(self, turn):
        detail = {"type": "reasoning.text", "index": 0}
        return [
            ": OPENROUTER PROCESSING",
            *(chunk(reasoning=half, reasoning_details=[detail | {"text": half}]) for half in halves(turn.reasoning)),
            chunk(reasoning_details=[detail | {"signature": turn.signature}]),
            chunk(reasoning_details=[{"type": "reasoning.encrypted", "index": 0, "data": turn.signature}]),
        ]


class LmStudio(Chat):
    name, key_variable = "lmstudio", "LM_API_TOKEN"
    message_fields = f"{Chat.message_fields} reasoning_content"
    reasoning_field = "reasoning_content"
    overflow = (
        "Trying to keep the first 15857 tokens when context the overflows. However, the model is loaded with context "
        "length of only 4096 tokens, which is not enough."
    )
    wrong_model = 'Invalid model identifier "{model}". Please specify a valid downloaded model.', 400
    loaded = False

    def pages(self):
        instances = [{"id": self.model, "config": {"context_length": self.window}}] if self.loaded else []
        return {
            "/v1/models": {"data": [{"id": self.model, "owned_by": "organization_owner"}]},
            "/api/v1/models": {
                "models": [{"key": self.model, "max_context_length": 10**6, "loaded_instances": instances}]
            },
        }

    def load(self, request):
        self.loaded = True
        return request.get("max_tokens") == 1 and Raw(200, {"choices": [{"message": {"content": "Hi"}}]})

    def full(self):
        return Stream([f"event: error\ndata: {json.dumps({'error': {'message': self.overflow}})}"])


class Vllm(Chat):
    name = "vllm"
    message_fields = f"{Chat.message_fields} reasoning"
    reasoning_field = "reasoning"
    overflow = "This model's maximum context length is 8192 tokens. However, your request has 9000 input tokens."

    def pages(self):
        return self.listing(max_model_len=self.window)


class LlamaCpp(Chat):
    """With a template like Mistral's, which raises if the turns don't alternate."""

    name, key_variable = "llamacpp", "LLAMA_API_KEY"
    message_fields = f"{Chat.message_fields} reasoning_content"
    reasoning_field = "reasoning_content"
    overflow = "request (3303 tokens) exceeds the available context size (2048 tokens), try increasing it"
    wrong_key = "Invalid API Key", 401

    def pages(self):
        return super().pages() | {"/props": {"default_generation_settings": {"n_ctx": self.window}}}

    def check(self, request, headers):
        super().check(request, headers)
        spoken = [
            each["role"] for each in request["messages"][1:] if each["role"] != "tool" and "tool_calls" not in each
        ]
        alternate = all(role == ("user", "assistant")[number % 2] for number, role in enumerate(spoken))
        need(alternate, "Jinja Exception: After the optional system message, conversation roles must alternate", 500)
