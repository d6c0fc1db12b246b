"""A model on 127.0.0.1 that follows a script, in the APIs of the three real clients."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Call(NamedTuple):
    name: str
    arguments: dict | str  # a text is the input of one of Codex's free-form tools
    namespace: str | None = None


class MockModel:
    """Each request that offers tools takes the next step of `script`: a text or a `Call`."""

    def __init__(self):
        self.script, self.requests = [], []
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                kind, body = model._answer(self.path, request)
                self.send_response(200)
                self.send_header("Content-Type", kind)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, path, request):
        if "ount" in path.rpartition("/")[2]:  # count_tokens, countTokens
            return "application/json", b'{"input_tokens": 1, "totalTokens": 1}'
        step = "Done."
        if request.get("tools"):  # the others ask for a title or the like
            self.requests.append(request)
            step = self.script.pop(0) if self.script else step
        if ":generateContent" in path:
            return "application/json", json.dumps(next(_gemini(step))).encode()
        form = _anthropic if "/messages" in path else _openai if "/responses" in path else _gemini
        events = (
            (f"event: {event['type']}\n" if "type" in event else "")
            + f"data: {json.dumps(event)}\n\n"
            for event in form(step)
        )
        return "text/event-stream", "".join(events).encode()


def _anthropic(step):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
    message |= {"model": "mock", "content": [], "usage": usage}
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": step.name}
        block["input"] = {}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    stop = "tool_use" if isinstance(step, Call) else "end_turn"
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
    yield {"type": "message_stop"}


def _openai(step):
    if isinstance(step, Call):
        item = {"call_id": f"call_{uuid.uuid4().hex}", "name": step.name}
        if step.namespace:
            item["namespace"] = step.namespace
        if isinstance(step.arguments, str):
            item |= {"type": "custom_tool_call", "input": step.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(step.arguments)}
    else:
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "role": "assistant", "content": content}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": "r"}}


def _gemini(step):
    if isinstance(step, Call):
        part = {"functionCall": {"name": step.name, "args": step.arguments}}
    else:
        part = {"text": step}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    yield {"candidates": [candidate], "usageMetadata": {"totalTokenCount": 2}}
