"""The session's working notes: those that bear on the message, and the latest when asked for."""

from collections.abc import Iterator

from wellkept._context.candidates import ContextCandidate, PlainLine
from wellkept._context.section import Section, SectionRequest
from wellkept._language.text import keywords
from wellkept._stores.working import Note, WorkingMemory, full_text, matching
from wellkept._volatile.link import RedisUnavailable
from wellkept._volatile.notes import NoteStorage

_QUERY_CHARS = 4000


def _notes(request: SectionRequest) -> Iterator[ContextCandidate]:
    request.access.runtime.service(NoteStorage).catch_up()
    if request.session is None:
        return
    try:
        notes = WorkingMemory(request.access, request.session).recall()
    except RedisUnavailable:  # logged once an outage; the rest of the context is durable
        return
    most, query = request.access.settings.working_digest, request.message[:_QUERY_CHARS]
    if notes and keywords(query):
        for place, note in enumerate(matching(notes, query)[:most], start=1):
            yield _candidate(note, "shares words with the message", place)
    if "recent" in request.intents:
        for place, note in enumerate(notes[:most], start=1):
            yield _candidate(note, "the intent 'recent'", place)


def _candidate(note: Note, reason: str, rank: float) -> ContextCandidate:
    return ContextCandidate(
        id=note.id,
        kind="note",
        reason=reason,
        rank=rank,
        preview=full_text(note),
        content=PlainLine(note.at, full_text(note)),
        note=note.type,
        order=(note.at,),
        # Not shaped like a record's id, yet enough to find the note in the history.
        label=f"note{note.id[:6]}",
    )


WORKING_NOTES = Section(title="Working notes", position=900, candidates=_notes)
