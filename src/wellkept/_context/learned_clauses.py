"""A fact stands in for the clause that it came from, unless that clause says more."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from wellkept._context.candidates import (
    OUTDATED,
    PARTLY_OUTDATED,
    SAID_ELSEWHERE,
    TITLE_OF_KIND,
    ContextCandidate,
    Omission,
    RecalledCandidates,
    Sentences,
    candidate_for,
)
from wellkept._context.reader import ContextReader
from wellkept._core.records import Record
from wellkept._language import coverage
from wellkept._recall.passages import Span
from wellkept._stores.learned import LearnedFrom, claim_of, overlap

SPARE_WORDS = 2  # that a clause may add to a fact which is shown in any case


def put_facts_in_place(
    reader: ContextReader, recalled: RecalledCandidates, shown_ids: Collection[str]
) -> list[Omission]:
    """Narrow each message in `recalled`, and add its facts. Returns the messages that went."""
    learned, every, sections = reader.learned, recalled.with_changes(), recalled.sections
    facts = {new.id: new for new in reversed(every) if new.kind == "fact"}
    in_place_of: dict[ContextCandidate, list[ContextCandidate]] = {}

    for candidate in every:
        if candidate.kind == "message":
            rest, standing_in = split_off_facts(candidate, learned, reader.wanted.admits, shown_ids)
            for fact in standing_in:
                facts.setdefault(fact.id, candidate_for(fact, candidate.reason, candidate.rank))
            in_place_of[candidate] = [*rest, *(facts[fact.id] for fact in standing_in)]

    def replaced(candidates: Iterable[ContextCandidate]) -> list[ContextCandidate]:
        return [new for old in candidates for new in in_place_of.get(old, [old])]

    for candidate in replaced(every):
        candidate.changes = [new for new in replaced(candidate.changes) if new is not candidate]
    recalled.updates = replaced(recalled.updates)
    omitted = []
    for title, candidates in sections.items():
        for old in [found for found in candidates if found in in_place_of]:
            rest = [new for new in in_place_of[old] if new.kind == "message"]
            place = candidates.index(old)
            candidates[place : place + 1] = rest
            omitted += [] if rest else [Omission(old, title, SAID_ELSEWHERE)]
            for line in in_place_of[old][len(rest) :]:
                line.rank = min(line.rank, old.rank)
                if line not in sections[TITLE_OF_KIND["fact"]]:
                    sections[TITLE_OF_KIND["fact"]].append(line)
    return omitted


def split_off_facts(
    candidate: ContextCandidate,
    learned: LearnedFrom,
    may_stand_in: Callable[[Record], bool],
    shown_ids: Collection[str],
) -> tuple[list[ContextCandidate], list[Record]]:
    """What is left of a message's candidate, if anything, and the facts that stand in for the rest.

    `shown_ids` are those of the facts that the model is shown in any case.
    A mark is for a whole line, so a clause that has ended gives way to those that hold.
    """
    message, content = candidate.record, candidate.content
    if message is None or not learned.clauses(message.id):
        return [candidate], []
    if not isinstance(content, Sentences):
        content = Sentences(message, dict.fromkeys([whole := (0, len(message.text))], whole))
    kept: list[tuple[Span, Span]] = []  # each with the span that it is a part of
    over: list[tuple[Span, Span]] = []
    facts: list[Record] = []
    is_mixed, is_needed = False, False
    pieces = [
        (piece, span, clause)
        for span in sorted(content.gist_of)
        for clause in learned.clauses(message.id, span)
        if (piece := overlap(clause.span, content.gist_of[span] if content.in_core else span))
    ]
    for piece, span, clause in reversed(pieces):
        text = message.text[slice(*piece)]
        standing_in = [
            fact for fact in clause.holding if fact.kind == "fact" and may_stand_in(fact)
        ]
        spare = SPARE_WORDS * any(fact.id in shown_ids for fact in standing_in)
        claims = [claim_of(fact) for fact in (*standing_in, *clause.ended)]
        is_covered = bool(standing_in) and not coverage.says_more(text, claims, spare)
        if clause.is_over:
            is_told = any(fact.id in shown_ids for fact in clause.ended)
            over += [] if is_told else [(piece, span)]
        elif (is_covered and not is_needed) or (clause.ended and content.in_core):
            facts[:0] = standing_in
        else:
            kept.append((piece, span))
            is_mixed |= bool(clause.ended)
        is_needed = bool(kept) and kept[-1][0] == piece and coverage.points_back(text)
    if len(kept) == len(pieces) and not is_mixed:
        return [candidate], []
    shown = kept or ([] if content.in_core else over)
    if not shown:
        return [], facts
    note = PARTLY_OUTDATED if is_mixed else candidate.note if kept else OUTDATED
    if len(shown) == len(pieces):
        return [replace(candidate, note=note)], []
    spans = _joined(shown[::-1], [piece for piece, *_ in pieces])
    content = content._replace(gist_of={span: span for span in spans})
    return [replace(candidate, content=content, note=note)], facts


def _joined(shown: Sequence[tuple[Span, Span]], every: list[Span]) -> list[Span]:
    """Neighbours within one span become one again, with the words that joined them."""
    spans: list[Span] = []
    for place, (piece, span) in enumerate(shown):
        before = shown[place - 1]
        if place and before[1] == span and every.index(piece) == every.index(before[0]) + 1:
            spans[-1] = spans[-1][0], piece[1]
        else:
            spans.append(piece)
    return spans
