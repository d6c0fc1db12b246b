"""The six `memory_*` tools."""

from collections import Counter
from collections.abc import Callable
from datetime import timedelta
from typing import Annotated

from wellkept._context.sections.lessons import correction_note, decision_note, learning_note
from wellkept._context.statement_candidates import with_their_changes
from wellkept._core import labels
from wellkept._core.kinds import RECORD_KINDS
from wellkept._core.records import Record
from wellkept._core.secrets import find_secrets
from wellkept._language.text import sentences, terms
from wellkept._runtime.access import Access
from wellkept._stores.corrections.overruling import search_standing
from wellkept._stores.facts.fact import FACT
from wellkept._stores.facts.store import remember
from wellkept._stores.facts.topics import Topics
from wellkept._stores.facts.writing import NewFact
from wellkept._stores.files.passages import where_from
from wellkept._stores.forgetting import forget
from wellkept._stores.paging import newest_first
from wellkept._stores.sessions.stored import MESSAGE
from wellkept._tools.listing import Listing, Row, formatter_for, record_rows
from wellkept._tools.operation import Argument, Limit, Offset, QueryText, WhoMayRead, operation
from wellkept.errors import InvalidInput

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
    asked, most = access.check.query(query), offset + limit + 1
    headings = {
        name: title for name, kind in RECORD_KINDS.items() if (title := kind.search_heading)
    }
    found = search_standing(access, asked, kinds=frozenset(headings), limit=most, by_passage=True)
    records = found[offset:]
    changed = with_their_changes(access, records)
    formatter = formatter_for(access, query)
    rows = []
    for record in records:
        note = _NOTES[record.kind](record) if record.kind in _NOTES else ""
        changes: tuple[Row, ...] = ()
        if candidate := changed.get(record.id):
            note = candidate.note or note
            changes = tuple(
                Row(headings[change.kind], change.id, formatter.candidate_text(change))
                for change in candidate.with_changes()[:-1]
            )
        line = formatter.describe(record, note)
        rows.append(Row(headings[record.kind], record.id, line, changes))
    counts = Counter(row.section.lower() for row in rows[:limit])
    totals = ", ".join(f"{name} {count}" for name, count in counts.items())
    return Listing(rows, footer=f"Totals: {totals}." if totals else "")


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
    rows = []
    for topic in Topics(access).list(entries=1, limit=limit + 1, offset=offset):
        for latest in topic.entries:
            text = access.secrets.fact(latest.text, latest.key)[:200]
            line = f"{topic.name} (facts: {topic.count}), latest: {text}"
            rows.append(Row("Topics", latest.id, line))
    return Listing(rows)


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
    latest = newest_first("recorded_at", limit + 1, offset)
    facts = access.find("fact", label=label, valid_at=access.runtime.now(), **latest)
    return Listing(record_rows(access, "Facts", facts, note=_fact_note))


def _fact_note(fact: Record) -> str:
    """A model needs a fact's key in order to replace it."""
    details = {"key": fact.key, "topic": FACT.read(fact).topic}
    return ", ".join(f"{name}: {value}" for name, value in details.items() if value)


_NOTES: dict[str, Callable[[Record], str]] = {
    "fact": _fact_note,
    "file": where_from,
    "learning": learning_note,
    "correction": correction_note,
    "decision": decision_note,
}
