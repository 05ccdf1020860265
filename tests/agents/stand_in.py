"""A scripted stand-in for the model, behind the three APIs that the agents speak."""

import json

from tests.support.stand_in import Loopback, Raw, Stream

TOO_LONG = object()  # a step at which the provider says that the window is full


class StandIn(Loopback):
    """A step is an answer, a list of (tool, arguments), TOO_LONG, or a function that returns one of these."""

    def __init__(self, listener):
        super().__init__(listener)
        self.steps, self.requests, self.url = [], [], self.root

    def heard(self, index=-1):
        """The conversation of one request, as text."""
        body = self.requests[index]
        return json.dumps(body.get("messages") or body.get("input") or body["contents"])

    def take(self, body):
        # Titles and summaries are asked for with no tools, and are no steps.
        if not body.get("tools"):
            return "{}"
        self.requests.append(body)
        step = self.steps.pop(0) if self.steps else "The script has run out."
        return step() if callable(step) else step

    def get(self, path, headers):
        return Raw(404, {}, {})

    def post(self, path, headers, request):
        speak = next((speak for ending, speak in _APIS.items() if path.partition("?")[0].endswith(ending)), None)
        if speak is None:
            return Raw(200, {"input_tokens": 100, "totalTokens": 100} | _gemini("{}", "")[0], {})
        if (step := self.take(request)) is TOO_LONG:
            error = {"type": "invalid_request_error", "message": "prompt is too long: 250000 tokens > 200000 maximum"}
            return Raw(400, {"type": "error", "error": error}, {})
        return Stream(speak(step, f"{len(self.requests)}"))


def _messages(step, number):
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "stand-in", "content": []}
    if isinstance(step, str):
        blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": step})]
    else:
        blocks = [
            (
                {"type": "tool_use", "id": f"toolu_{number}_{index}", "name": tool, "input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
            )
            for index, (tool, arguments) in enumerate(step)
        ]
    events = [{"type": "message_start", "message": message | {"usage": usage}}]
    for index, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    stop = {"stop_reason": "end_turn" if isinstance(step, str) else "tool_use"}
    return [*events, {"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]


def _responses(step, number):
    if isinstance(step, str):
        items = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}]
    else:
        items = [
            {"call_id": f"call_{number}_{index}", "name": tool}
            | (
                {"type": "custom_tool_call", "input": arguments}
                if isinstance(arguments, str)
                else {"type": "function_call", "arguments": json.dumps(arguments)}
            )
            for index, (tool, arguments) in enumerate(step)
        ]
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": {"id": f"resp_{number}", "output": items, "usage": usage}},
    ]


def _gemini(step, _):
    parts = [{"text": step}] if isinstance(step, str) else [{"functionCall": {"name": t, "args": a}} for t, a in step]
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": usage}]


_APIS = {"/v1/messages": _messages, "/v1/responses": _responses, ":streamGenerateContent": _gemini}
