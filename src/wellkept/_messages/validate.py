"""Checking a message on its way in, so that all later code can trust its shape."""

from collections.abc import Mapping
from typing import Any

from wellkept._core import checks
from wellkept._core.advice import mapping
from wellkept._messages.parts import Json
from wellkept.errors import InvalidInput

ROLES = ("user", "assistant", "system", "developer", "tool")

# Ours, and never sent to a provider.
EXTRA_KEYS = ("at", "metadata", "external_id")

_BLOCK_TEXTS = {"text": ("text",), "tool_use": ("id", "name"), "tool_result": ("tool_use_id",)}
_BLOCK_ROLES = {"tool_use": "assistant", "tool_result": "user"}


def checked_message(given: object, check: checks.Checks, where: str) -> tuple[Json, Json]:
    """Return a private copy of the provider's message, and our extra keys."""
    given = _plain(given)
    if not isinstance(given, Mapping):
        raise InvalidInput(f"{where} must be {mapping()} with 'role' and 'content'.")
    extras = {key: given[key] for key in EXTRA_KEYS if given.get(key) is not None}
    fields = {key: value for key, value in given.items() if key not in EXTRA_KEYS}
    for key in ("content", "tool_calls"):
        if isinstance(fields.get(key), list | tuple):
            fields[key] = [_plain(part) for part in fields[key]]
    message: Json = check.json(fields, where)

    role = checks.choice(message.get("role"), f"The 'role' of {where.lower()}", ROLES)
    if not {"content", "tool_calls", "refusal", "audio"} & message.keys():
        raise InvalidInput(f"{where} has no 'content'.")
    if role != "assistant" and message.get("content") is None:
        raise InvalidInput(f"{where} needs 'content': text or a list of blocks.")
    if message.get("name") is not None:
        check.id(message["name"], f"The 'name' of {where.lower()}")
    if role == "tool":
        _require_texts(message, ("tool_call_id",), f"{where}, a tool result,")
    _check_content(message.get("content"), role, where)
    _check_calls(message.get("tool_calls"), role, where)
    return message, extras


def _plain(value: object) -> object:
    """The SDKs return pydantic models; callers should not have to convert them."""
    dump = getattr(value, "model_dump", None)
    return dump(mode="json", exclude_none=True, by_alias=True) if callable(dump) else value


def _check_content(content: Any, role: str, where: str) -> None:
    if content is None or isinstance(content, str):
        return
    if not isinstance(content, list):
        raise InvalidInput(f"The 'content' of {where.lower()} must be text or a list of blocks.")
    for block in content:
        _require_texts(block, ("type",), f"Each block of {where.lower()}")
        kind = block["type"]
        _require_texts(block, _BLOCK_TEXTS.get(kind, ()), f"A {kind} block of {where.lower()}")
        if not all(isinstance(block.get(key), str | None) for key in ("id", "tool_use_id")):
            raise InvalidInput(f"{where}: a block's 'id' and 'tool_use_id' must be text.")
        if _BLOCK_ROLES.get(kind, role) != role:
            raise InvalidInput(f"{where}: a {kind} block belongs to the {_BLOCK_ROLES[kind]} role.")
        if kind == "tool_result":
            if "role" in block:
                raise InvalidInput(f"{where}: a tool_result block has no 'role'.")
            _check_content(block.get("content"), "tool", where)


def _check_calls(calls: Any, role: str, where: str) -> None:
    if not calls:
        return
    if role != "assistant" or not isinstance(calls, list):
        raise InvalidInput(f"{where}: 'tool_calls' is a list, on an assistant message.")
    for call in calls:
        _require_texts(call, ("id",), f"Each tool call of {where.lower()}")
        function = call.get("function") or call.get("custom")
        _require_texts(function, ("name",), f"The 'function' of each tool call of {where.lower()}")


def _require_texts(value: Any, keys: tuple[str, ...], where: str) -> None:
    for key in keys:
        if not isinstance(value, dict) or not isinstance(value.get(key), str):
            raise InvalidInput(f"{where} must be {mapping()} with text under '{key}'.")
