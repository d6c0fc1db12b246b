"""What the hosted APIs answer with a 400, by their documentation. It shares no code with src/."""

import hashlib
import json
import re

_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_ID = re.compile(r"[A-Za-z0-9_-]+")
_THINKING = ("thinking", "redacted_thinking")
_BETAS = {
    "clear_tool_uses_20250919": "context-management-2025-06-27",
    "clear_thinking_20251015": "context-management-2025-06-27",
    "compact_20260112": "compact-2026-01-12",
}
_BLOCK_KEYS = {
    "text": {"type", "text", "citations", "cache_control"},
    "thinking": {"type", "thinking", "signature"},
    "tool_use": {"type", "id", "name", "input", "caller", "toolset_name", "cache_control"},
    "tool_result": {"type", "tool_use_id", "content", "is_error", "cache_control"},
}
_BOUNDS = {"minimum", "maximum", "minLength", "maxLength", "maxItems"}


class Rejected(Exception):
    def __init__(self, reason, param=None):
        super().__init__(reason)
        self.param = param


def require(condition, reason, param=None):
    if not condition:
        raise Rejected(reason, param)


def check_anthropic_request(body, headers, earlier_thought, *, old_bedrock=False):
    """`earlier_thought` maps each signature issued to the last one in the request it answered."""
    require(not (old_bedrock and "cache_control" in body), "Extra inputs are not permitted")
    if body.get("thread", {}).get("type") == "continue":
        require(not {"system", "tools"} & body.keys(), "a thread's system and tools are fixed")
        return
    for removed in ("temperature", "top_p", "top_k"):
        require(removed not in body, f"{removed} is not a parameter")
    require(body.get("max_tokens", 0) >= 1, "max_tokens is required")
    require(body.get("tool_choice", {}).get("type") not in ("any", "tool"), "forced tool_choice")
    for place, edit in enumerate(body.get("context_management", {}).get("edits", ())):
        betas = headers.get("anthropic-beta", "").split(",")
        require(_BETAS[edit["type"]] in betas, "context_management needs its beta header")
        require(not place or "thinking" not in edit["type"], "clear_thinking must be first")
    _check_names([tool["name"] for tool in body.get("tools", ())])
    for tool in body.get("tools", ()):
        if tool.get("type") == "memory_20250818":
            require(tool.keys() <= {"type", "name", "cache_control"}, "memory takes no schema")
        elif "type" not in tool:
            require(tool["input_schema"]["type"] == "object", "input_schema must be an object")
    if shape := body.get("output_config", {}).get("format"):
        _check_schema(shape["schema"], all_required=False)
    require(json.dumps(body).count('"cache_control":') <= 4, "more than 4 cache breakpoints")
    require(all(block["text"].strip() for block in _blocks(body.get("system", []))), "blank system")
    messages = body["messages"]
    require(messages, "messages is empty")
    check_anthropic_messages(messages)
    if messages[-1]["role"] == "assistant":
        resumes = _blocks(messages[-1]["content"])[-1]["type"] in ("server_tool_use", "compaction")
        require(resumes, "this model does not support prefill")
    _check_thinking(body, earlier_thought)


def check_anthropic_messages(messages):
    require(not messages or messages[0]["role"] == "user", "the user must speak first")
    waiting, used, server_calls = [], set(), set()
    for message in messages:
        require(message.keys() == {"role", "content"}, "a message has extra keys")
        require(message["role"] in ("user", "assistant"), "unknown role")
        blocks = _blocks(message["content"])
        require(blocks, "a message is empty")
        for block in blocks:
            require(block.keys() <= _BLOCK_KEYS.get(block["type"], block.keys()), "extra inputs")
            require(block["type"] != "text" or block["text"].strip(), "a text is blank")
            if block["type"] == "server_tool_use":
                server_calls.add(block["id"])
            elif block["type"].endswith("_tool_result"):
                require(block["tool_use_id"] in server_calls, "a server's result has no call")
                server_calls.remove(block["tool_use_id"])
        answers = [block for block in blocks if block["type"] == "tool_result"]
        require(answers == blocks[: len(answers)], "tool results must come first")
        require(
            sorted(answer["tool_use_id"] for answer in answers) == sorted(waiting), "unpaired tools"
        )
        require(message["role"] != "user" or answers or not server_calls, "an open server call")
        uses = [block for block in blocks if block["type"] == "tool_use"]
        waiting = [block["id"] for block in uses]
        for block in uses:
            require(isinstance(block["input"], dict), "input must be an object")
            require(_NAME.fullmatch(block["name"]), "a bad tool name")
            require(_ID.fullmatch(block["id"]) and block["id"] not in used, "a bad or repeated id")
            used.add(block["id"])
    require(not waiting, "unpaired tools")


def signature(body, place, thought):
    """Binds a thought to all before its message. Other thinking and breakpoints do not count."""

    def bare(content):
        return [
            {key: value for key, value in block.items() if key != "cache_control"}
            for block in _blocks(content)
            if block.get("type") not in _THINKING
        ]

    messages = [(message["role"], bare(message["content"])) for message in body["messages"][:place]]
    bound = [bare(body.get("system", [])), bare(body.get("tools", [])), messages, thought]
    return hashlib.sha256(json.dumps(bound, sort_keys=True).encode()).hexdigest()[:24]


def _check_thinking(body, earlier_thought):
    previous = None
    for place, message in enumerate(body["messages"]):
        for block in _blocks(message["content"]):
            if block["type"] == "thinking":
                signed = block["signature"]
                is_bound = signed == signature(body, place, block["thinking"])
                require(is_bound, "a thinking block is bound to a different conversation")
                require(previous in (None, earlier_thought[signed]), "a middle thought is missing")
                previous = signed


def open_turn(messages):
    """The messages after the user's last words."""

    def is_spoken(message):
        blocks = _blocks(message.get("content") or [])
        return message["role"] == "user" and all(b["type"] != "tool_result" for b in blocks)

    return messages[max((n + 1 for n, m in enumerate(messages) if is_spoken(m)), default=0) :]


def may_think(body):
    """Claude's manual thinking is off in a turn that the assistant began without any."""
    turn = open_turn(body["messages"])
    is_manual = body.get("thinking", {}).get("type") == "enabled"
    return not (is_manual and turn) or _blocks(turn[0]["content"])[0]["type"] in _THINKING


def _check_model(model, body):
    """The rules of the model that really answers, whatever the request calls it."""
    messages = body["messages"]
    open_calls = [message for message in open_turn(messages) if message.get("tool_calls")]
    if model.startswith(("gpt-5.6", "gpt-6")) and body.get("tools"):
        require(
            body.get("reasoning_effort") == "none" and "astra" not in model,
            "Function tools with reasoning_effort are not supported in /v1/chat/completions. "
            "Please use /v1/responses instead.",
            "reasoning_effort",
        )
    for message in open_calls:
        if model.startswith("gemini-3"):
            google = message["tool_calls"][0].get("extra_content", {}).get("google", {})
            require(google.get("thought_signature"), "Function call is missing a thought_signature")
        if model.startswith("deepseek"):
            require("reasoning_content" in message, "Missing `reasoning_content` field")
    for before, message in zip([{}, *messages], messages, strict=False):
        calls = message.get("tool_calls", ())
        require(
            not model.startswith("mistral") or "reasoning_content" not in message,
            "Extra inputs are not permitted",
        )
        require(model.startswith("gemini") or not any("extra_content" in c for c in calls), "extra")
        if model.startswith("mistral"):
            fit = all(re.fullmatch("[A-Za-z0-9]{9}", call["id"]) for call in calls)
            require(fit, "Tool call id must be a-z, A-Z, 0-9, with a length of 9.")
            order = before.get("role"), message["role"]
            require(order != ("tool", "user"), "Unexpected role 'user' after role 'tool'")


def check_responses_request(body, reasoning_before):
    """`reasoning_before` maps the id of each item issued to that of the reasoning before it."""
    chat_only = {"messages", "max_tokens", "max_completion_tokens", "reasoning_effort"}
    require(not {*chat_only, "response_format"} & body.keys(), "unknown parameter")
    require("include_usage" not in body.get("stream_options", {}), "unknown parameter")
    _check_names([tool.get("name", "") for tool in body.get("tools", ())])
    for tool in body.get("tools", ()):
        if tool.get("strict", True):
            _check_schema(tool["parameters"], all_required=True)
    items = body["input"] if isinstance(body["input"], list) else []
    ids, waiting = {item.get("id") for item in items}, set()
    for item in items:
        kind = item.get("type", "message")
        require(reasoning_before.get(item.get("id")) in {None, *ids}, "its reasoning is missing")
        if kind == "message":
            require(item["role"] != "tool" and "tool_calls" not in item, "a chat message")
            start = "output_" if item["role"] == "assistant" else "input_"
            listed = item["content"] if isinstance(item["content"], list) else []
            require(all(part["type"].startswith(start) for part in listed), "a foreign part")
        elif kind == "reasoning":
            require(body.get("store", True) or item.get("encrypted_content"), "item not found")
        elif kind == "function_call":
            waiting.add(item["call_id"])
        elif kind == "function_call_output":
            require(item["call_id"] in waiting or "previous_response_id" in body, "no such call")
            waiting.discard(item["call_id"])
    require(not waiting, "no tool output found")


def check_openai_request(body, *, hosted, model):
    if hosted:
        for refused in ("max_tokens", "temperature"):
            require(refused not in body, f"{refused} is not supported by this model", refused)
    require(body.get("tools") != [], "tools must not be empty")
    require(body.get("stream") or "stream_options" not in body, "stream_options needs stream")
    _check_names([tool["function"]["name"] for tool in body.get("tools", ())])
    if (shape := body.get("response_format", {}).get("json_schema")) and hosted:
        require(_NAME.fullmatch(shape["name"]), "a bad schema name")
        _check_schema(shape["schema"], all_required=True)
    require(body["messages"], "messages is empty")
    check_openai_messages(body["messages"])
    _check_model(model, body)


def check_openai_messages(messages):
    waiting = []
    for message in messages:
        role, content = message["role"], message.get("content")
        require(role in ("system", "developer", "user", "assistant", "tool"), "unknown role")
        require(not {"at", "metadata", "external_id"} & message.keys(), "extra keys")
        if role == "tool":
            require(message["tool_call_id"] in waiting, "a tool message answers no call")
            require(content is not None, "a tool message has no content")
            waiting.remove(message["tool_call_id"])
            continue
        require(not waiting, "unpaired tools")
        require(message.get("tool_calls") != [], "tool_calls must not be empty")
        waiting = [call["id"] for call in message.get("tool_calls", ())]
        require(waiting or content or message.get("refusal"), "a message is empty")
        for call in message.get("tool_calls", ()):
            require(_NAME.fullmatch(call["function"]["name"]), "a bad tool name")
            require(_is_object(call["function"]["arguments"]), "invalid tool call arguments")
        kinds = {block["type"] for block in _blocks(content or [])}
        require(not kinds & {"tool_use", "tool_result", "image", *_THINKING}, "a foreign block")
    require(not waiting, "unpaired tools")


MESSAGE_RULES = {"openai": check_openai_messages, "anthropic": check_anthropic_messages}


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _is_object(text):
    try:
        return isinstance(json.loads(text), dict)
    except (TypeError, ValueError):
        return False


def _check_names(names):
    require(all(map(_NAME.fullmatch, names)), "a bad tool name")
    require(len(set(names)) == len(names), "tool names must be unique")


def _check_schema(schema, *, all_required):
    require(all_required or not _BOUNDS & schema.keys(), "bounds are not supported")
    if schema.get("type") == "object":
        require(schema.get("additionalProperties") is False, "additionalProperties must be false")
        missing = schema["properties"].keys() - set(schema.get("required", ()))
        require(not (all_required and missing), "every property must be required")
    inner = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    inner += [*schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else ())]
    for part in inner:
        _check_schema(part, all_required=all_required)
