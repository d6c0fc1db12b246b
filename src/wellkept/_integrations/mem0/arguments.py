"""Checks on the arguments of mem0's methods."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import NamedTuple

from wellkept._core.checks import Checks
from wellkept._messages import parts
from wellkept._messages.parts import Json
from wellkept._stores.adapted.mem0 import IDS
from wellkept.errors import InvalidInput


class Message(NamedTuple):
    role: str
    name: str | None
    text: str

    def speaker(self) -> Json:
        """As mem0 keeps it in a memory's metadata."""
        return {"role": self.role} | ({"actor_id": self.name} if self.name else {})


def refuse(method: str, **options: object) -> None:
    """Raise for each of these that asks for something."""
    if given := [name for name, ask in options.items() if ask is not None and ask is not False]:
        raise InvalidInput(f"wellkept's {method}() does not support {', '.join(given)}. Remove it.")


def entity_id(check: Checks, value: object, name: str) -> str:
    if isinstance(value, bool | Mapping | list | tuple | set | bytes) or value is None:
        raise InvalidInput(f"{name} must be text, not {type(value).__name__}.")
    trimmed = check.id(str(value).strip(), name)
    if len(trimmed.split()) > 1:
        raise InvalidInput(f"{name} cannot contain whitespace.")
    return trimmed


def entity_ids(check: Checks, *values: object, needed: bool = True) -> dict[str, str]:
    """From a user's, an agent's and a run's id, of which any may be None."""
    pairs = zip(IDS, values, strict=True)
    ids = {name: entity_id(check, value, name) for name, value in pairs if value is not None}
    if needed and not ids:
        raise InvalidInput("At least one of user_id, agent_id and run_id must be given.")
    return ids


def expiration(value: object) -> str | None:
    if value is None:
        return None
    if isinstance(value, datetime):
        value = value.date()
    try:
        return date.fromisoformat(str(value)).isoformat()
    except ValueError:
        raise InvalidInput("expiration_date must be a date, written as YYYY-MM-DD.") from None


def metadata(check: Checks, value: object, ids: Mapping[str, str]) -> Json:
    pairs = check.json_object(value, "metadata")
    for name in IDS:
        if name in pairs and pairs.pop(name) != ids.get(name):
            raise InvalidInput(f"metadata cannot set {name}. Pass it to add() as an argument.")
    if "expiration_date" in pairs:
        raise InvalidInput("Pass expiration_date as an argument, not in metadata.")
    return pairs


def messages(check: Checks, given: object) -> list[Message]:
    """What was said, without system messages and those that have no words."""
    if isinstance(given, str):
        given = {"role": "user", "content": check.text(given, "messages")}
    listed = [given] if isinstance(given, Mapping) else given
    if not isinstance(listed, list | tuple):
        raise InvalidInput("messages must be a text, a dict or a list of dicts.")
    said = [_message(check, raw, f"Message {n}") for n, raw in enumerate(listed, start=1)]
    return [message for message in said if message.role != "system" and message.text.strip()]


def _message(check: Checks, message: object, where: str) -> Message:
    if not isinstance(message, Mapping) or not {"content", "tool_calls"} & message.keys():
        raise InvalidInput(f"{where} must be a dict with 'role' and 'content'.")
    content = message.get("content")
    if isinstance(content, list):
        if not all(map(_is_text_block, content)):
            raise InvalidInput(f"{where} may hold only text. Images and files are not supported.")
        content = parts.text_of(content)
    return Message(
        check.id(message.get("role"), f"The 'role' of {where.lower()}"),
        check.optional_id(message.get("name") or None, f"The 'name' of {where.lower()}"),
        check.text("" if content is None else content, where, blank=True),
    )


def _is_text_block(block: object) -> bool:
    match block:
        case {"type": "text", "text": str()}:
            return True
    return False
