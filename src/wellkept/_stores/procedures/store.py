"""Learning workflows from runs, and recalling them for a request."""

from __future__ import annotations

import builtins
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta

from wellkept._core import blocks, checks
from wellkept._core.kinds import RecordKind
from wellkept._core.payloads import (
    Payload,
)
from wellkept._core.plain import to_plain
from wellkept._core.records import Record, Visibility
from wellkept._recall.request import Ranked
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Fields, Writer
from wellkept._stores import outcomes, pooling
from wellkept._stores.base import Store
from wellkept._stores.outcomes import Outcome, OutcomesPayload, Score, Tally, outcome_rules
from wellkept._stores.pooling import Pool
from wellkept._stores.procedures import workflow
from wellkept._stores.procedures.trigger import Values
from wellkept._stores.procedures.workflow import Call, ProcedureStep

KIND = "procedure"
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


PROCEDURE = RecordKind(
    name="procedure", payload=ProcedurePayload, searchable=True, restore=outcome_rules("procedure")
)
# One person's outcomes of a procedure that someone else wrote.
PROCEDURE_OUTCOME = RecordKind(
    name="procedure_outcome", payload=OutcomesPayload, restore=outcome_rules("procedure_outcome")
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Procedure:
    id: str
    trigger: str | None  # the request, without its values; shown only to its author
    steps: tuple[ProcedureStep, ...]
    score: Score
    first_seen: datetime
    last_seen: datetime
    visibility: Visibility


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
        made, result = workflow.read_calls(self._check, calls), outcomes.checked(outcome)
        source = self._check.optional_id(source, "source")
        access.writable(visibility)
        worked = [call for call in made if call.success]
        if result == "failure":
            return self._weaken(made, worked, shared=visibility != "user")
        if len(worked) < max(access.settings.procedure_min_calls, 1):
            return None
        values = Values(call.arguments for call in made)
        trigger = {"text": values.blanked(request), "source": source}
        with access.write(visibility, also=[access.own] if source else ()) as writer:
            pooling.require_source(access, writer, source)
            record = self._learn(writer, workflow.steps_of(worked), trigger, values, result)
        return to_procedure(access, pooling.pool_of(access, record))

    def recall(self, query: str, *, limit: int = 3, offset: int = 0) -> builtins.list[Procedure]:
        """The workflows that worked for requests like this one, the best first."""
        found = ranked(self._access, pooling.relevant(self._access, KIND, query))
        wanted = pooling.page(found, checks.count(limit, "limit"), offset)
        return [to_procedure(self._access, pool) for _, pool in wanted]

    def record_outcome(self, id: str, outcome: Outcome) -> Procedure:
        """Say how following a recalled procedure went."""
        pooling.add_outcome(self._access, self._access.get(KIND, id), outcomes.checked(outcome))
        return self.get(id)

    def get(self, id: str) -> Procedure:
        """One procedure by its id."""
        return to_procedure(self._access, pooling.pool_of(self._access, self._access.get(KIND, id)))

    def list(self, *, limit: int | None = None, offset: int = 0) -> builtins.list[Procedure]:
        """Every procedure, the last used first."""
        pools = pooling.page(pooling.all_pools(self._access, KIND), limit, offset)
        return [to_procedure(self._access, pool) for pool in pools]

    def _weaken(
        self, made: Sequence[Call], worked: Sequence[Call], *, shared: bool
    ) -> Procedure | None:
        access = self._access
        for calls in (made, worked):
            found = access.find(KIND, key=_key(workflow.steps_of(calls)))
            for pool in pooling.pooled(access, KIND, found):
                pooling.add_outcome(access, pool.record, "failure", may_share=shared)
                return self.get(pool.record.id)
        return None

    def _learn(
        self,
        writer: Writer,
        steps: Sequence[ProcedureStep],
        trigger: dict[str, Any],
        values: Values,
        outcome: Outcome,
    ) -> Record:
        key = _key(steps)
        old = pooling.own_record(writer, KIND, key)
        known = old.data if old else {}
        if old:
            steps = workflow.merged(workflow.stored_steps(known), steps)
        # A plain word of an earlier request may be a value of this run.
        sources = {values.blanked(one["text"]): one["source"] for one in _triggers(known)}
        sources[trigger["text"]] = trigger["source"] or sources.get(trigger["text"])
        triggers = [{"text": text, "source": source} for text, source in sources.items()]
        del triggers[1 : max(len(triggers) - _MOST_TRIGGERS + 1, 1)]  # the first one is shown
        data = outcomes.added(known, Tally.of(outcome, writer.now), self._access.settings)
        texts = [one["text"] for one in triggers]
        text = workflow.outline(steps)
        if writer.audience.visibility == "user":
            text = f'{text} for "{texts.pop(0)}"'
        fields: Fields = {
            "key": key,
            "searchable": True,
            "text": text,
            "hidden_text": "\n".join(texts),
            "data": {**data, "steps": to_plain(steps), "private": {"triggers": triggers}},
            "labels": pooling.source_labels(triggers),
        }
        return writer.update(old, **fields) if old else writer.create(KIND, **fields)


def ranked(access: Access, hits: Iterable[Ranked]) -> builtins.list[tuple[Ranked, Pool]]:
    """Order relevant hits. A good record lifts a hit, but cannot make one of an unrelated one."""
    close = [one for one in hits if one.closeness is None or one.closeness >= _LEAST_CLOSENESS]
    found = [
        (hit, pool)
        for hit, pool in pooling.pools_of_hits(access, close)
        if not outcomes.is_failing(pool.score)
    ]
    return sorted(found, key=lambda one: -one[0].score * (1 + one[1].score.estimate))


def to_procedure(access: Access, pool: Pool) -> Procedure:
    record = pool.record
    triggers = _triggers(record.data) if access.wrote(record) and access.reads(record) else []
    return Procedure(
        id=record.id,
        trigger=triggers[0]["text"] if triggers else None,
        steps=tuple(workflow.stored_steps(record.data)),
        score=pool.score,
        first_seen=pool.tally.first_seen,
        last_seen=pool.tally.last_seen,
        visibility=record.audience.visibility,
    )


def _triggers(data: Mapping[str, Any]) -> builtins.list[dict[str, Any]]:
    return builtins.list(data.get("private", {}).get("triggers", ()))


def _key(steps: Iterable[ProcedureStep]) -> str:
    return pooling.digest([step.tool for step in steps])
