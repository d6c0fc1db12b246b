"""Decisions: an append-only log. An outcome is a record of its own, with its own author."""

import builtins
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from wellkept._core import checks, labels
from wellkept._core.kinds import RecordKind, RestoreRules
from wellkept._core.payloads import CommonPayload, Fraction
from wellkept._core.records import Record, Visibility
from wellkept._runtime.access import Access
from wellkept._stores.arguments import checked_list, optional_choice
from wellkept._stores.base import Store
from wellkept._stores.outcomes import Outcome
from wellkept._stores.paging import newest_first
from wellkept._stores.results import as_result
from wellkept._stores.wording import optional_words, own_words, shown

_HITS_PER_DECISION = 4
_QUOTED_CHARS = 80


class DecisionPayload(CommonPayload, kw_only=True, frozen=True):
    decision: str
    reasoning: str | None
    alternatives: tuple[str, ...]
    context: str | None
    confidence: Fraction | None

    def to_text(self) -> str:
        parts = {"Why": self.reasoning, "Not": "; ".join(self.alternatives), "When": self.context}
        details = (f"{name}: {text}" for name, text in parts.items() if text)
        return " | ".join([self.decision, *details])


class DecisionOutcomePayload(CommonPayload, kw_only=True, frozen=True):
    text: str
    result: Outcome | None


DECISION = RecordKind(
    name="decision",
    payload=DecisionPayload,
    searchable=True,
    search_heading="Decisions",
    gains_importance=False,
    restore=RestoreRules(editable=False),
)
DECISION_OUTCOME = RecordKind(
    name="decision_outcome",
    payload=DecisionOutcomePayload,
    searchable=True,
    search_heading="Decisions",
    part_of_parent=True,
    gains_importance=False,
    restore=RestoreRules(parent_kind=DECISION.name, editable=False, joined_text=True),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class DecisionOutcome:
    id: str
    text: str
    result: Outcome | None
    author: str | None
    recorded_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    id: str
    decision: str
    reasoning: str | None
    alternatives: tuple[str, ...]
    context: str | None
    confidence: float | None
    outcomes: tuple[DecisionOutcome, ...]  # oldest first
    visibility: Visibility
    private_to_project: bool = False
    author: str | None
    recorded_at: datetime


class Decisions(Store):
    _store = "decisions"

    def log(
        self,
        decision: str,
        *,
        reasoning: str | None = None,
        alternatives: Sequence[str] = (),
        context: str | None = None,
        confidence: float | None = None,
        visibility: Visibility = "user",
    ) -> Decision:
        """Append a decision to the log. It is never edited or merged."""
        check = self._check
        others = checked_list(alternatives, "alternatives")
        payload = DecisionPayload(
            decision=own_words(check, decision, "decision"),
            reasoning=optional_words(check, reasoning, "reasoning"),
            alternatives=tuple(own_words(check, other, "Each of alternatives") for other in others),
            context=optional_words(check, context, "context"),
            confidence=None if confidence is None else checks.fraction(confidence, "confidence"),
        )
        text = check.text(payload.to_text(), "The whole decision")
        with self._access.write(visibility) as writer:
            record = writer.create("decision", text=text, payload=payload, searchable=True)
        return self._decision(record, [])

    def record_outcome(self, id: str, outcome: str, *, result: Outcome | None = None) -> Decision:
        """Append what came of a decision. Anyone who may write at its visibility can."""
        said = own_words(self._check, outcome, "outcome")
        verdict = optional_choice(result, "result", Outcome)
        with self._access.edit("decision", id, author_only=False) as (writer, record):
            about = shown(DECISION.read(record).decision, _QUOTED_CHARS)
            writer.create(
                DECISION_OUTCOME.name,
                text=f'After "{about}": {said}' + (f" ({verdict})" if verdict else ""),
                payload=DecisionOutcomePayload(text=said, result=verdict),
                parent=record.id,
                labels=(labels.derived_from(record.id),),
                searchable=True,
            )
            return self._results([record])[0]

    def get(self, id: str) -> Decision:
        """One decision with its outcomes."""
        return self._results([self._access.get("decision", id)])[0]

    def list(
        self, *, visibility: Visibility | None = None, limit: int | None = None, offset: int = 0
    ) -> builtins.list[Decision]:
        """The log, the last recorded first."""
        page = newest_first("recorded_at", limit, offset)
        return self._results(self._access.find("decision", visibility, **page))

    def search(self, query: str, *, limit: int = 10, offset: int = 0) -> builtins.list[Decision]:
        """Decisions by keywords and meaning, their outcomes' included; best first."""
        most = checks.count(limit, "limit") + checks.count(offset, "offset")
        return self._results(find_decisions(self._access, query, most)[offset:])

    def _results(self, records: builtins.list[Record]) -> builtins.list[Decision]:
        outcomes = outcomes_of(self._access, records)
        return [self._decision(record, outcomes[record.id]) for record in records]

    def _decision(self, record: Record, outcomes: Sequence[Record]) -> Decision:
        author = self._access.author_name
        later = tuple(
            as_result(DecisionOutcome, entry, DECISION_OUTCOME.read(entry), author=author(entry))
            for entry in outcomes
        )
        payload = DECISION.read(record)
        return as_result(Decision, record, payload, outcomes=later, author=author(record))


def find_decisions(access: Access, query: object, limit: int) -> list[Record]:
    limits = {DECISION.name: limit, DECISION_OUTCOME.name: limit * _HITS_PER_DECISION}
    hits = access.search(access.check.query(query), kind_limits=limits)
    return decisions_of(access, [hit.record for hit in hits])[:limit]


def decisions_of(access: Access, found: Sequence[Record]) -> list[Record]:
    """The decisions that these decisions and outcomes stand for, in order."""
    ids = list(dict.fromkeys(record.parent or record.id for record in found))
    records = {record.id: record for record in access.find("decision", ids=ids)} if ids else {}
    return [records[id] for id in ids if id in records]


def outcomes_of(access: Access, decisions: Sequence[Record]) -> dict[str, list[Record]]:
    """Each decision's outcomes, oldest first."""
    outcomes: dict[str, list[Record]] = {decision.id: [] for decision in decisions}
    if outcomes:
        wanted = [labels.derived_from(id) for id in outcomes]
        for record in access.find(DECISION_OUTCOME.name, label=wanted):
            outcomes[str(record.parent)].append(record)
    return outcomes
