"""Putting a streamed response together from its events, for each API.

`add` takes the events in order and returns the text of each. `response` is None until they make a
whole one.
"""

from collections import defaultdict

from wellkept._messages.parts import REASONING_KEYS, Json

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


class StreamedCompletion:
    """Of chat completions. The SDK's own accumulator needs fields that local servers omit."""

    def __init__(self) -> None:
        self._finish_reason: str | None = None
        self._message: Json = {}
        self._calls: list[Json] = []
        self._usage: Json | None = None

    def add(self, chunk: Json) -> str:
        """Only the first of several choices is followed."""
        choice: Json = next((c for c in chunk.get("choices") or () if not c.get("index")), {})
        delta = choice.get("delta") or {}
        for key in ("content", "refusal", *REASONING_KEYS):
            if piece := delta.get(key):
                self._message[key] = self._message[key] + piece if key in self._message else piece
        for piece in delta.get("tool_calls") or ():
            self._add_to_call(piece)
        self._finish_reason = choice.get("finish_reason") or self._finish_reason
        self._usage = chunk.get("usage") or self._usage
        return delta.get("content") or ""

    @property
    def response(self) -> Json | None:
        if not self._finish_reason:
            return None
        calls = [{key: call[key] for key in call if key != "index"} for call in self._calls]
        message = {**self._message, "tool_calls": calls}
        choice = {"message": message, "finish_reason": self._finish_reason}
        return {"choices": [choice], "usage": self._usage}

    def _add_to_call(self, piece: Json) -> None:
        place, calls = piece.get("index"), self._calls
        call = next((known for known in reversed(calls) if place in (None, known["index"])), None)
        # Some servers give every call the index 0, or none, so a new id also starts a new call.
        if call is None or (piece.get("id") and call.get("id") not in (None, piece["id"])):
            calls.append(call := {"index": place, "function": {"name": "", "arguments": ""}})
        call |= {key: value for key, value in piece.items() if value and key != "function"}
        function = piece.get("function") or {}
        call["function"]["name"] = function.get("name") or call["function"]["name"]
        call["function"]["arguments"] += function.get("arguments") or ""


class StreamedResponse:
    """Of OpenAI's Responses API, whose last event holds all of it."""

    response: Json | None = None

    def add(self, event: Json) -> str:
        if event.get("type") in _LAST_EVENTS:
            self.response = event.get("response")
        return event.get("delta", "") if event.get("type") == "response.output_text.delta" else ""


class StreamedMessage:
    """Of Anthropic's API: only the id, the words and the calls, whose input stays JSON text."""

    def __init__(self) -> None:
        self.response: Json | None = None
        self._id: str | None = None
        self._blocks: dict[int, Json] = {}
        self._pieces: dict[int, list[str]] = defaultdict(list)

    def add(self, event: Json) -> str:
        if event["type"] == "message_start":
            self._id = event["message"].get("id")
        elif event["type"] == "content_block_start":
            self._blocks[event["index"]] = event["content_block"]
        elif event["type"] == "content_block_delta":
            text = event["delta"].get("text") or ""
            self._pieces[event["index"]].append(text or event["delta"].get("partial_json") or "")
            return text
        elif event["type"] == "message_stop":
            self.response = {"id": self._id, "content": [*map(self._completed, self._blocks)]}
        return ""

    def _completed(self, index: int) -> Json:
        block, streamed = self._blocks[index], "".join(self._pieces[index])
        if block["type"] == "text":
            return {**block, "text": block["text"] + streamed}
        return {**block, "input": streamed} if streamed else block


Streamed = StreamedCompletion | StreamedResponse | StreamedMessage
