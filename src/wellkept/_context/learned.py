"""One memory: what was learned from a message and the message itself are never both shown."""

from collections.abc import Mapping
from dataclasses import replace

from wellkept._context.candidates import (
    ENDED,
    OUTDATED,
    ContextCandidate,
    Omission,
    RecalledCandidates,
    candidate_for,
    each_with_changes,
    records_of,
)
from wellkept._context.core import CoreCandidates
from wellkept._context.learned_changes import mark_later_changes
from wellkept._context.learned_clauses import put_facts_in_place
from wellkept._context.learned_repeats import clauses_that_say, drop_repeats
from wellkept._context.reader import ContextReader
from wellkept._core.records import Record
from wellkept._language.coverage import is_quoted_in
from wellkept._stores.learned import is_learned, latest_sources


def join_with_learned(
    reader: ContextReader,
    recalled: RecalledCandidates,
    core: CoreCandidates,
    seen: Mapping[str, str],
) -> list[Omission]:
    """Bring `recalled` into line with itself and with the core, and return what went.

    `seen` has the session's earlier lines by record id.
    """
    learned, in_core = reader.learned, [*core.changes, *(found for _, found in core.statements)]
    learned.load(seen)
    ended = _ended_since(reader, seen)
    recalled.updates += [news for fact in ended for news in _news_of(reader, fact, seen)]
    records = records_of(recalled.with_changes())
    learned_in_core = [*filter(is_learned, records_of(in_core))]
    messages = [record for record in records if record.kind == "message"]
    sources = latest_sources([*filter(is_learned, records), *learned_in_core])
    learned.load([*(message.id for message in messages), *sources], messages)
    if not learned.messages:
        return []

    shown_ids = {fact.id for fact in (*core.facts, *ended)} | {new.id for new in recalled.updates}
    omitted = put_facts_in_place(reader, recalled, shown_ids)
    if mark_later_changes(reader, recalled.with_changes()):
        omitted += put_facts_in_place(reader, recalled, shown_ids)  # for the changes just added
    omitted += drop_repeats(reader, recalled, [*core.facts, *learned_in_core])
    for candidate in (*each_with_changes(in_core), *recalled.with_changes()):
        record = candidate.record
        if record and is_learned(record) and not candidate.show_again:
            candidate.said_in = [*clauses_that_say(learned, record)]
    return omitted


def _ended_since(reader: ContextReader, seen: Mapping[str, str]) -> list[Record]:
    """The facts that ended after the model was shown them, or the words that they came from."""
    quoted = [
        fact
        for id, line in seen.items()
        for clause in reader.learned.clauses(id)
        if clause.ended and OUTDATED not in line and is_quoted_in(clause.text, line)
        for fact in clause.ended
        if fact.kind == "fact"
    ]
    if seen:
        shown = reader.access.find("fact", "user", ids=[*seen], ended_by=reader.now)
        quoted += filter(is_learned, shown)
    return [*{fact.id: fact for fact in quoted}.values()]


def _news_of(
    reader: ContextReader, ended: Record, seen: Mapping[str, str]
) -> list[ContextCandidate]:
    visibility, key = ended.audience.visibility, ended.key
    if key and (successor := reader.access.first("fact", visibility, key=key, valid_at=reader.now)):
        return [candidate_for(successor, "changes what was shown", 0, note="updated")]
    news = replace(candidate_for(ended, "ends what was shown", 0, note=ENDED), show_again=True)
    return [] if f"({ENDED})" in seen.get(ended.id, "") else [news]
