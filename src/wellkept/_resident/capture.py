"""Events as the messages of a session. A tool's run is a call and its result."""

import hashlib
import json
from datetime import UTC, datetime
from typing import Any

from wellkept import Grants, Memory, Scope
from wellkept._hooks.events import Event
from wellkept._runtime.access import access_of
from wellkept._stores.sessions.rewrite import add_injected
from wellkept._stores.sessions.stored import MESSAGE, by_position
from wellkept._transfer.formats.injected import without_client_elements

# What a hook prints has a system prompt's authority, so nothing that others can write is read.
_OWN_RECORDS = Grants(read={"user"}, write={"user"})
_INSTANT = 0.0001  # seconds
_LAST_FEW = 8  # messages, among which a prompt is sought


def own_scope(memory: Memory, tenant: str, user: str, project: str) -> Scope:
    return memory.user(user, tenant, project=project, grants=_OWN_RECORDS, private_to_project=True)


def capture(scope: Scope, event: Event) -> None:
    """Store a redacted event, unless it is stored already."""
    if event.kind == "injection":
        _store_injection(scope, event)
        return
    if event.kind == "prompt":  # an editor may add what is open or selected in it
        event = event._replace(text=without_client_elements(event.text))
        if not event.text:
            return
    if not event.id and _repeats_the_last(scope, event):
        return
    scope.session(event.session).add(as_messages(event))


def injection(prompt: Event, blocks: dict[str, str]) -> Event:
    """The blocks that came with a prompt, as an event that is queued right after it."""
    return prompt._replace(kind="injection", at=prompt.at + _INSTANT, text="", arguments=blocks)


def _store_injection(scope: Scope, event: Event) -> None:
    """It lies in its prompt's record, so it is exported, forgotten and erased with that."""
    with access_of(scope).write("user") as writer:
        for message in writer.find(
            "message", parent=event.session, order="position", descending=True, limit=_LAST_FEW
        ):
            if abs(message.valid_from.timestamp() - (event.at - _INSTANT)) < _INSTANT:
                add_injected(writer, message, event.arguments)


def as_messages(event: Event) -> list[dict[str, Any]]:
    when = hashlib.sha256((event.id or repr(event.at)).encode()).hexdigest()[:16]
    key = f"{_digest(event)}-{when}"
    common = {
        "at": datetime.fromtimestamp(event.at, UTC).astimezone(),
        "metadata": {"client": event.client},
    }
    if event.kind != "tool":
        role = "user" if event.kind == "prompt" else "assistant"
        return [{"role": role, "content": event.text, "external_id": key, **common}]
    call = {"type": "tool_use", "id": key, "name": event.tool, "input": event.arguments}
    result: dict[str, Any] = {"type": "tool_result", "tool_use_id": key, "content": event.text}
    if event.failed is not None:
        result["is_error"] = event.failed
    return [
        {"role": "assistant", "content": [call], "external_id": f"{key}-call", **common},
        {"role": "user", "content": [result], "external_id": key, **common},
    ]


def _digest(event: Event) -> str:
    content = json.dumps([event.kind, event.text, event.tool, event.arguments], sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()[:16]


def _repeats_the_last(scope: Scope, event: Event) -> bool:
    """Without the client's id, only its place tells a second firing from a second "yes"."""
    last = by_position(access_of(scope), "message", event.session, descending=True, limit=1)
    return any((MESSAGE.read(found).external_id or "").startswith(_digest(event)) for found in last)
