"""Facts, from the rows of a table or from JSON objects, and mem0's memories."""

from collections.abc import Iterator
from datetime import datetime

from wellkept._transfer.fields import Fields, as_text, plain_word
from wellkept._transfer.items import FileReading, Item, Relation, StatedFact
from wellkept.errors import InvalidInput

TEXT = ("text", "fact", "memory", "content", "statement", "note")
COLUMNS = {
    "text": TEXT,
    "key": ("key",),
    "category": ("category",),
    "topic": ("topic",),
    "importance": ("importance",),
    "pinned": ("pinned", "pin"),
    "valid_from": ("valid_from", "date", "since", "created_at", "timestamp"),
    "valid_to": ("valid_to", "invalidated_at", "valid_until", "until"),
    "expires_at": ("expires_at", "expiration_date", "expires"),
    "account": ("user_id", "user", "account"),
}
_MEM0_DETAILS = ("agent_id", "run_id", "actor_id", "role", "attributed_to")


def matches(fields: Fields) -> bool:
    filed = any(name in fields for name in ("key", "category", "topic", "valid_from"))
    return "fact" in fields or ("text" in fields and filed)


def read(fields: Fields, place: str, reading: FileReading) -> Iterator[Item]:
    def time(name: str) -> datetime | None:
        return reading.times.read(fields.get(*COLUMNS[name]), place)

    yield StatedFact(
        place=place,
        account=fields.name(*COLUMNS["account"]),
        text=fields.required(*TEXT),
        key=fields.name("key"),
        category=fields.name("category"),
        topic=fields.name("topic"),
        importance=_importance(fields.name("importance")),
        pinned=None if fields.get(*COLUMNS["pinned"]) is None else fields.flag(*COLUMNS["pinned"]),
        metadata=dict(fields.object("metadata").raw),
        valid_from=time("valid_from"),
        valid_to=time("valid_to"),
        expires_at=time("expires_at"),
    )


def matches_mem0(fields: Fields) -> bool:
    return "memory" in fields or _is_relation(fields)


def read_mem0(fields: Fields, place: str, reading: FileReading) -> Iterator[Item]:
    account = fields.name("user_id")
    if _is_relation(fields):
        source, target = fields.required("source"), fields.required("target", "destination")
        relation = fields.required("relationship")
        yield Relation(
            place=place, account=account, source=source, relation=relation, target=target
        )
        return
    metadata = dict(fields.object("metadata").raw)
    metadata |= {name: fields.get(name) for name in _MEM0_DETAILS if fields.get(name)}
    categories = fields.list("categories")
    if len(categories) > 1:
        metadata["categories"] = categories
    yield StatedFact(
        place=place,
        account=account,
        text=fields.required("memory"),
        category=(as_text(categories[0], "categories").strip() or None) if categories else None,
        metadata=metadata,
        # mem0 overwrites a memory, so its present text holds from the last change.
        valid_from=reading.times.read(fields.get("updated_at", "created_at"), place),
        expires_at=reading.times.read(fields.get("expiration_date"), place),
    )


def _is_relation(fields: Fields) -> bool:
    return "source" in fields and "relationship" in fields


def _importance(text: str | None) -> float | None:
    if text is None:
        return None
    text = plain_word(text)
    try:
        number = float(text.replace(",", ".").removesuffix("%")) / (100 if "%" in text else 1)
    except ValueError:
        number = -1
    if not 0 <= number <= 1:
        raise InvalidInput("'importance' must be a number from 0 to 1.")
    return number
