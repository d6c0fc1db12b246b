"""The items of a model's reply, and what became of each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

KEPT = "kept"
USER_ENTITY = "User"

Item = Mapping[str, Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class Proposal:
    """Something that the model proposed, and what the checks made of it."""

    kind: str  # fact, ended, profile, entity, edge, learning or action
    text: str  # as it is stored, or else as it was proposed; without secrets
    quote: str | None  # the words that the model gave for it
    outcome: str  # "kept", or the reason under which it is counted as dropped
    why: str | None  # of a dropped one: a sentence for people
    closes: tuple[str, ...]  # the texts of the facts and edges that it ends


class Dropped(Exception):
    def __init__(self, reason: str, why: str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.why = why


def items_in(reply: Mapping[str, Any], name: str) -> list[Any]:
    items = reply.get(name) or []
    return items if isinstance(items, list) else [items]


def has_quotes(reply: Mapping[str, Any]) -> bool:
    return any("quote" in item for item in _objects(reply))


def _objects(reply: Mapping[str, Any]) -> Iterator[Item]:
    return (item for name in reply for item in items_in(reply, name) if isinstance(item, dict))
