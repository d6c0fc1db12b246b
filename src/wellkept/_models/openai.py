"""OpenAI's chat completions, and the servers that speak them: Ollama, llama.cpp, vLLM."""

import os
from dataclasses import replace
from types import ModuleType
from typing import Any

from wellkept._core.frozen import freeze
from wellkept._core.records import new_id
from wellkept._messages.parts import REASONING_KEYS, Json
from wellkept._models.anthropic import plain_response
from wellkept._models.contract import Format, ModelReply, ModelRequest, Stop, Usage
from wellkept._models.failures import TransientFailure
from wellkept._models.sdk import ReplyStream, SdkModel, without_list_bounds

_STOPS: dict[object, Stop] = {
    "stop": "done",
    "tool_calls": "tool_calls",
    "length": "truncated",
    "content_filter": "refused",
}
_HOSTED = (".openai.com", ".azure.com")


class OpenAIModel(SdkModel):
    """Without a `client` it reads `OPENAI_BASE_URL` and `OPENAI_API_KEY`; either is enough."""

    format: Format = "openai"
    _behind_proxy = False

    def _new_client(self, sdk: ModuleType) -> Any:
        # Local servers need no key, but the SDK insists on one.
        keyless = os.environ.get("OPENAI_BASE_URL") and not os.environ.get("OPENAI_API_KEY")
        return sdk.OpenAI(api_key="unused" if keyless else None)

    def _send(self, client: Any, request: ModelRequest) -> ReplyStream:
        if not request.on_text:
            yield openai_reply(plain_response(self._create(client, request)))
            return
        message: Json = {}
        calls: list[Json] = []
        finish = usage = None
        counted = {"include_usage": True}
        with self._create(client, request, stream=True, stream_options=counted) as stream:
            for chunk in map(plain_response, stream):
                choice = (chunk.get("choices") or [{}])[0]
                delta = choice.get("delta") or {}
                _extend(message, calls, delta)
                finish, usage = choice.get("finish_reason") or finish, chunk.get("usage") or usage
                yield delta.get("content") or ""
        if not finish:
            raise TransientFailure(f"The model '{self.name}' broke off its reply.")
        choice = {
            "message": {**message, "tool_calls": [*map(_without_index, calls)]},
            "finish_reason": finish,
        }
        yield openai_reply({"choices": [choice], "usage": usage})

    def _create(self, client: Any, request: ModelRequest, **more: Any) -> Any:
        import openai

        hosted = self._behind_proxy or client.base_url.host.endswith(_HOSTED)
        # OpenAI's reasoning models refuse `max_tokens` and `temperature`. Ollama reads no other
        # limit, and samples at 1.0 unless told otherwise.
        arguments: Json = {"model": self._model, "timeout": request.timeout}
        if not {"max_tokens", "max_completion_tokens"} & self._options.keys():
            arguments["max_completion_tokens" if hosted else "max_tokens"] = request.max_tokens
        if request.schema and not hosted:
            arguments["temperature"] = 0
        elif request.schema:
            request = replace(request, schema=without_list_bounds(request.schema))
        try:
            return client.chat.completions.create(
                **{**arguments, **self._options, **openai_arguments(request), **more}
            )
        except openai.BadRequestError as error:
            if hosted or error.param not in ("max_tokens", "temperature"):
                raise
            self._behind_proxy = True
            return self._create(client, request, **more)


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


def _extend(message: Json, calls: list[Json], delta: Json) -> None:
    """Add one streamed piece. The SDK's own accumulator needs fields that local servers omit."""
    for key in ("content", "refusal", *REASONING_KEYS):
        if piece := delta.get(key):
            message[key] = message[key] + piece if key in message else piece
    for piece in delta.get("tool_calls") or ():
        place = piece.get("index")
        call = next((known for known in reversed(calls) if place in (None, known["index"])), None)
        # Some servers give every call the index 0, or none, so a new id also starts a new call.
        if call is None or (piece.get("id") and call.get("id") not in (None, piece["id"])):
            calls.append(call := {"index": place, "function": {"name": "", "arguments": ""}})
        call |= {key: value for key, value in piece.items() if value and key != "function"}
        function = piece.get("function") or {}
        call["function"]["name"] = function.get("name") or call["function"]["name"]
        call["function"]["arguments"] += function.get("arguments") or ""


def _without_index(call: Json) -> Json:
    return {key: value for key, value in call.items() if key != "index"}
