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
from wellkept._models.contract import Format, ModelReply, ModelRequest, Stop, Usage, plain_response
from wellkept._models.openai_responses import responses_arguments, responses_reply
from wellkept._models.sdk import ReplyStream, SdkModel, without_list_bounds
from wellkept._models.streams import StreamedCompletion, StreamedResponse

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
        if request.on_text:
            streamed = StreamedResponse() if uses_responses else StreamedCompletion()
            with result as stream:
                for event in stream:
                    yield streamed.add(plain_response(event))
            response = streamed.response
        else:
            response = plain_response(result)
        if response is None or (uses_responses and response.get("status") == "failed"):
            return
        yield responses_reply(response) if uses_responses else openai_reply(response)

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
            limit = "max_completion_tokens" if server.hosted else "max_tokens"
            arguments[limit] = request.max_tokens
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
