"""Importance from use: a record that was recalled, and then drawn on, matters more."""

from collections.abc import Iterable, Sequence

from wellkept._core import blocks
from wellkept._core.kinds import RECORD_KINDS
from wellkept._core.records import Record
from wellkept._language.text import terms
from wellkept._messages import parts
from wellkept._runtime.writer import Writer
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.sessions.stored import unpack

_GAIN = 0.1  # of the distance to 1
_MOST_OFFERED = 64
_COMPARED_CHARS = 4000


def mark_used(writer: Writer, records: Iterable[Record]) -> None:
    for record in records:
        if record.kind in RECORD_KINDS and RECORD_KINDS[record.kind].gains_importance:
            importance = record.importance + _GAIN * (1 - record.importance)
            writer.update(record, importance=importance, updated_at=record.updated_at)


def reward_use(writer: Writer, state: SessionState, messages: Sequence[Record]) -> None:
    """Follow new messages: note what their blocks offer, and see what a reply takes up.

    Only the user's own records gain, so that a reader cannot reorder what others see.
    """
    for record in messages:
        message = unpack(record)
        state.offered = [*state.offered, *blocks.cited_ids(message)][-_MOST_OFFERED:]
        if state.offered and parts.ends_turn(message):
            reply = set(terms(record.text[:_COMPARED_CHARS]))
            offered = writer.find(None, ids=state.offered)
            mark_used(writer, (item for item in offered if _is_echoed(item, reply)))
            state.offered = []


def _is_echoed(record: Record, reply: set[str]) -> bool:
    """The reply repeats half of a short record's terms, or six of a long one's."""
    wanted = set(terms(record.text[:_COMPARED_CHARS]))
    return bool(wanted) and len(wanted & reply) >= min(6, len(wanted) / 2)
