"""One memory: what was learned from a message and the message itself are never both shown."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime

from wellkept._context.candidates import (
    OUTDATED,
    SAID_ELSEWHERE,
    ContextCandidate,
    Omission,
    candidate_for,
)
from wellkept._context.filters import RecordFilter
from wellkept._context.learned_clauses import narrowed
from wellkept._context.learned_endings import ended_since, news_of
from wellkept._context.learned_repeats import (
    clauses_that_say,
    facts_that_say,
    shows,
    without_repeats,
)
from wellkept._context.overtaken import overtaken
from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._stores.learned import (
    LEARNED_KINDS,
    LearnedFrom,
    is_learned,
    latest_sources,
    repeats,
)
from wellkept._stores.sources import sources_of
from wellkept._stores.statements import UserStatements

_FACTS = "Facts"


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
        ended = ended_since(self._access, self._learned, self._now, seen)
        corrections += [
            news for fact in ended for news in news_of(self._access, self._now, fact, seen)
        ]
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
                candidate.said_in = [*clauses_that_say(self._learned, record)]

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
            heirs = [new for new in messages if not new.note and shows(self._learned, new, record)]
            if record not in kept:
                heirs += [new for new in candidates if new.record in kept and _says(new, record)]
            wider = facts_that_say(self._learned, record, [*kept, *core])
            heirs += [new for new in candidates if new.record in wider]
            has_ended = any(record in clause.ended for _, clause in clauses)
            if heirs or wider or has_ended or record not in kept:
                gone.add(record.id)
                rank = min(new.rank for new in candidates if new.id == record.id)
                for heir in heirs[:1]:
                    heir.rank = min(heir.rank, rank)
        for title, some in sections.items():
            self.omitted += [Omission(new, title, SAID_ELSEWHERE) for new in some if new.id in gone]
            some[:] = [new for new in some if new.id not in gone]


def _says(candidate: ContextCandidate, record: Record) -> bool:
    return candidate.record is not None and repeats(record, candidate.record)


def _learned_record(candidate: ContextCandidate) -> Record | None:
    record = candidate.record
    return record if record and is_learned(record) else None


def _flat(sections: Mapping[str, list[ContextCandidate]]) -> list[ContextCandidate]:
    return [candidate for candidates in sections.values() for candidate in candidates]


def _with_changes(candidates: Iterable[ContextCandidate]) -> list[ContextCandidate]:
    return [*{id(new): new for old in candidates for new in old.with_changes()}.values()]
