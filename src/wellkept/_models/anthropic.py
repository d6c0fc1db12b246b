"""Claude, through Anthropic's SDK."""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

from wellkept._core.frozen import freeze
from wellkept._messages.parts import Json, content_blocks
from wellkept._models.contract import Format, ModelReply, ModelRequest, Stop, Usage, plain_response
from wellkept._models.sdk import ReplyStream, SdkModel, options_of, without_list_bounds

CONTEXT_EDITING_BETA = "context-management-2025-06-27"

# With its default timeout, the SDK refuses to ask for more than this without streaming.
MOST_UNSTREAMED_TOKENS = 21_333

_STOPS: dict[object, Stop] = {
    "end_turn": "done",
    "stop_sequence": "done",
    "tool_use": "tool_calls",
    "pause_turn": "paused",
    "compaction": "paused",
    "max_tokens": "truncated",
    "refusal": "refused",
    "model_context_window_exceeded": "context_full",
}
_BETA_ONLY = frozenset({"betas", "context_management", "mcp_servers"})


class AnthropicModel(SdkModel):
    """Without a `client`, the SDK finds the key, as in `ANTHROPIC_API_KEY`."""

    format: Format = "anthropic"

    def _new_client(self, sdk: ModuleType) -> Any:
        return sdk.Anthropic()

    def _send(self, client: Any, request: ModelRequest) -> ReplyStream:
        arguments = {"model": self._model, "timeout": request.timeout}
        arguments |= anthropic_arguments(request, self._options)
        messages = client.beta.messages if _BETA_ONLY & arguments.keys() else client.messages
        if not request.on_text:
            yield anthropic_reply(plain_response(messages.create(**arguments)))
            return
        with messages.stream(**arguments) as stream:
            ended = False
            for event in stream:
                ended = event.type == "message_stop"
                yield event.text if event.type == "text" else ""
            if ended:
                yield anthropic_reply(plain_response(stream.get_final_message()))


def takes_recall_call(model: object) -> bool:
    """Whether recalled memory can be shown to this model as the result of a call."""
    if not isinstance(model, AnthropicModel):
        return True
    options = options_of(model)
    return not thinks_manually({**options, **(options.get("extra_body") or {})})


def thinks_manually(arguments: Mapping[str, Any]) -> bool:
    """Unlike adaptive thinking, this is switched off by a turn that opens with a made-up call."""
    thinking = arguments.get("thinking")
    return isinstance(thinking, Mapping) and thinking.get("type") == "enabled"


def anthropic_arguments(request: ModelRequest, options: Mapping[str, Any]) -> Json:
    """The arguments of `messages.create`, but for the model's name."""
    arguments: Json = {"max_tokens": request.max_tokens, **options}
    arguments["messages"] = list(request.messages)
    # One breakpoint outlasts a cut in the history; the other moves along with its end.
    breakpoint_ = options.get("cache_control") or {"type": "ephemeral"}
    marked = {"cache_control": dict(breakpoint_)} if request.cache else {}
    if marked:
        arguments.pop("cache_control", None)
        arguments["messages"] = _with_last_block_marked(arguments["messages"], marked)
    if request.system:
        arguments["system"] = [{"type": "text", "text": request.system, **marked}]
    if tools := [*request.tools, *options.get("tools", ())]:
        arguments["tools"] = tools
    if request.schema:
        shape = {"type": "json_schema", "schema": without_list_bounds(request.schema)}
        arguments["output_config"] = {**options.get("output_config", {}), "format": shape}
    if request.context_edits:
        # The caller's come first, which is where an edit that clears thinking must be.
        theirs = options.get("context_management", {}).get("edits", ())
        arguments["context_management"] = {"edits": [*theirs, *request.context_edits]}
        arguments["betas"] = list(dict.fromkeys([*options.get("betas", ()), CONTEXT_EDITING_BETA]))
    return arguments


def _with_last_block_marked(messages: list[Json], marked: Json) -> list[Json]:
    """Bedrock's older models refuse the top-level marker, which would do the same.

    Every text becomes a block, so that a message keeps its form when the marker moves on.
    """
    listed = [{**message, "content": content_blocks(message["content"])} for message in messages]
    # A turn of the assistant's that was paused must go back as it came.
    for message in reversed(listed):
        if message["role"] == "user" and message["content"]:
            message["content"][-1] = {**message["content"][-1], **marked}
            break
    return listed


def anthropic_reply(response: Json) -> ModelReply:
    # The SDK adds `parsed_output` to streamed blocks, and the API refuses to take it back.
    content = [
        {key: value for key, value in block.items() if key != "parsed_output"}
        for block in response["content"]
    ]
    counts = response.get("usage") or {}
    compactions = [
        iteration
        for iteration in counts.get("iterations") or ()
        if iteration["type"] == "compaction"
    ]
    edits = (response.get("context_management") or {}).get("applied_edits") or ()
    return ModelReply(
        message=freeze({"role": "assistant", "content": content}),
        stop=_STOPS.get(response.get("stop_reason"), "other"),
        usage=sum(map(_usage, compactions), _usage(counts)),
        cleared_tokens=sum(edit.get("cleared_input_tokens") or 0 for edit in edits),
        cleared_tool_uses=sum(edit.get("cleared_tool_uses") or 0 for edit in edits),
    )


def _usage(counts: Json) -> Usage:
    read = counts.get("cache_read_input_tokens") or 0
    written = counts.get("cache_creation_input_tokens") or 0
    return Usage(
        input_tokens=(counts.get("input_tokens") or 0) + read + written,
        output_tokens=counts.get("output_tokens") or 0,
        cache_read_tokens=read,
        cache_write_tokens=written,
    )
