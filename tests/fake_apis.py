"""The hosted model APIs, faked at the transport. They refuse what the real ones refuse.

    api = FakeAnthropic(Say("Hello."), Fail(429), Say(calls=[("memory_search", {"query": "x"})]))
    api.client()   # the real SDK's client
    api.model()    # ours, over that client
    api.requests   # the JSON bodies that were accepted
    api.rejected   # why each of the others got a 400

A step is text, a dict (sent as JSON text), `Say`, `Fail`, an exception for the transport to raise,
or a function that makes one of those from the request's body.
"""

import json
import re
import threading
from collections import deque
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2

from tests import fake_responses
from tests.api_rules import (
    Rejected,
    check_anthropic_request,
    check_openai_request,
    check_responses_request,
    may_think,
    signature,
)
from wellkept.models import AnthropicModel, OpenAIModel

KEY = "sk-test-key"


@dataclass
class Say:
    text: str = ""
    calls: list = field(default_factory=list)  # (name, arguments)
    stop: str | None = None  # as the provider words it
    blocks: list = field(default_factory=list)  # Anthropic's, sent before the text
    refusal: str | None = None  # OpenAI's
    extra: dict = field(default_factory=dict)  # more fields of the response
    breaks: object = None  # a stream ends early: "silently", with "error", or with an exception


@dataclass
class Fail:
    status: int
    headers: dict = field(default_factory=dict)
    message: str = "It went wrong."


class _FakeApi:
    def __init__(self, *steps, default=None):
        self.steps = deque(steps)
        self.default = default
        self.requests, self.headers, self.timeouts, self.rejected = [], [], [], []
        self._calls = 0

    def http_client(self):
        return httpx2.Client(transport=httpx2.MockTransport(self.respond))

    def async_http_client(self):
        async def in_pieces(response):
            for piece in response.iter_bytes():
                yield piece

        def respond(request):
            response = self.respond(request)
            status, headers = response.status_code, response.headers
            return httpx2.Response(status, headers=headers, content=in_pieces(response))

        return httpx2.AsyncClient(transport=httpx2.MockTransport(respond))

    def respond(self, request):
        body = json.loads(request.read())
        try:
            self._check(body, request)
        except Rejected as reason:
            self.rejected.append(str(reason))
            return _error(Fail(400, message=str(reason)), reason.param)
        self.requests.append(body)
        self.headers.append(request.headers)
        self.timeouts.append(request.extensions.get("timeout", {}).get("read"))
        step = self.steps.popleft() if self.steps else self.default
        step = step(body) if callable(step) else step
        if isinstance(step, Exception):
            raise step
        if isinstance(step, httpx2.Response):
            return step
        if step is None or isinstance(step, Fail):
            return _error(step or Fail(418, message="The script has run out."))
        if not isinstance(step, Say):
            step = Say(step if isinstance(step, str) else json.dumps(step))
        response = self._response(step, body) | step.extra
        if not body.get("stream"):
            return httpx2.Response(200, json=response)
        headers = {"content-type": "text/event-stream"}
        return httpx2.Response(200, headers=headers, content=self._stream(response, step.breaks))

    def _stream(self, response, breaks):
        events = list(self._events(response))
        for event in events[:-3] if breaks else events:
            yield event.encode()
        if isinstance(breaks, Exception):
            raise breaks
        if breaks == "error":
            yield _event({"type": "error", "error": {"type": "overloaded_error"}}).encode()

    def _call_id(self, prefix):
        self._calls += 1
        return f"{prefix}_{self._calls:04}"


class FakeAnthropic(_FakeApi):
    """With `thinks`, each reply opens with a thinking block that is bound to its prefix."""

    format = "anthropic"

    def __init__(self, *steps, default=None, thinks=False):
        super().__init__(*steps, default=default)
        self.thinks = thinks
        self._thoughts = {}  # each signature, and that of the last thought in its request

    def client(self, **options):
        import anthropic

        options |= {"api_key": KEY, "base_url": "https://anthropic.invalid"}
        return anthropic.Anthropic(http_client=self.http_client(), **options)

    def async_client(self, **options):
        import anthropic

        options |= {"api_key": KEY, "base_url": "https://anthropic.invalid"}
        return anthropic.AsyncAnthropic(http_client=self.async_http_client(), **options)

    def bedrock_client(self):
        import anthropic

        options = {"api_key": KEY, "base_url": "https://bedrock.invalid", "aws_region": "us-east-1"}
        return anthropic.AnthropicBedrock(http_client=self.http_client(), **options)

    def model(self, **options):
        return AnthropicModel("claude-test", client=self.client(), **options)

    def _check(self, body, request):
        old_bedrock = "claude-haiku-4-5" in request.url.path
        check_anthropic_request(body, request.headers, self._thoughts, old_bedrock=old_bedrock)

    def _response(self, step, body):
        content = [*self._thought(body), *step.blocks]
        content += [{"type": "text", "text": step.text}] if step.text else []
        content += [
            {"type": "tool_use", "id": self._call_id("toolu"), "name": name, "input": arguments}
            for name, arguments in step.calls
        ]
        usage = {"input_tokens": 10, "output_tokens": 5}
        return {
            "id": f"msg_{len(self.requests)}",
            "type": "message",
            "role": "assistant",
            "model": body.get("model", "on-bedrock"),
            "content": content,
            "stop_reason": step.stop or ("tool_use" if step.calls else "end_turn"),
            "stop_sequence": None,
            "usage": usage | {"cache_read_input_tokens": 80, "cache_creation_input_tokens": 10},
        }

    def _thought(self, body):
        if not self.thinks or not may_think(body):
            return []
        text = f"Thought {len(self.requests)}."
        signed = signature(body, len(body["messages"]), text)
        self._thoughts[signed] = next(reversed(thoughts(body)), {}).get("signature")
        return [{"type": "thinking", "thinking": text, "signature": signed}]

    def _events(self, response):
        late = {key: response[key] for key in ("usage", "context_management") if key in response}
        opening = {key: value for key, value in response.items() if key != "context_management"}
        yield _event(
            {"type": "message_start", "message": opening | {"content": [], "stop_reason": None}}
        )
        for index, block in enumerate(response["content"]):
            start, deltas = _in_pieces(block)
            yield _event({"type": "content_block_start", "index": index, "content_block": start})
            for delta in deltas:
                yield _event({"type": "content_block_delta", "index": index, "delta": delta})
            yield _event({"type": "content_block_stop", "index": index})
        delta = {"stop_reason": response["stop_reason"], "stop_sequence": None}
        yield _event({"type": "message_delta", "delta": delta, **late})
        yield _event({"type": "message_stop"})


class FakeOpenAI(_FakeApi):
    """`hosted` has the rules of OpenAI's reasoning models; otherwise it is like a local server.

    It has the rules of the model that a request names, or else of the one that it `serves`. It
    answers the Responses API too, where each reply opens with a reasoning item.
    """

    format = "openai"

    def __init__(self, *steps, default=None, hosted=True, serves=None):
        super().__init__(*steps, default=default)
        self.hosted, self.serves = hosted, serves
        self._reasoning_before = {}

    def client(self, **options):
        import openai

        return openai.OpenAI(http_client=self.http_client(), **self._address() | options)

    def async_client(self, **options):
        import openai

        return openai.AsyncOpenAI(http_client=self.async_http_client(), **self._address() | options)

    def _address(self):
        # The transport is ours, so neither host is ever contacted.
        host = "api.openai.com" if self.hosted else "local.invalid"
        return {"api_key": KEY, "base_url": f"https://{host}/v1"}

    def model(self, name="gpt-test", **options):
        return OpenAIModel(name, client=self.client(), **options)

    def _check(self, body, request):
        if request.url.path.endswith("/responses"):
            check_responses_request(body, self._reasoning_before)
        else:
            check_openai_request(body, hosted=self.hosted, model=self.serves or body["model"])

    def _response(self, step, body):
        completion = self._completion(step, body)
        if "input" not in body:
            return completion
        response = fake_responses.response(completion, body, len(self.requests))
        reasoning, *others = (item["id"] for item in response["output"])
        self._reasoning_before |= dict.fromkeys(others, reasoning)
        return response

    def _completion(self, step, body):
        message = {"role": "assistant", "content": step.text or None, "refusal": step.refusal}
        if step.calls:
            message["tool_calls"] = [
                {
                    "id": self._call_id("call"),
                    "type": "function",
                    "function": {
                        "name": name,
                        "arguments": given if isinstance(given, str) else json.dumps(given),
                    },
                }
                for name, given in step.calls
            ]
        stop = step.stop or ("tool_calls" if step.calls else "stop")
        usage = {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 105}
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 1,
            "model": body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": stop}],
            "usage": usage | {"prompt_tokens_details": {"cached_tokens": 80}},
        }

    def _events(self, response):
        if "output" in response:
            yield from map(_event, fake_responses.events(response))
            return
        (choice,) = response["choices"]
        message = choice["message"]
        deltas = [{"role": "assistant"}]
        for key in ("content", "refusal"):
            deltas += [{key: piece} for piece in _pieces(message[key] or "")]
        for index, call in enumerate(message.get("tool_calls", ())):
            function = call["function"]
            pieces = [call | {"function": {"name": function["name"]}}]
            pieces += [
                {"function": {"arguments": piece}} for piece in _pieces(function["arguments"])
            ]
            deltas += [{"tool_calls": [{"index": index, **piece}]} for piece in pieces]
        choices = [[{"index": 0, "delta": delta, "finish_reason": None}] for delta in deltas]
        choices.append([{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}])
        chunk = response | {"object": "chat.completion.chunk"}
        for choice in choices:
            yield f"data: {json.dumps(chunk | {'choices': choice, 'usage': None})}\n\n"
        yield f"data: {json.dumps(chunk | {'choices': []})}\n\n"
        yield "data: [DONE]\n\n"


APIS = {"anthropic": FakeAnthropic, "openai": FakeOpenAI}


def thoughts(body):
    return [
        block
        for message in body["messages"]
        if isinstance(message["content"], list)
        for block in message["content"]
        if block["type"] == "thinking"
    ]


def extends(before, after):
    """Whether a request repeats the one before it byte for byte, as a prompt cache needs.

    The cache's own markers may move.
    """
    key = "input" if "input" in before else "messages"

    def prefix(body):
        head = [body.get(name) for name in ("tools", "system", "instructions")]
        text = json.dumps([head, body[key][: len(before[key])]])
        return re.sub(r', "cache_control": {[^}]*}', "", text)

    return prefix(before) == prefix(after)


@contextmanager
def served(api):
    """Serve a fake on a loopback port of its own, for other processes. Yields its URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            request = httpx2.Request("POST", self.path, headers=dict(self.headers), content=body)
            response = api.respond(request)
            self.send_response(response.status_code)
            self.send_header("content-type", response.headers["content-type"])
            self.end_headers()
            self.wfile.write(response.read())

        def log_message(self, *_):
            """Stay quiet."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _error(failure, param=None):
    error = {"type": "some_error", "message": failure.message, "param": param}
    return httpx2.Response(
        failure.status, headers=failure.headers, json={"type": "error", "error": error}
    )


def _event(data):
    return f"event: {data['type']}\ndata: {json.dumps(data)}\n\n"


def _pieces(text):
    return re.findall(r".{1,5}", text, flags=re.DOTALL)


def _in_pieces(block):
    if block["type"] == "text":
        deltas = [{"type": "text_delta", "text": piece} for piece in _pieces(block["text"])]
        return block | {"text": ""}, deltas
    if block["type"] == "tool_use":
        pieces = _pieces(json.dumps(block["input"]))
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
        return block | {"input": {}}, deltas
    if block["type"] == "thinking":
        return block | {"thinking": "", "signature": ""}, [
            {"type": "thinking_delta", "thinking": block["thinking"]},
            {"type": "signature_delta", "signature": block["signature"]},
        ]
    return block, []
