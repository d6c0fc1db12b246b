"""The six `memory_*` tools."""

from collections import Counter
from collections.abc import Iterable
from datetime import timedelta
from typing import Annotated

from wellkept._context.recall import TITLES, with_their_changes
from wellkept._context.sections.lessons import correction_note, decision_note, learning_note
from wellkept._core import labels
from wellkept._core.records import Record
from wellkept._core.secrets import find_secrets
from wellkept._language.text import sentences, terms
from wellkept._runtime.access import Access
from wellkept._stores.corrections.overruling import overruled
from wellkept._stores.corrections.recalling import still_standing
from wellkept._stores.facts.fact import FACT
from wellkept._stores.facts.store import remember
from wellkept._stores.facts.topics import Topics
from wellkept._stores.facts.writing import NewFact
from wellkept._stores.files.passages import where_from
from wellkept._stores.forgetting import forget
from wellkept._stores.sessions.stored import MESSAGE
from wellkept._tools.listing import Listing, Row, formatter_for, record_rows
from wellkept._tools.operation import Argument, Limit, Offset, QueryText, WhoMayRead, operation
from wellkept.errors import InvalidInput

_HEADINGS = {
    "fact": "Facts",
    "message": "Past messages",
    "summary": "Summaries",
    "file": "Files",
    "learning": "Learnings",
    "correction": "Corrections",
    "decision": "Decisions",
    "decision_outcome": "Decisions",
}
_NOTES = {"learning": learning_note, "correction": correction_note, "decision": decision_note}
_MESSAGES_BACK = 20
_COMPARED_CHARS = 8000
_JUST_NOW = timedelta(minutes=10)
_CATEGORIES = "identity, user, preference, schedule, general or any other"
_Key = Annotated[
    str | None, Argument("For what has one value at a time, like home_city. It replaces the last.")
]


@operation("read", advice="If an answer may depend on something said before, call memory_search.")
def memory_search(
    access: Access, query: QueryText, limit: Limit = 10, offset: Offset = 0
) -> Listing:
    """Search what is remembered about the user: facts, past conversations, files, learnings,
    corrections and decisions. Use it when an answer may depend on something said or done before."""
    records = _still_holding(access, access.check.query(query), offset + limit + 1)[offset:]
    changed = with_their_changes(access, records)
    marks = {id: candidate.note for id, candidate in changed.items() if candidate.note}
    notes = _key_and_topic_notes(records) | marks
    notes |= {record.id: _NOTES[record.kind](record) for record in records if record.kind in _NOTES}
    formatter = formatter_for(access, query)

    def row_of(record: Record) -> Row:
        note = where_from(record) if record.kind == "file" else notes.get(record.id, "")
        line = formatter.describe(record, note)
        return Row(_HEADINGS[record.kind], record.id, line, changes=changes_of(record))

    def changes_of(record: Record) -> tuple[Row, ...]:
        return tuple(
            Row(TITLES[change.kind], change.id, formatter.candidate_text(change))
            for change in (changed[record.id].with_changes()[:-1] if record.id in changed else ())
        )

    rows = [*map(row_of, records)]
    totals = Counter(_HEADINGS[record.kind].lower() for record in records[:limit])
    found = ", ".join(f"{name} {count}" for name, count in totals.items())
    return Listing(rows, limit, offset, note=f"Totals: {found}." if found else "")


@operation("read")
def memory_get_category(
    access: Access,
    category: Annotated[str, Argument(_CATEGORIES)],
    limit: Limit = 20,
    offset: Offset = 0,
) -> Listing:
    """List the current facts of one category, latest first."""
    label = labels.category(access.check.id(category, "category"))
    return _latest_facts(access, label, limit, offset)


@operation("read")
def memory_get_recent(access: Access, limit: Limit = 10, offset: Offset = 0) -> Listing:
    """List the facts that were remembered last, with their topics."""
    return _latest_facts(access, None, limit, offset)


@operation("read")
def memory_get_all_topics(access: Access, limit: Limit = 20, offset: Offset = 0) -> Listing:
    """List the topics that facts are grouped in, each with its count and its latest fact."""
    secrets, rows = access.secrets, []
    for topic in Topics(access).list(entries=1, limit=limit + 1, offset=offset):
        for latest in topic.entries:
            text = secrets.fact(latest.text, latest.key)[:200]
            rows.append(
                Row("Topics", latest.id, f"{topic.name} (facts: {topic.count}), latest: {text}")
            )
    return Listing(rows, limit, offset)


@operation(
    "write", advice="When the user states a lasting fact or preference, call memory_remember."
)
def memory_remember(
    access: Access,
    text: Annotated[str, Argument("One lasting fact, as a short statement.")],
    key: _Key = None,
    category: Annotated[str, Argument(_CATEGORIES)] = "general",
    topic: str | None = None,
    valid_from: Annotated[str | None, Argument("Since when, in ISO 8601.")] = None,
    visibility: WhoMayRead = "user",
    pinned: Annotated[bool, Argument("Show it in every context. For a standing rule.")] = False,
    everywhere: Annotated[bool, Argument("It is about the person, not this project.")] = False,
) -> str:
    """Remember a lasting fact that the user stated. Never store guesses or secrets."""
    if pinned and visibility != "user":  # a model must not put words into others' every context
        raise InvalidInput('Only a fact with the visibility "user" can be pinned.')
    new = NewFact(
        text=text,
        # Models often send an empty text for an argument that they mean to leave out.
        key=key or None,
        category=category or None,
        topic=topic or None,
        pinned=pinned or None,  # the default must not take a pin away
        valid_from=access.time(valid_from or None, "valid_from"),
    )
    source = _just_said(access, text)
    fact = remember(access.everywhere() if everywhere else access, new, visibility, *source)
    return f"Remembered as {fact.id}." + (f" It replaces {fact.replaces}." if fact.replaces else "")


@operation("delete", advice="Call memory_forget only when the user asks you to forget something.")
def memory_forget(
    access: Access, id: Annotated[str, Argument("The id shown in square brackets.")]
) -> str:
    """Delete a memory for good, when the user asks for that.
    Past messages that say the same have ids of their own. For a fact that has changed,
    remember the new one instead."""
    forget(access, id.strip("[] "))
    return "Forgotten."


def _still_holding(access: Access, query: str, limit: int) -> list[Record]:
    """Searches again until none of the best is a lesson that a later correction has overruled."""
    hidden: frozenset[str] = frozenset()
    while True:
        hits = access.search(
            query, kinds=frozenset(_HEADINGS), limit=limit, exclude_ids=hidden, by_passage=True
        )
        records = [hit.record for hit in hits]
        corrections = [record for record in records if record.kind == "correction"]
        latest = zip(corrections, still_standing(access, corrections), strict=True)
        more = {old.id for old, new in latest if old.id != new.id}
        more.update(overruled(access, [record for record in records if record.kind == "learning"]))
        if not more:
            return records
        hidden |= more


def _just_said(access: Access, text: str) -> tuple[str | None, str | None]:
    """The sentence of the user's last message that this fact repeats, if there is one.

    With it as the source, forgetting the fact also stops that sentence from being recalled.
    """
    newest = access.find("message", access.own, descending=True, limit=_MESSAGES_BACK)
    from_user = (message for message in newest if MESSAGE.read(message).role == "user")
    said = next((message for message in from_user if message.text), None)
    wanted = set(terms(text[:_COMPARED_CHARS]))
    if said and wanted and access.runtime.now() - said.valid_from < _JUST_NOW:
        for start, end in sentences(said.text[:_COMPARED_CHARS]):
            if len(wanted.intersection(terms(said.text[start:end]))) > len(wanted) / 2:
                sentence = said.text[start:end]
                return said.id, None if find_secrets(sentence) else sentence
    return None, None


def _latest_facts(access: Access, label: str | None, limit: int, offset: int) -> Listing:
    facts = access.find(
        "fact",
        label=label,
        valid_at=access.runtime.now(),
        order="recorded_at",
        descending=True,
        limit=limit + 1,
        offset=offset,
    )
    return Listing(
        record_rows(access, "Facts", facts, notes=_key_and_topic_notes(facts)), limit, offset
    )


def _key_and_topic_notes(records: Iterable[Record]) -> dict[str, str]:
    """A model needs a fact's key in order to replace it."""
    return {
        record.id: ", ".join(
            f"{name}: {value}"
            for name, value in (("key", record.key), ("topic", FACT.read(record).topic))
            if value
        )
        for record in records
        if record.kind == "fact"
    }
