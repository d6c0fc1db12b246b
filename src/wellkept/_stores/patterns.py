"""Patterns: approaches to an operation that worked, or did not."""

from __future__ import annotations

import builtins
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta

from wellkept._core import blocks, checks
from wellkept._core.frozen import freeze
from wellkept._core.kinds import RecordKind
from wellkept._core.payloads import (
    Count,
)
from wellkept._core.records import DEFAULT_IMPORTANCE, Record, Visibility
from wellkept._core.secrets import redact
from wellkept._core.settings import Settings
from wellkept._runtime.access import Access, not_found
from wellkept._runtime.writer import Fields, Writer
from wellkept._stores import outcomes, pooling
from wellkept._stores.base import Store
from wellkept._stores.forgetting import Removal
from wellkept._stores.outcomes import Outcome, OutcomesPayload, Score, Tally, outcome_rules
from wellkept._stores.pooling import Pool
from wellkept._stores.wording import normalised
from wellkept.errors import InvalidInput, PermissionDenied

PatternType = Literal["success", "failure", "optimization"]

KIND = "pattern"
_MOST_FILE_TYPES = 32
_SHOWN_CHARS = 600

Metric = tuple[Annotated[float, Meta(ge=0)], Annotated[int, Meta(ge=1)]]  # a total and a count


class PatternPayload(OutcomesPayload, kw_only=True, frozen=True):
    operation: str
    approach: str
    insight: str | None
    input_signature: str | None
    optimization: bool
    file_types: list[str]
    metrics: dict[str, Metric]
    halvings: Count = 0  # how often `decay_stale` has halved its importance since it was last seen


PATTERN = RecordKind(
    name="pattern",
    payload=PatternPayload,
    searchable=True,
    restore=outcome_rules("pattern", has_parent=True),
)
# One person's outcomes of a pattern that someone else wrote.
PATTERN_OUTCOME = RecordKind(
    name="pattern_outcome", payload=OutcomesPayload, restore=outcome_rules("pattern_outcome")
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Pattern:
    id: str
    type: PatternType  # "failure" makes it a warning, not advice
    operation: str
    approach: str
    insight: str | None
    input_signature: str | None
    file_types: tuple[str, ...]
    metrics: Mapping[str, float]  # the mean duration, retries and cost, where they were given
    confidence: float  # in the lesson: that it works, or for a warning that it does not
    score: Score
    occurrences: int
    first_seen: datetime
    last_seen: datetime
    visibility: Visibility
    author: str | None


class Patterns(Store):
    _store = "patterns"

    def record(
        self,
        operation: str,
        approach: str,
        *,
        outcome: Outcome = "success",
        insight: str | None = None,
        optimization: bool = False,
        input_signature: str | None = None,
        file_types: Collection[str] = (),
        duration: float | None = None,
        retries: int | None = None,
        cost: float | None = None,
        visibility: Visibility = "user",
    ) -> Pattern:
        """Note how an approach went. The same approach to an operation is one pattern."""
        self._require_grants(visibility)
        measured = {"duration": duration, "retries": checks.optional_count(retries, "retries")}
        lesson = {
            "operation": redact(self._check.id(operation, "operation")),
            "approach": self._text(approach, "approach"),
            "insight": None if insight is None else self._text(insight, "insight"),
            "input_signature": None
            if input_signature is None
            else self._text(input_signature, "input_signature"),
            "optimization": checks.flag(optimization, "optimization"),
            "file_types": self._file_types(file_types),
            "metrics": {
                name: [checks.number(value, name), 1]
                for name, value in {**measured, "cost": cost}.items()
                if value is not None
            },
        }
        result = outcomes.checked(outcome)
        with self._access.write(visibility) as writer:
            lesson |= Tally.of(result, writer.now).stored()
            record = _learn(writer, lesson, self._access.settings)
        if not self._access.reads(record):
            record = replace(record, data=lesson)
        return self._announced("pattern_learned", record)

    def find(
        self,
        query: str | None = None,
        *,
        operation: str | None = None,
        file_types: Collection[str] = (),
        type: PatternType | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> builtins.list[Pattern]:
        """Patterns by meaning, operation or any of these file types, by confidence × recency."""
        access, wanted = self._access, set(self._file_types(file_types))
        operation = self._check.optional_id(operation, "operation")
        if type is not None:
            checks.choice(type, "type", get_args(PatternType))
        if query is None:
            pools = pooling.all_pools(access, KIND, parent=operation and normalised(operation))
        else:
            hits = pooling.relevant(access, KIND, query)
            if operation is not None:
                hits = [hit for hit in hits if hit.record.parent == normalised(operation)]
            pools = [pool for _, pool in pooling.pools_of_hits(access, hits)]
        found = [
            pattern
            for pattern in (to_pattern(access, pool) for pool in pools)
            if type in (None, pattern.type) and (not wanted or wanted & {*pattern.file_types})
        ]
        return pooling.page(sorted(found, key=strength, reverse=True), limit, offset)

    def list(self, *, limit: int | None = None, offset: int = 0) -> builtins.list[Pattern]:
        """Every pattern, by confidence × recency."""
        return self.find(limit=limit, offset=offset)

    def get(self, id: str) -> Pattern:
        """One pattern by its id."""
        return to_pattern(self._access, pooling.pool_of(self._access, self._access.get(KIND, id)))

    def render(
        self,
        query: str | None = None,
        *,
        operation: str | None = None,
        file_types: Collection[str] = (),
        limit: int = 5,
    ) -> str:
        """What `find` gives, as Markdown for a prompt: advice and warnings apart. Empty if none."""
        sections: dict[str, builtins.list[str]] = {"What worked": [], "Warnings": []}
        for one in self.find(query, operation=operation, file_types=file_types, limit=limit):
            text = f"({outcomes.evidence(one.score)}) {shown_text(one)[:_SHOWN_CHARS]}"
            line = blocks.item(one.id, text)
            sections["Warnings" if one.type == "failure" else "What worked"].append(line)
        return blocks.render(sections)

    def apply(self, id: str, *, outcome: Outcome | None = None) -> Pattern:
        """Say that a pattern was followed and, if it is known, how that went."""
        access = self._access
        record = access.get(KIND, id)
        if outcome is not None:
            self._require_grants("user")
            shares = access.grants.share_patterns
            pooling.add_outcome(access, record, outcomes.checked(outcome), may_share=shares)
        return self._announced("pattern_applied", record)

    def share(self, id: str, visibility: Visibility) -> Pattern:
        """Move a private pattern, with its outcomes, to where others read it. It gets a new id."""
        access = self._access
        if access.get(KIND, id).audience != access.own or visibility == "user":
            raise InvalidInput("Only a pattern at 'user' visibility can be shared, to a wider one.")
        self._require_grants(visibility)
        access.writable("user")
        with access.write(visibility, also=[access.own]) as writer:
            private = writer.on(access.own).first(KIND, ids=[id])
            if private is None:
                raise not_found(KIND)
            Removal.plan(writer, [private]).apply(access.runtime, writer)
            record = _learn(writer, private.data, access.settings)
        return to_pattern(access, pooling.pool_of(access, record))

    def _announced(
        self, event: Literal["pattern_learned", "pattern_applied"], record: Record
    ) -> Pattern:
        one = to_pattern(self._access, pooling.pool_of(self._access, record))
        numbers = {"confidence": one.confidence, "occurrences": one.occurrences}
        self._access.emit(event, record.audience, KIND, record.id, **numbers)
        return one

    def _require_grants(self, visibility: object) -> None:
        grants = self._access.grants
        if not grants.learn_patterns:
            raise PermissionDenied("Learning patterns needs Grants(learn_patterns=True).")
        if self._access.writable(visibility).visibility != "user" and not grants.share_patterns:
            raise PermissionDenied("Sharing a pattern needs Grants(share_patterns=True).")

    def _text(self, value: object, name: str) -> str:
        return redact(self._check.text(blocks.strip(self._check.text(value, name)), name))

    def _file_types(self, given: object) -> builtins.list[str]:
        names = self._check.ids(given, "file_types")
        return [redact(one).lstrip("*.").casefold() for one in names]


def to_pattern(access: Access, pool: Pool) -> Pattern:
    record, score = pool.record, pool.score
    lessons = [one.data for one in pool.members if one.kind == KIND]
    sums = _summed([one["metrics"] for one in lessons])
    kind = _type(record.data, score)
    confidence = score.estimate
    if kind == "failure":
        confidence = 1 - (score.estimate if score.estimate < 0.5 else score.recent)
    return Pattern(
        id=record.id,
        type=kind,
        operation=record.data["operation"],
        approach=record.data["approach"],
        insight=record.data["insight"],
        input_signature=record.data["input_signature"],
        file_types=tuple(sorted({name for one in lessons for name in one["file_types"]})),
        metrics=freeze({name: total / count for name, (total, count) in sums.items()}),
        confidence=confidence,
        score=score,
        occurrences=score.count,
        first_seen=pool.tally.first_seen,
        last_seen=pool.tally.last_seen,
        visibility=record.audience.visibility,
        author=access.author_name(record),
    )


def strength(pattern: Pattern) -> float:
    return pattern.confidence * pattern.score.recency


def shown_text(pattern: Pattern) -> str:
    verdict = {"success": "Works", "failure": "Avoid", "optimization": "Optimization"}[pattern.type]
    return f"{verdict} for {_wording(pattern.operation, pattern.approach, pattern.insight)}"


def decay_stale(writer: Writer, settings: Settings, *, dry_run: bool) -> int:
    """Halve a pattern's importance in search for each half-life unseen. Returns how many fell."""
    fallen = 0
    for record in writer.find(KIND) if settings.outcome_half_life else ():
        unseen = (writer.now - Tally.read(record.data).last_seen).total_seconds()
        halvings = int(unseen / settings.outcome_half_life)
        due = halvings - record.data.get("halvings", 0)
        if due > 0:
            fallen += 1
            if not dry_run:
                data = {**record.data, "halvings": halvings}
                writer.update(record, data=data, importance=record.importance * 0.5**due)
    return fallen


def _learn(writer: Writer, lesson: Mapping[str, Any], settings: Settings) -> Record:
    """Add a lesson, with its outcomes, to this person's record of the approach."""
    operation = normalised(lesson["operation"])
    key = pooling.digest(operation, normalised(lesson["approach"]))
    old = pooling.own_record(writer, KIND, key)
    data = dict(lesson)
    if old:
        data = outcomes.added(old.data, Tally.read(lesson), settings)
        for name in ("insight", "input_signature", "optimization"):
            data[name] = lesson[name] or data[name]
        data["file_types"] = [*lesson["file_types"], *data["file_types"]]
        data["metrics"] = _summed([data["metrics"], lesson["metrics"]])
    data["file_types"] = sorted(list(dict.fromkeys(data["file_types"]))[:_MOST_FILE_TYPES])
    data.pop("halvings", None)
    fields: Fields = {
        "key": key,
        "parent": operation,
        "searchable": True,
        "data": data,
        # Its verdict depends on everyone's outcomes, so it is added when the pattern is shown.
        "text": f"Tried for {_wording(data['operation'], data['approach'], data['insight'])}",
        "hidden_text": " ".join(filter(None, [data["input_signature"], *data["file_types"]])),
        "importance": max(old.importance if old else 0, DEFAULT_IMPORTANCE),
    }
    return writer.update(old, **fields) if old else writer.create(KIND, **fields)


def _wording(operation: str, approach: str, insight: str | None) -> str:
    return f"{operation}: {approach}" + (f" — {insight}" if insight else "")


def _type(data: Mapping[str, Any], score: Score) -> PatternType:
    if outcomes.is_failing(score):
        return "failure"
    return "optimization" if data["optimization"] else "success"


def _summed(metrics: builtins.list[Mapping[str, Any]]) -> dict[str, builtins.list[float]]:
    """Each metric is a total and a count."""
    names = {name for one in metrics for name in one}
    return {
        name: [sum(one[name][part] for one in metrics if name in one) for part in (0, 1)]
        for name in sorted(names)
    }
