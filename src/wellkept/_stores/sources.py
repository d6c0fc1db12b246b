"""The messages that a record of any kind came from, and its other parts that only its author sees.

The rest of its data is passed on as it is, since its kind need not be known here.
"""

from collections.abc import Set
from dataclasses import replace

from wellkept._core import labels
from wellkept._core.payloads import CommonPayload, decode
from wellkept._core.records import Record

_PRIVATE_FIELD = "private"  # a payload's field of this name is matched on through the hidden text


def sources_of(record: Record) -> dict[str, str | None]:
    """The ids of the messages, each with a quote or None."""
    return decode(record, CommonPayload).sources


def without_sources(record: Record, message_ids: Set[str]) -> Record:
    sources = sources_of(record)
    kept = CommonPayload(
        sources={id: quote for id, quote in sources.items() if id not in message_ids}
    )
    data = {name: value for name, value in record.data.items() if name != "sources"}
    dropped = set(map(labels.derived_from, sources.keys() & message_ids))
    remaining = tuple(label for label in record.labels if label not in dropped)
    return replace(record, data=data | kept.to_data(), labels=remaining)


def without_private_parts(record: Record) -> Record:
    """A shared record as it is to everyone but its author."""
    record = without_sources(record, sources_of(record).keys())
    data = {name: value for name, value in record.data.items() if name != _PRIVATE_FIELD}
    return record if data == record.data else replace(record, data=data, hidden_text="")
