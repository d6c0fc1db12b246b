"""One memory: what was learned from a message and the message itself are never both shown.

A fact stands in for the clause that it came from, unless that clause says more.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from wellkept._context.candidates import (
    ENDED,
    OUTDATED,
    PARTLY_OUTDATED,
    SAID_ELSEWHERE,
    ContextCandidate,
    Omission,
    Sentences,
    candidate_for,
)
from wellkept._context.filters import RecordFilter
from wellkept._context.overtaken import overtaken
from wellkept._core.records import Record
from wellkept._language import coverage
from wellkept._recall.passages import Span
from wellkept._runtime.access import Access
from wellkept._stores.graph.edge import EDGE
from wellkept._stores.learned import (
    LEARNED_KINDS,
    LearnedFrom,
    SourceClause,
    claim_of,
    is_learned,
    is_profile,
    latest_sources,
    overlap,
    repeats,
)
from wellkept._stores.sources import sources_of
from wellkept._stores.statements import UserStatements

_FACTS = "Facts"
_SPARE_WORDS = 2  # that a clause may add to a fact which is shown in any case
_SHOWN_WHOLE = 300  # characters; a longer message may be cut anywhere


@dataclass(slots=True)
class Narrowed:
    """What is left of a message's candidate."""

    rest: ContextCandidate | None
    facts: list[Record] = field(default_factory=list)  # that stand in for what went


def narrowed(
    candidate: ContextCandidate,
    learned: LearnedFrom,
    may_stand_in: Callable[[Record], bool],
    shown_ids: Collection[str],
) -> Narrowed:
    """`shown_ids` are those of the facts that the model is shown in any case.

    A mark is for a whole line, so a clause that has ended gives way to those that hold.
    """
    message, content = candidate.record, candidate.content
    if message is None or not learned.clauses(message.id):
        return Narrowed(candidate)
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
        spare = _SPARE_WORDS * any(fact.id in shown_ids for fact in standing_in)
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
        return Narrowed(candidate)
    shown = kept or ([] if content.in_core else over)
    if not shown:
        return Narrowed(None, facts)
    note = PARTLY_OUTDATED if is_mixed else candidate.note if kept else OUTDATED
    if len(shown) == len(pieces):
        return Narrowed(replace(candidate, note=note))
    spans = _joined(shown[::-1], [piece for piece, *_ in pieces])
    content = content._replace(gist_of={span: span for span in spans})
    return Narrowed(replace(candidate, content=content, note=note), facts)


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


class LearnedLines:
    """Brings the candidates for the recalled block into line with each other and with the core."""

    def __init__(
        self,
        access: Access,
        statements: UserStatements,
        learned: LearnedFrom,
        wanted: RecordFilter,
        now: datetime,
    ) -> None:
        self._access = access
        self._statements = statements
        self._learned = learned
        self._wanted = wanted
        self._now = now
        self.omitted: list[Omission] = []

    def apply(
        self,
        sections: dict[str, list[ContextCandidate]],
        corrections: list[ContextCandidate],
        core: Sequence[ContextCandidate],
        core_facts: Sequence[Record],
        seen: Mapping[str, str],
    ) -> None:
        """Change the first two in place. `seen` has the session's earlier lines by record id."""
        self._learned.load(seen)
        ended = self._ended_since(seen)
        corrections += [news for fact in ended for news in self._news_of(fact, seen)]
        every = _with_changes([*corrections, *_flat(sections)])
        messages = [record for new in every if new.kind == "message" and (record := new.record)]
        sourced = [record for new in (*every, *core) if (record := _learned_record(new))]
        ids = [message.id for message in messages]
        self._learned.load([*ids, *latest_sources(sourced)], messages)
        if not self._learned.messages:
            return
        sure = {fact.id for fact in (*core_facts, *ended)} | {new.id for new in corrections}
        self._stand_in(sections, corrections, sure)
        if self._mark_overtaken(sections, corrections):
            self._stand_in(sections, corrections, sure)  # for the changes that came with that
        self._drop_repeats(sections, [*core_facts, *filter(None, map(_learned_record, core))])
        for candidate in _with_changes([*core, *corrections, *_flat(sections)]):
            if (record := _learned_record(candidate)) and not candidate.is_news:
                candidate.said_in = [*self._clauses_that_say(record)]

    def _stand_in(
        self,
        sections: dict[str, list[ContextCandidate]],
        corrections: list[ContextCandidate],
        shown_ids: Collection[str],
    ) -> None:
        every = _with_changes([*corrections, *_flat(sections)])
        facts = {new.id: new for new in reversed(every) if new.kind == "fact"}
        in_place_of: dict[int, list[ContextCandidate]] = {}

        def may_stand_in(fact: Record) -> bool:
            return _FACTS in sections and self._wanted.admits(fact)

        for candidate in every:
            if candidate.kind == "message":
                left = narrowed(candidate, self._learned, may_stand_in, shown_ids)
                for fact in left.facts:
                    facts.setdefault(fact.id, candidate_for(fact, candidate.reason, candidate.rank))
                found = [*filter(None, [left.rest]), *(facts[fact.id] for fact in left.facts)]
                in_place_of[id(candidate)] = found

        def replaced(candidates: Iterable[ContextCandidate]) -> list[ContextCandidate]:
            return [new for old in candidates for new in in_place_of.get(id(old), [old])]

        for candidate in replaced(every):
            candidate.changes = [new for new in replaced(candidate.changes) if new is not candidate]
        corrections[:] = replaced(corrections)
        for title, candidates in [*sections.items()]:
            for old in [*candidates]:
                if (lines := in_place_of.get(id(old))) is None:
                    continue
                rest = [new for new in lines if new.kind == "message"]
                place = next(at for at, new in enumerate(candidates) if new is old)
                candidates[place : place + 1] = rest
                self.omitted += [] if rest else [Omission(old, title, SAID_ELSEWHERE)]
                for line in lines[len(rest) :]:
                    line.rank = min(line.rank, old.rank)
                    if not any(new is line for new in sections[_FACTS]):
                        sections[_FACTS].append(line)

    def _mark_overtaken(
        self, sections: dict[str, list[ContextCandidate]], corrections: list[ContextCandidate]
    ) -> bool:
        """Returns whether there were any."""
        every = _with_changes([*corrections, *_flat(sections)])
        records = [record for candidate in every if (record := _learned_record(candidate))]
        found = overtaken(self._access, self._statements, self._learned, records)
        for candidate in every:
            if (change := found.get(candidate.id)) is None:
                continue
            candidate.note = OUTDATED if change.is_over else candidate.note
            candidate.change_probability = change.probability
            known = {later.id for later in candidate.changes}
            later = [new for new in change.candidates(self._wanted) if new.id not in known]
            candidate.changes = [*candidate.changes, *later]
        return bool(found)

    def _drop_repeats(
        self, sections: dict[str, list[ContextCandidate]], core: Sequence[Record]
    ) -> None:
        """A record goes if another says it, or a clause that is shown does, or it has ended."""
        candidates = _flat(sections)
        by_id = {new.id: new.record for new in candidates if new.kind in LEARNED_KINDS}
        in_core = {fact.id for fact in core}
        records = [record for id, record in by_id.items() if record and id not in in_core]
        kept = without_repeats(records, [fact for fact in core if fact.holds_at(self._now)])
        messages = [new for new in candidates if new.kind == "message"]
        gone: set[str] = set()
        for record in filter(is_learned, records):
            clauses = [
                (id, clause) for id in sources_of(record) for clause in self._learned.clauses(id)
            ]
            heirs = [new for new in messages if not new.note and self._shows(new, record)]
            if record not in kept:
                heirs += [new for new in candidates if new.record in kept and _says(new, record)]
            has_ended = any(record in clause.ended for _, clause in clauses)
            if heirs or has_ended or record not in kept:
                gone.add(record.id)
                rank = min(new.rank for new in candidates if new.id == record.id)
                for heir in heirs[:1]:
                    heir.rank = min(heir.rank, rank)
        for title, some in sections.items():
            self.omitted += [Omission(new, title, SAID_ELSEWHERE) for new in some if new.id in gone]
            some[:] = [new for new in some if new.id not in gone]

    def _shows(self, message: ContextCandidate, record: Record) -> bool:
        shown, content = message.record, message.content
        text = "" if shown is None else shown.text
        if isinstance(content, Sentences):
            text = " ".join(text[start:end] for start, end in content.spans())
        elif len(text) > _SHOWN_WHOLE:
            return False
        said = self._clauses_that_say(record, only_in_full=True)
        return any(id == message.id and clause in text for id, clause in said)

    def _clauses_that_say(
        self, record: Record, *, only_in_full: bool = False
    ) -> Iterator[tuple[str, str]]:
        """By message id. Where the model has seen one of these, the record is no news to it."""
        for message_id in self._learned.message_ids(record):
            for clause in self._learned.clauses(message_id):
                if record not in clause.holding or clause.ended:
                    continue
                text = self._learned.messages[message_id].text[slice(*clause.span)]
                is_reworded = not only_in_full and _is_reworded(text, clause)
                if is_reworded or _has_all_of(text, record):
                    yield message_id, text

    def _ended_since(self, seen: Mapping[str, str]) -> list[Record]:
        """The facts that ended after the model was shown them, or the words that they came from."""
        quoted = [
            fact
            for id, line in seen.items()
            for clause in self._learned.clauses(id)
            if OUTDATED not in line and self._is_quoted(id, clause, line)
            for fact in clause.ended
            if fact.kind == "fact"
        ]
        if seen and self._access.may_have("fact"):
            shown = self._access.find("fact", "user", ids=[*seen], ended_by=self._now)
            quoted += [fact for fact in shown if is_learned(fact)]
        return [*{fact.id: fact for fact in quoted}.values()]

    def _news_of(self, ended: Record, seen: Mapping[str, str]) -> list[ContextCandidate]:
        visibility, key = ended.audience.visibility, ended.key
        if key and (heir := self._access.first("fact", visibility, key=key, valid_at=self._now)):
            return [candidate_for(heir, "changes what was shown", 0, note="updated")]
        news = replace(candidate_for(ended, "ends what was shown", 0, note=ENDED), is_news=True)
        return [] if f"({ENDED})" in seen.get(ended.id, "") else [news]

    def _is_quoted(self, message_id: str, clause: SourceClause, line: str) -> bool:
        text = self._learned.messages[message_id].text
        return coverage.is_quoted_in(text[slice(*clause.span)], line)


def _is_reworded(text: str, clause: SourceClause) -> bool:
    claims = [claim_of(record) for record in clause.holding if record.kind == "fact"]
    return bool(claims) and not coverage.says_more(text, claims, _SPARE_WORDS)


def _has_all_of(text: str, record: Record) -> bool:
    if record.kind == "edge" and not (edge := EDGE.read(record)).properties:
        # Its relation is the model's word for what the clause says of these two.
        return coverage.content(f"{edge.source} {edge.target}") <= coverage.content(text)
    return coverage.implies(text, claim_of(record))


def _says(candidate: ContextCandidate, record: Record) -> bool:
    return candidate.record is not None and repeats(record, candidate.record)


def _learned_record(candidate: ContextCandidate) -> Record | None:
    record = candidate.record
    return record if record and is_learned(record) else None


def _flat(sections: Mapping[str, list[ContextCandidate]]) -> list[ContextCandidate]:
    return [candidate for candidates in sections.values() for candidate in candidates]


def _with_changes(candidates: Iterable[ContextCandidate]) -> list[ContextCandidate]:
    return [*{id(new): new for old in candidates for new in old.with_changes()}.values()]
