"""Finding the learned records that another record, or a clause that is shown, says as well."""

from collections.abc import Collection, Iterable, Iterator

from wellkept._context.candidates import (
    ContextCandidate,
    Sentences,
)
from wellkept._context.learned_clauses import SPARE_WORDS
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

_SHOWN_WHOLE = 300  # characters; a longer message may be cut anywhere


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


def shows(learned: LearnedFrom, message: ContextCandidate, record: Record) -> bool:
    shown, content = message.record, message.content
    text = "" if shown is None else shown.text
    if isinstance(content, Sentences):
        text = " ".join(text[start:end] for start, end in content.spans())
    elif len(text) > _SHOWN_WHOLE:
        return False
    said = clauses_that_say(learned, record, only_in_full=True)
    return any(id == message.id and clause in text for id, clause in said)


def facts_that_say(learned: LearnedFrom, edge: Record, shown: Collection[Record]) -> list[Record]:
    """Facts that say all that an edge's clause does, so that the edge would add only a wording."""
    if edge.kind != "edge" or (payload := EDGE.read(edge)).properties:
        return []
    names = coverage.content(f"{payload.source} {payload.target}")
    for message_id in learned.message_ids(edge):
        for clause in learned.clauses(message_id):
            facts = [fact for fact in clause.holding if fact.kind == "fact" and fact in shown]
            claims = [*map(claim_of, facts)]
            text = learned.messages[message_id].text[slice(*clause.span)]
            is_named = edge in clause.holding and names <= coverage.content(" ".join(claims))
            if facts and is_named and not coverage.says_more(text, claims):
                return facts
    return []


def clauses_that_say(
    learned: LearnedFrom, record: Record, *, only_in_full: bool = False
) -> Iterator[tuple[str, str]]:
    """By message id. Where the model has seen one of these, the record is no news to it."""
    for message_id in learned.message_ids(record):
        for clause in learned.clauses(message_id):
            if record not in clause.holding or clause.ended:
                continue
            text = learned.messages[message_id].text[slice(*clause.span)]
            is_reworded = not only_in_full and _is_reworded(text, clause)
            if is_reworded or _has_all_of(text, record):
                yield message_id, text


def _is_reworded(text: str, clause: SourceClause) -> bool:
    claims = [claim_of(record) for record in clause.holding if record.kind == "fact"]
    return bool(claims) and not coverage.says_more(text, claims, SPARE_WORDS)


def _has_all_of(text: str, record: Record) -> bool:
    if record.kind == "edge" and not (edge := EDGE.read(record)).properties:
        # Its relation is the model's word for what the clause says of these two.
        return coverage.content(f"{edge.source} {edge.target}") <= coverage.content(text)
    return coverage.implies(text, claim_of(record))
