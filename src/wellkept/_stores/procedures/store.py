"""Learning workflows from runs, and recalling them for a request."""

import builtins
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta

from wellkept._core import blocks, checks
from wellkept._core.clock import from_micros
from wellkept._core.payloads import Payload
from wellkept._core.plain import digest
from wellkept._core.records import Record, Visibility
from wellkept._recall.request import Ranked
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Fields, Writer
from wellkept._stores import outcome_groups, outcomes
from wellkept._stores.base import Store
from wellkept._stores.outcome_groups import OutcomeGroup, OutcomeRecords, own_record
from wellkept._stores.outcomes import Outcome, OutcomesPayload, OutcomeStats, Score, outcome_kind
from wellkept._stores.paging import page
from wellkept._stores.procedures import workflow
from wellkept._stores.procedures.trigger import ArgumentValues
from wellkept._stores.procedures.workflow import Call, ProcedureStep
from wellkept._stores.results import as_result

_MOST_TRIGGERS = 5
_LEAST_CLOSENESS = 0.3  # a model acts on it, so one shared word such as "order" is not enough


class Trigger(Payload, frozen=True):
    text: str  # a request that led to the procedure, without its values
    source: str | None  # the id of its message


class PrivateTriggers(Payload, frozen=True):
    triggers: tuple[Trigger, ...] = ()


class ProcedurePayload(OutcomesPayload, kw_only=True, frozen=True):
    steps: Annotated[tuple[ProcedureStep, ...], Meta(min_length=1)]
    private: PrivateTriggers = PrivateTriggers()


ProcedureGroup = OutcomeGroup[ProcedurePayload]

PROCEDURE = outcome_kind("procedure", ProcedurePayload, searchable=True)
# One person's outcomes of a procedure that someone else wrote.
PROCEDURE_OUTCOME = outcome_kind("procedure_outcome", OutcomesPayload)


@dataclass(frozen=True, slots=True, kw_only=True)
class Procedure:
    id: str
    trigger: str | None  # the request, without its values; shown only to its author
    steps: tuple[ProcedureStep, ...]
    score: Score
    first_seen: datetime
    last_seen: datetime
    visibility: Visibility
    private_to_project: bool = False


class Procedures(Store):
    _store = "procedures"

    def record(
        self,
        request: str,
        calls: Sequence[Mapping[str, Any]],
        *,
        outcome: Outcome = "success",
        visibility: Visibility = "user",
        source: str | None = None,
    ) -> Procedure | None:
        """Learn from a run's calls, each a dict of tool, arguments and success; None if too few.

        A run that failed weakens the workflow that it followed, and never makes a new one.
        """
        access = self._access
        request = blocks.strip(self._check.text(request, "request"))
        made, result = workflow.read_calls(self._check, calls), outcomes.checked_outcome(outcome)
        source = self._check.optional_id(source, "source")
        access.writable(visibility)
        worked = [call for call in made if call.success]
        if result == "failure":
            return self._weaken([made, worked], shared=visibility != "user")
        if len(worked) < max(access.settings.procedure_min_calls, 1):
            return None
        values = ArgumentValues(call.arguments for call in made)
        trigger = Trigger(values.blanked(request), source)
        with outcome_groups.writing(access, visibility, source) as writer:
            record = self._learn(writer, workflow.steps_of(worked), trigger, values, result)
        return _to_procedure(self._records.group_of(record))

    def recall(self, query: str, *, limit: int = 3, offset: int = 0) -> builtins.list[Procedure]:
        """The workflows that worked for requests like this one, the best first."""
        found = recall_procedures(self._access, query)
        wanted = page(found, checks.count(limit, "limit"), offset)
        return [_to_procedure(group) for _, group in wanted]

    def record_outcome(self, id: str, outcome: Outcome) -> Procedure:
        """Say how following a recalled procedure went."""
        self._records.add_outcome(self._access.get(PROCEDURE.name, id), outcome)
        return self.get(id)

    def get(self, id: str) -> Procedure:
        """One procedure by its id."""
        return _to_procedure(self._records.group_of(self._access.get(PROCEDURE.name, id)))

    def list(self, *, limit: int | None = None, offset: int = 0) -> builtins.list[Procedure]:
        """Every procedure, the last used first."""
        return [_to_procedure(group) for group in page(self._records.find(), limit, offset)]

    @property
    def _records(self) -> OutcomeRecords[ProcedurePayload]:
        return OutcomeRecords(self._access, PROCEDURE)

    def _weaken(self, runs: Iterable[Sequence[Call]], *, shared: bool) -> Procedure | None:
        """Count a failure against the first of these runs that is a known workflow."""
        for calls in runs:
            for group in self._records.find(key=_key(workflow.steps_of(calls))):
                self._records.add_outcome(group.record, "failure", may_share=shared)
                return self.get(group.record.id)
        return None

    def _learn(
        self,
        writer: Writer,
        steps: Sequence[ProcedureStep],
        trigger: Trigger,
        values: ArgumentValues,
        outcome: Outcome,
    ) -> Record:
        key = _key(steps)
        old = own_record(writer, PROCEDURE.name, key)
        stats = OutcomeStats.of(outcome, writer.now)
        sources: dict[str, str | None] = {}
        if old:
            known = PROCEDURE.read(old)
            stats = known.stats.then(stats, self._access.settings)
            steps = workflow.merged(known.steps, steps)
            # A plain word of an earlier request may be a value of this run.
            sources = {values.blanked(kept.text): kept.source for kept in known.private.triggers}
        sources[trigger.text] = trigger.source or sources.get(trigger.text)
        triggers = [Trigger(text, source) for text, source in sources.items()]
        del triggers[1 : max(len(triggers) - _MOST_TRIGGERS + 1, 1)]  # the first one is shown
        texts = [kept.text for kept in triggers]
        text = workflow.outline(steps)
        if writer.audience.visibility == "user":
            text = f'{text} for "{texts.pop(0)}"'
        private = PrivateTriggers(tuple(triggers))
        fields: Fields = {
            "key": key,
            "searchable": True,
            "text": text,
            "hidden_text": "\n".join(texts),
            "payload": ProcedurePayload(stats=stats, steps=tuple(steps), private=private),
            "labels": outcome_groups.source_labels(kept.source for kept in triggers),
        }
        return writer.save(PROCEDURE.name, old, **fields)


def recall_procedures(access: Access, query: object) -> list[tuple[Ranked, ProcedureGroup]]:
    return rank_procedures(access, OutcomeRecords(access, PROCEDURE).search(query))


def rank_procedures(access: Access, hits: Iterable[Ranked]) -> list[tuple[Ranked, ProcedureGroup]]:
    """Order search hits. Good outcomes lift a relevant hit, but never an unrelated one."""
    close = [hit for hit in hits if hit.closeness is None or hit.closeness >= _LEAST_CLOSENESS]
    groups = OutcomeRecords(access, PROCEDURE).of_hits(close)
    found = [(hit, group) for hit, group in groups if not outcomes.is_failing(group.score)]
    return sorted(found, key=lambda pair: -pair[0].score * (1 + pair[1].score.estimate))


def _to_procedure(group: ProcedureGroup) -> Procedure:
    triggers = group.payload.private.triggers
    return as_result(
        Procedure,
        group.record,
        group.payload,
        trigger=triggers[0].text if triggers and group.shows_private else None,
        score=group.score,
        first_seen=from_micros(group.stats.first),
        last_seen=from_micros(group.stats.last),
    )


def _key(steps: Iterable[ProcedureStep]) -> str:
    return digest([step.tool for step in steps])
