"""OpenAI's chat completions, and the servers that speak them: Ollama, llama.cpp, vLLM."""

import os
import re
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any, Literal

from wellkept._core.frozen import freeze
from wellkept._core.records import new_id
from wellkept._messages.dialects import Dialect, dialect_named, dialect_refusing
from wellkept._messages.parts import REASONING_KEYS, Json
from wellkept._messages.responses_form import without_reasoning_items
from wellkept._models.anthropic import plain_response
from wellkept._models.contract import Format, ModelReply, ModelRequest, Stop, Usage
from wellkept._models.failures import TransientFailure
from wellkept._models.openai_responses import LAST_EVENTS, responses_arguments, responses_reply
from wellkept._models.sdk import ReplyStream, SdkModel, without_list_bounds

_STOPS: dict[object, Stop] = {
    "stop": "done",
    "tool_calls": "tool_calls",
    "length": "truncated",
    "content_filter": "refused",
}
_HOSTED = (".openai.com", ".azure.com")
# From GPT-5.6 on, a model that reasons takes no tools on chat completions.
_TOOLS_NEED_RESPONSES = re.compile(r"gpt-(?:5\.[6-9]|[6-9])")


@dataclass(frozen=True, slots=True, kw_only=True)
class _Server:
    hosted: bool  # it is OpenAI, or stands in front of it
    api: Literal["chat", "responses_for_tools", "responses"]
    dialect: Dialect | None


class OpenAIModel(SdkModel):
    """Without a `client` it reads `OPENAI_BASE_URL` and `OPENAI_API_KEY`; either is enough."""

    format: Format = "openai"
    _server: _Server | None = None  # once a refusal has shown that its name misleads

    def _new_client(self, sdk: ModuleType) -> Any:
        # Local servers need no key, but the SDK insists on one.
        keyless = os.environ.get("OPENAI_BASE_URL") and not os.environ.get("OPENAI_API_KEY")
        return sdk.OpenAI(api_key="unused" if keyless else None)

    def _send(self, client: Any, request: ModelRequest) -> ReplyStream:
        uses_responses, result = self._create(client, request)
        read = self._read_responses if uses_responses else self._read_chat
        yield from read(result, is_stream=bool(request.on_text))

    def _read_chat(self, result: Any, *, is_stream: bool) -> ReplyStream:
        if not is_stream:
            yield openai_reply(plain_response(result))
            return
        streamed = StreamedCompletion()
        with result as stream:
            for chunk in stream:
                yield streamed.add(plain_response(chunk))
        if not streamed.finish_reason:
            raise TransientFailure(f"The model '{self.name}' broke off its reply.")
        yield openai_reply(streamed.response())

    def _read_responses(self, result: Any, *, is_stream: bool) -> ReplyStream:
        response = None if is_stream else result
        if is_stream:
            with result as stream:
                for event in stream:
                    response = event.response if event.type in LAST_EVENTS else response
                    yield event.delta if event.type == "response.output_text.delta" else ""
        if response is None or response.status == "failed":
            raise TransientFailure(f"The model '{self.name}' broke off its reply.")
        yield responses_reply(plain_response(response))

    def _create(self, client: Any, request: ModelRequest) -> tuple[bool, Any]:
        """Whether it took the Responses API, and what the SDK returned."""
        import openai

        while True:
            server = self._server or self._server_by_name(client.base_url.host)
            arguments = self._arguments(request, server)
            uses_responses = server.api == "responses" or (
                server.api == "responses_for_tools" and "tools" in arguments
            )
            try:
                if uses_responses:
                    return True, client.responses.create(**responses_arguments(arguments))
                messages = [*map(without_reasoning_items, arguments["messages"])]
                arguments["messages"] = (
                    server.dialect.adapt(messages) if server.dialect else messages
                )
                if request.on_text:
                    arguments["stream_options"] = {"include_usage": True}
                return False, client.chat.completions.create(**arguments)
            except (openai.BadRequestError, openai.NotFoundError) as error:
                if (learned := _learned_from(error, server)) == server:
                    raise
                self._server = learned

    def _server_by_name(self, host: str) -> _Server:
        hosted = host.endswith(_HOSTED)
        reasons = self._options.get("reasoning_effort") != "none"
        needs_responses = hosted and reasons and _TOOLS_NEED_RESPONSES.match(self._model)
        return _Server(
            hosted=hosted,
            api="responses_for_tools" if needs_responses else "chat",
            dialect=dialect_named(f"{self._model} {host}"),
        )

    def _arguments(self, request: ModelRequest, server: _Server) -> Json:
        # OpenAI's reasoning models refuse `max_tokens` and `temperature`. Ollama reads no other
        # limit, and samples at 1.0 unless told otherwise.
        arguments: Json = {"model": self._model, "timeout": request.timeout}
        if not {"max_tokens", "max_completion_tokens"} & self._options.keys():
            arguments["max_completion_tokens" if server.hosted else "max_tokens"] = (
                request.max_tokens
            )
        if request.schema and not server.hosted:
            arguments["temperature"] = 0
        elif request.schema:
            request = replace(request, schema=without_list_bounds(request.schema))
        streams = {"stream": True} if request.on_text else {}
        return {**arguments, **self._options, **openai_arguments(request), **streams}


def _learned_from(refusal: Any, server: _Server) -> _Server:
    """A proxy or a deployment's name hides what is behind it, until that refuses something."""
    if refusal.param in ("max_tokens", "temperature"):
        return replace(server, hosted=True)
    if "v1/responses" in str(refusal) and server.api != "responses":
        only_tools = "tools" in str(refusal)
        return replace(
            server, hosted=True, api="responses_for_tools" if only_tools else "responses"
        )
    return replace(server, dialect=server.dialect or dialect_refusing(str(refusal)))


def openai_arguments(request: ModelRequest) -> Json:
    """The arguments of `chat.completions.create` that every compatible server reads alike."""
    system = [{"role": "system", "content": request.system}] if request.system else []
    arguments: Json = {"messages": [*system, *request.messages]}
    if request.tools:
        arguments["tools"] = list(request.tools)
    if request.schema:
        shape = {"name": "reply", "schema": request.schema, "strict": True}
        arguments["response_format"] = {"type": "json_schema", "json_schema": shape}
    return arguments


def openai_reply(response: Json) -> ModelReply:
    choice = response["choices"][0]
    given = choice["message"]
    message = {"role": "assistant", "content": given.get("content")}
    message |= {key: given[key] for key in ("refusal", *REASONING_KEYS) if given.get(key)}
    stop = _STOPS.get(choice.get("finish_reason"), "other")
    if calls := given.get("tool_calls"):
        message["tool_calls"] = _with_own_ids(calls)
        stop = "tool_calls" if stop == "done" else stop  # some local servers say "stop"
    counts = response.get("usage") or {}
    usage = Usage(
        input_tokens=counts.get("prompt_tokens") or 0,
        output_tokens=counts.get("completion_tokens") or 0,
        cache_read_tokens=(counts.get("prompt_tokens_details") or {}).get("cached_tokens") or 0,
    )
    stop = "refused" if given.get("refusal") else stop
    return ModelReply(message=freeze(message), stop=stop, usage=usage)


def _with_own_ids(calls: list[Json]) -> list[Json]:
    """Some local servers send no id, or the same one for each call."""
    named: dict[str, Json] = {}
    for call in calls:
        known = call.get("id")
        call_id = known if known and known not in named else f"call_{new_id()}"
        named[call_id] = {"type": "function", **call, "id": call_id}
    return list(named.values())


class StreamedCompletion:
    """Puts chunks together. The SDK's own accumulator needs fields that local servers omit."""

    def __init__(self) -> None:
        self.finish_reason: str | None = None
        self._message: Json = {}
        self._calls: list[Json] = []
        self._usage: Json | None = None

    def add(self, chunk: Json) -> str:
        """Returns the chunk's text. Only the first of several choices is followed."""
        choice: Json = next((c for c in chunk.get("choices") or () if not c.get("index")), {})
        delta = choice.get("delta") or {}
        for key in ("content", "refusal", *REASONING_KEYS):
            if piece := delta.get(key):
                self._message[key] = self._message[key] + piece if key in self._message else piece
        for piece in delta.get("tool_calls") or ():
            self._add_to_call(piece)
        self.finish_reason = choice.get("finish_reason") or self.finish_reason
        self._usage = chunk.get("usage") or self._usage
        return delta.get("content") or ""

    def response(self) -> Json:
        calls = [{key: call[key] for key in call if key != "index"} for call in self._calls]
        message = {**self._message, "tool_calls": calls}
        choice = {"message": message, "finish_reason": self.finish_reason}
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
