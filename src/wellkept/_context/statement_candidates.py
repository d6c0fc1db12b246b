"""Putting the chosen statements to work: new candidates, narrower ones, and their changes."""

import math
from collections.abc import Mapping, Sequence

from wellkept._context.candidates import (
    MAY_CHANGE,
    OUTDATED,
    PARTLY_OUTDATED,
    TITLE_OF_KIND,
    ContextCandidate,
    Omission,
    RecalledCandidates,
    Sentences,
    candidate_for,
    records_of,
)
from wellkept._context.changes import ChosenText, texts_with_changes
from wellkept._context.filters import NO_FILTER, RecordFilter
from wellkept._context.hits import is_an_answer, shares_a_rare_name
from wellkept._context.learned_changes import mark_later_changes
from wellkept._context.message import AnalyzedMessage
from wellkept._context.reader import ContextReader, own_records
from wellkept._context.statement_choice import ChosenStatements
from wellkept._core.records import Record
from wellkept._language.cues import has_no_content
from wellkept._recall.analysis import recalled_calls
from wellkept._recall.passages import Span
from wellkept._runtime.access import Access
from wellkept._statements.changes import PARTIAL, SURE
from wellkept._stores.statements import UserStatements

# How many statements get in for each message that search found.
_ANY_STATEMENT = 0.5
_CONSTRAINT = 3.0  # more for a limit or a taste that bears on the request
_LIST_ITEM = 3.5  # more where the message asks for several
_RECAP = 4.0
_CLEAR_DOMAIN = 0.25  # the signal from which a limit counts in full

_TOOL_LINE = 600  # characters, as is the next
_SHORT_REPLY = 320  # a longer reply says more than that it heard
_BEST_FEW = 2


def apply_statements(
    reader: ContextReader,
    message: AnalyzedMessage,
    chosen: ChosenStatements,
    recalled: RecalledCandidates,
    max_chars: int,
) -> list[Omission]:
    """Change `recalled` in place, and return what went."""
    found, wanted = recalled.messages_and_facts(), reader.wanted
    by_id: dict[str, ContextCandidate] = {}
    for candidate in sorted(found, key=lambda candidate: candidate.rank):
        by_id.setdefault(candidate.id, candidate)
    records = own_records(reader.access, chosen.texts, records_of(found))

    omitted = [
        Omission(by_id.pop(id), TITLE_OF_KIND["message"], reason)
        for id in [*by_id]
        if id not in chosen.best and (reason := _why_useless(by_id[id], message, chosen))
    ]
    best = [record for id in chosen.best if (record := records.get(id)) and wanted.admits(record)]
    best = [record for record in best if record.text.strip() != message.text]
    if message.query.asks("list") < 0.5:  # search has offered as many as the settings allow
        by_words = {id for id, signals in chosen.best.items() if "keywords" in signals} - {*by_id}
        best = [record for record in best if record.kind != "fact" or record.id not in by_words]
    reason = "said in that time" if message.recap_period else "relevant"
    for place, record in enumerate(best, start=1):
        candidate = by_id.setdefault(record.id, candidate_for(record, reason, math.inf))
        weight = _weight(message, chosen.best[record.id])
        # What both ways found goes before what either found alone.
        candidate.rank = 1 / (1 / candidate.rank + weight / place) if candidate.rank else 0
        candidate.signals = chosen.best[record.id]
    for kind, title in recalled.titles_by_kind().items():
        recalled.sections[title] = [found for found in by_id.values() if found.kind == kind]

    _attach_changes(by_id, records, chosen.texts, wanted, max_chars)
    recalled.updates = [by_id[id] for id in dict.fromkeys(chosen.updates) if id in by_id]
    return omitted


def with_their_changes(access: Access, found: Sequence[Record]) -> dict[str, ContextCandidate]:
    """By id, the messages and facts among these, each with its mark and its changes."""
    found = [record for record in found if record.kind in TITLE_OF_KIND]
    texts: dict[str, ChosenText] = {}
    reader = ContextReader.of(access, UserStatements(access))
    with reader.statements.views() as views:
        for view in views:
            own = [record for record in found if record.audience == view.table.audience]
            shown = {record.id: rows for record in own if (rows := view.table.rows_of(record.id))}
            texts |= texts_with_changes(view, shown, own, {})
    by_id = {record.id: candidate_for(record, "found", 0) for record in found}
    _attach_changes(by_id, own_records(access, texts, found), texts, NO_FILTER, _TOOL_LINE)

    learned = reader.learned
    learned.load([id for id, candidate in by_id.items() if candidate.kind == "message"], found)
    for id in learned.messages.keys() & by_id.keys():
        clauses = learned.clauses(id)
        if any(clause.ended for clause in clauses):
            rest = (clause.text for clause in clauses if not clause.is_over)
            by_id[id].note = OUTDATED if all(map(has_no_content, rest)) else PARTLY_OUTDATED
    mark_later_changes(reader, [by_id[record.id] for record in found])
    return by_id


def _weight(message: AnalyzedMessage, signals: Mapping[str, float]) -> float:
    """How many statements such as this one get in for each message that search found."""
    if message.recap_period:
        return 0.5 if message.asks_about_replies else _RECAP
    # Search finds what resembles the message. It misses limits, tastes and the rest of a list.
    is_constraint = min(signals.get("same_domain", 0) / _CLEAR_DOMAIN, 1) ** 2
    return (
        _ANY_STATEMENT
        + _CONSTRAINT * is_constraint
        + _LIST_ITEM * message.query.asks("list", "upcoming", "self")
    )


def _why_useless(
    candidate: ContextCandidate, message: AnalyzedMessage, chosen: ChosenStatements
) -> str | None:
    hit, is_among_best = candidate.hit, candidate.rank <= _BEST_FEW
    if hit is None or candidate.kind != "message":
        return None
    if candidate.id in chosen.repeats:
        return "a later message says the same"
    if shares_a_rare_name(hit, message):
        return None
    if candidate.id in chosen.uninformative and not (
        is_an_answer(hit) or (is_among_best and hit.keyword_share)
    ):
        return "it says nothing of use"
    only_acknowledges = candidate.id in chosen.acknowledges and len(hit.record.text) < _SHORT_REPLY
    only_acknowledges = only_acknowledges and not recalled_calls(hit.record.data)
    adds_nothing = hit.keyword_share < 0.99 or chosen.acknowledges.get(candidate.id) in chosen.texts
    if only_acknowledges and adds_nothing and not message.asks_about_replies:
        return "it only acknowledges what the user said"
    if chosen.is_answered and candidate.rank > 1:
        return "the question is answered without it"
    return None


def _attach_changes(
    by_id: dict[str, ContextCandidate],
    records: Mapping[str, Record],
    texts: Mapping[str, ChosenText],
    wanted: RecordFilter,
    max_chars: int,
) -> None:
    """Add the changes to `by_id`. Narrow each message to its sentences, and mark what is over."""
    for id in texts:
        if id not in by_id and id in records and wanted.admits(records[id]):
            by_id[id] = candidate_for(records[id], MAY_CHANGE, 0)
    messages = [records[id] for id in by_id if id in records and records[id].kind == "message"]
    for id, text in texts.items():
        if id in by_id:
            by_id[id].changes = [by_id[later] for later in text.changes if later in by_id]
            by_id[id].change_probability = text.outdated
    for record in messages:
        candidate, text = by_id[record.id], texts.get(record.id, ChosenText())
        if fitting := _fitting_sentences(record, text, max_chars):
            candidate.content = Sentences(record, fitting)
        # Where a filter hides a change, the mark must stand in for it.
        is_hidden = any(later not in by_id for later in text.changes)
        if text.outdated >= (PARTIAL + 0.01 if is_hidden else SURE):
            candidate.note = OUTDATED


def _fitting_sentences(record: Record, text: ChosenText, room: int) -> dict[Span, Span]:
    """None if the best sentence is too long, or the text has changed since it was read."""
    gist_of = {}
    for sentence in text.sentences:
        start, end = sentence.span
        if sentence.is_in(record.text) and end - start <= room:
            gist_of[sentence.span] = sentence.gist
            room -= end - start + len(" … ")
        elif not gist_of:
            break
    return gist_of
