"""Finding the learned records that another record, or a clause that is shown, says as well."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from wellkept._context.candidates import (
    SAID_ELSEWHERE,
    ContextCandidate,
    Omission,
    RecalledCandidates,
    Sentences,
)
from wellkept._context.learned_clauses import SPARE_WORDS
from wellkept._context.reader import ContextReader
from wellkept._core.records import Record
from wellkept._language import coverage
from wellkept._stores.graph.edge import EDGE
from wellkept._stores.learned import (
    LEARNED_KINDS,
    LearnedFrom,
    SourceClause,
    claim_of,
    is_learned,
    is_profile,
    repeats,
)
from wellkept._stores.sources import sources_of

_SHOWN_WHOLE = 300  # characters; a longer message may be cut anywhere


def drop_repeats(
    reader: ContextReader, recalled: RecalledCandidates, core: Sequence[Record]
) -> list[Omission]:
    """A record goes if another says it, or a clause that is shown does, or it has ended."""
    learned, candidates = reader.learned, recalled.in_sections()
    by_id = {new.id: new.record for new in candidates if new.kind in LEARNED_KINDS}
    in_core = {fact.id for fact in core}
    records = [record for id, record in by_id.items() if record and id not in in_core]
    kept = without_repeats(records, [fact for fact in core if fact.holds_at(reader.now)])
    messages = [new for new in candidates if new.kind == "message" and not new.note]
    gone: set[str] = set()
    for record in filter(is_learned, records):
        said_by = [new for new in messages if _shows(learned, new, record)]
        if record not in kept:
            same = [other for other in kept if repeats(record, other)]
            said_by += [new for new in candidates if new.record in same]
        wider = _facts_that_say(learned, record, [*kept, *core])
        said_by += [new for new in candidates if new.record in wider]
        clauses = [clause for id in sources_of(record) for clause in learned.clauses(id)]
        has_ended = any(record in clause.ended for clause in clauses)
        if said_by or wider or has_ended or record not in kept:
            gone.add(record.id)
            rank = min(new.rank for new in candidates if new.id == record.id)
            for line in said_by[:1]:
                line.rank = min(line.rank, rank)
    return recalled.drop(gone, SAID_ELSEWHERE)


def without_repeats(records: Iterable[Record], always: Collection[Record] = ()) -> list[Record]:
    """Those that are not said again by a wider or a preferred one, or by one of `always`."""
    kept = {record.id: record for record in sorted(records, key=_preference, reverse=True)}
    said = {record.id: coverage.content(claim_of(record)) for record in (*always, *kept.values())}
    for id, record in [*kept.items()]:
        wider = (other for other in (*always, *kept.values()) if said[id] <= said[other.id])
        if any(repeats(record, other) for other in wider) and is_learned(record):
            del kept[id]
    return [*kept.values()]


def _preference(record: Record) -> tuple[bool, int, int]:
    return not is_profile(record), LEARNED_KINDS.index(record.kind), record.serial


def _shows(learned: LearnedFrom, message: ContextCandidate, record: Record) -> bool:
    shown, content = message.record, message.content
    text = "" if shown is None else shown.text
    if isinstance(content, Sentences):
        text = " ".join(text[start:end] for start, end in content.spans())
    elif len(text) > _SHOWN_WHOLE:
        return False
    said = clauses_that_say(learned, record, only_in_full=True)
    return any(id == message.id and clause in text for id, clause in said)


def _facts_that_say(learned: LearnedFrom, edge: Record, shown: Collection[Record]) -> list[Record]:
    """Facts that say all that an edge's clause does, so that the edge would add only a wording."""
    if (names := _names_of_plain_edge(edge)) is None:
        return []
    for _, clause in learned.clauses_behind(edge):
        facts = [fact for fact in clause.holding if fact.kind == "fact" and fact in shown]
        claims = [*map(claim_of, facts)]
        is_named = names <= coverage.content(" ".join(claims))
        if facts and is_named and not coverage.says_more(clause.text, claims):
            return facts
    return []


def clauses_that_say(
    learned: LearnedFrom, record: Record, *, only_in_full: bool = False
) -> Iterator[tuple[str, str]]:
    """By message id. Where the model has seen one of these, the record is no news to it."""
    for message_id, clause in learned.clauses_behind(record):
        if clause.ended:
            continue
        if (not only_in_full and _is_reworded(clause)) or _has_all_of(clause.text, record):
            yield message_id, clause.text


def _is_reworded(clause: SourceClause) -> bool:
    claims = [claim_of(record) for record in clause.holding if record.kind == "fact"]
    return bool(claims) and not coverage.says_more(clause.text, claims, SPARE_WORDS)


def _has_all_of(text: str, record: Record) -> bool:
    if (names := _names_of_plain_edge(record)) is not None:
        # Its relation is the model's word for what the clause says of these two.
        return names <= coverage.content(text)
    return coverage.implies(text, claim_of(record))


def _names_of_plain_edge(record: Record) -> frozenset[str] | None:
    """The words of its two ends, if it is an edge without properties."""
    if record.kind != "edge" or (edge := EDGE.read(record)).properties:
        return None
    return coverage.content(f"{edge.source} {edge.target}")
