"""The session's working notes: those that bear on the message, and the latest when asked for."""

from collections.abc import Iterator

from wellkept._context.offers import Offer, Section, Turn
from wellkept._recall.excerpt import excerpt
from wellkept._recall.text import keywords
from wellkept._stores.working import Note, WorkingMemory, full_text, matching
from wellkept._volatile.link import RedisUnavailable
from wellkept._volatile.notes import Notebook

_QUERY_CHARS = 4000


def _notes(turn: Turn) -> Iterator[Offer]:
    turn.access.runtime.service(Notebook).catch_up()
    if turn.session is None:
        return
    try:
        notes = WorkingMemory(turn.access, turn.session).recall()
    except RedisUnavailable:  # logged once an outage; the rest of the context is durable
        return
    most, query = turn.access.settings.working_digest, turn.message[:_QUERY_CHARS]
    if notes and keywords(query):
        for place, note in enumerate(matching(notes, query)[:most], start=1):
            yield _offer(turn, note, "shares words with the message", place)
    if "recent" in turn.intents:
        for place, note in enumerate(notes[:most], start=1):
            yield _offer(turn, note, "the intent 'recent'", place)


def _offer(turn: Turn, note: Note, reason: str, rank: float) -> Offer:
    day, text = note.at.astimezone(turn.zone).date(), full_text(note)
    return Offer(
        id=note.id,
        kind="note",
        reason=reason,
        rank=rank,
        preview=note.summary,
        render=lambda chars: f"{day} ({note.type}) {excerpt(text, turn.message, chars)}",
        order=(note.at,),
        # Not shaped like a record's id, yet enough to find the note in the history.
        label=f"note{note.id[:6]}",
    )


SECTIONS = (Section(title="Working notes", store="working", offers=_notes),)
