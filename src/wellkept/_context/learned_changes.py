"""Learned records that a later statement changes, though no model has closed them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wellkept._context.candidates import (
    MAY_CHANGE,
    OUTDATED,
    ContextCandidate,
    records_of,
    sentence_candidate,
)
from wellkept._context.filters import RecordFilter
from wellkept._context.reader import ContextReader, own_records
from wellkept._core.records import Record
from wellkept._recall.passages import Span
from wellkept._statements.changes import LIKELY, POSSIBLE, SURE
from wellkept._statements.statement import has_label
from wellkept._statements.view import Sentence, StatementView
from wellkept._stores.learned import LearnedFrom, is_learned, latest_sources, overlap
from wellkept._stores.sources import sources_of
from wellkept._stores.statements import source_of


class LaterChange(NamedTuple):
    by: Record
    sentence: Sentence
    probability: float
    is_over: bool

    def candidates(self, wanted: RecordFilter, *, in_core: bool = False) -> list[ContextCandidate]:
        """The change, unless a filter hides it."""
        candidate = sentence_candidate(self.by, self.sentence, MAY_CHANGE, in_core=in_core)
        return [candidate] if wanted.admits(self.by) else []


class _Link(NamedTuple):
    sentence: Sentence
    probability: float
    is_over: bool


def mark_later_changes(reader: ContextReader, candidates: Sequence[ContextCandidate]) -> bool:
    """Give each such candidate its change and its mark. Returns whether there were any."""
    found = later_changes(reader, records_of(candidates))
    for candidate in candidates:
        if change := found.get(candidate.id):
            candidate.note = OUTDATED if change.is_over else candidate.note
            candidate.change_probability = change.probability
            if all(later.id != change.by.id for later in candidate.changes):
                candidate.changes = [*candidate.changes, *change.candidates(reader.wanted)]
    return bool(found)


def later_changes(reader: ContextReader, records: Iterable[Record]) -> dict[str, LaterChange]:
    """By id, those of the records that may be out of date, each with its likeliest change."""
    learned = reader.learned
    records = [record for record in records if is_learned(record)]
    if not records:
        return {}
    learned.load(latest_sources(records))
    last_said = {record.id: _last_said(record, learned) for record in records}
    with reader.statements.views() as views:
        links = {
            id: [link for view in views for link in _links(view, id, said)]
            for id, said in last_said.items()
        }
    ids = {link.sentence.record_id for some in links.values() for link in some}
    if not ids:
        return {}
    later = own_records(reader.access, ids, ())
    learned.load([id for id, record in later.items() if record.kind == "message"], later.values())

    found = {}
    for record in records:
        said = last_said[record.id]
        since = said[0].valid_from if said else record.valid_from
        for sentence, probability, is_over in links[record.id]:
            by = source_of(sentence, later)
            if by is None or by.valid_from < since:
                continue
            if {by.id, *sources_of(by)} & {*sources_of(record)}:
                continue
            # A model that learned from the later words and let the record stand is mostly right.
            was_read = by.kind == "fact" or any(
                clause.holding for clause in learned.clauses(by.id, sentence.span)
            )
            if probability >= SURE or not was_read:
                found[record.id] = LaterChange(by, sentence, probability, is_over)
                break
    return found


def _last_said(record: Record, learned: LearnedFrom) -> tuple[Record, list[Span]] | None:
    """The latest message that it came from, and its clauses there."""
    messages = [learned.messages[id] for id in sources_of(record) if id in learned.messages]
    if not messages:
        return None
    message = max(messages, key=lambda message: (message.valid_from, message.serial))
    clauses = learned.clauses(message.id)
    return message, [clause.span for clause in clauses if record in clause.holding]


def _links(
    view: StatementView, record_id: str, said: tuple[Record, list[Span]] | None
) -> list[_Link]:
    """The changes of the record's own text and of its sentence, the likeliest first."""
    rows: list[int] = [*view.table.rows_of(record_id)]
    if said:
        message, spans = said
        of_message = view.table.rows_of(message.id)
        for row, sentence in zip(of_message, view.sentences(of_message), strict=True):
            rows += [row] if _is_all_of(spans, sentence.span) else []
    is_constraint = any(has_label(view.table.statements[row], "kind=constraint") for row in rows)
    changes = [link for row in rows for link in view.changes(row) if link.probability >= POSSIBLE]
    changes.sort(key=lambda link: -link.probability)
    sentences = view.sentences([link.row for link in changes])
    return [
        _Link(sentence, link.probability, link.probability >= (SURE if is_constraint else LIKELY))
        for link, sentence in zip(changes, sentences, strict=True)
    ]


def _is_all_of(spans: Sequence[Span], sentence: Span) -> bool:
    """Of a sentence with other clauses, a change may be about one of those."""
    shared = filter(None, (overlap(span, sentence) for span in spans))
    return sum(end - start for start, end in shared) > 0.8 * (sentence[1] - sentence[0])
