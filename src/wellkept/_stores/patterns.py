"""Patterns: approaches to an operation that worked, or did not."""

import builtins
import dataclasses
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta

from wellkept._core import blocks, checks
from wellkept._core.advice import grant
from wellkept._core.clock import from_micros
from wellkept._core.events import EventName
from wellkept._core.frozen import freeze
from wellkept._core.payloads import Count, replace
from wellkept._core.plain import digest
from wellkept._core.records import DEFAULT_IMPORTANCE, Record, Visibility
from wellkept._core.secrets import redact
from wellkept._core.settings import Settings
from wellkept._language.text import normalised
from wellkept._recall.request import Ranked
from wellkept._runtime.access import Access, not_found
from wellkept._runtime.restarting import RestartableWriter
from wellkept._runtime.writer import Fields, Writer
from wellkept._stores import outcomes
from wellkept._stores.arguments import optional_choice
from wellkept._stores.base import Store
from wellkept._stores.forgetting import RemovalPlan
from wellkept._stores.outcome_groups import OutcomeGroup, OutcomeRecords, own_record
from wellkept._stores.outcomes import Outcome, OutcomesPayload, OutcomeStats, Score, outcome_kind
from wellkept._stores.paging import page
from wellkept._stores.results import as_result
from wellkept.errors import InvalidInput, PermissionDenied

PatternType = Literal["success", "failure", "optimization"]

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


PATTERN = outcome_kind("pattern", PatternPayload, has_parent=True, searchable=True)
# One person's outcomes of a pattern that someone else wrote.
PATTERN_OUTCOME = outcome_kind("pattern_outcome", OutcomesPayload)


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
    private_to_project: bool = False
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
        require_pattern_grants(self._access, visibility)
        retries = checks.optional_count(retries, "retries")
        measured = {"duration": duration, "retries": retries, "cost": cost}
        with self._access.write(visibility) as writer:
            lesson = PatternPayload(
                operation=redact(self._check.id(operation, "operation")),
                approach=self._text(approach, "approach"),
                insight=self._optional_text(insight, "insight"),
                input_signature=self._optional_text(input_signature, "input_signature"),
                optimization=checks.flag(optimization, "optimization"),
                file_types=self._file_types(file_types),
                metrics={
                    name: (checks.number(value, name), 1)
                    for name, value in measured.items()
                    if value is not None
                },
                stats=OutcomeStats.of(outcomes.checked_outcome(outcome), writer.now),
            )
            record = _learn(writer, lesson, self._access.settings)
        if not self._access.reads(record):
            record = dataclasses.replace(record, data=lesson.to_data())
        return self._emit("pattern_learned", record)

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
        type = optional_choice(type, "type", PatternType)
        parent, records = operation and normalised(operation), OutcomeRecords(access, PATTERN)
        if query is None:
            groups = records.find(parent=parent)
        else:
            hits = (hit for hit in records.search(query) if parent in (None, hit.record.parent))
            groups = [group for _, group in records.of_hits(hits)]
        found = [
            pattern
            for pattern in (to_pattern(access, group) for group in groups)
            if type in (None, pattern.type) and (not wanted or wanted & {*pattern.file_types})
        ]
        return page(sorted(found, key=_strength, reverse=True), limit, offset)

    def list(self, *, limit: int | None = None, offset: int = 0) -> builtins.list[Pattern]:
        """Every pattern, by confidence × recency."""
        return self.find(limit=limit, offset=offset)

    def get(self, id: str) -> Pattern:
        """One pattern by its id."""
        return self._result(self._access.get(PATTERN.name, id))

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
        for pattern in self.find(query, operation=operation, file_types=file_types, limit=limit):
            text = self._access.secrets.start(shown_text(pattern), _SHOWN_CHARS)
            line = blocks.item(pattern.id, f"({outcomes.evidence(pattern.score)}) {text}")
            sections["Warnings" if pattern.type == "failure" else "What worked"].append(line)
        return blocks.render(sections)

    def apply(self, id: str, *, outcome: Outcome | None = None) -> Pattern:
        """Say that a pattern was followed and, if it is known, how that went."""
        access = self._access
        record = access.get(PATTERN.name, id)
        if outcome is not None:
            require_pattern_grants(access, "user")
            shares = access.grants.share_patterns
            OutcomeRecords(access, PATTERN).add_outcome(record, outcome, may_share=shares)
        return self._emit("pattern_applied", record)

    def share(self, id: str, visibility: Visibility) -> Pattern:
        """Move a private pattern, with its outcomes, to where others read it. It gets a new id."""
        access = self._access
        audience = access.get(PATTERN.name, id).audience
        if audience not in access.private or visibility == "user":
            raise InvalidInput("Only a pattern at 'user' visibility can be shared, to a wider one.")
        require_pattern_grants(self._access, visibility)
        access.writable("user")

        def move(writer: RestartableWriter) -> Record:
            private = writer.on(audience).first(PATTERN.name, ids=[id])
            if private is None:
                raise not_found(PATTERN.name)
            RemovalPlan(writer, [private]).apply(access.runtime)
            return _learn(writer, PATTERN.read(private), access.settings)

        return self._result(access.restartable(visibility, also=[audience]).run(move))

    def _result(self, record: Record) -> Pattern:
        return to_pattern(self._access, OutcomeRecords(self._access, PATTERN).group_of(record))

    def _emit(self, event: EventName, record: Record) -> Pattern:
        pattern = self._result(record)
        numbers = {"confidence": pattern.confidence, "occurrences": pattern.occurrences}
        self._access.emit(event, record.audience, PATTERN.name, record.id, **numbers)
        return pattern

    def _text(self, value: object, name: str) -> str:
        return redact(self._check.text(blocks.strip(self._check.text(value, name)), name))

    def _optional_text(self, value: object, name: str) -> str | None:
        return None if value is None else self._text(value, name)

    def _file_types(self, given: object) -> builtins.list[str]:
        names = self._check.ids(given, "file_types")
        return [redact(name).lstrip("*.").casefold() for name in names]


def require_pattern_grants(access: Access, visibility: object) -> None:
    if not access.grants.learn_patterns:
        raise PermissionDenied(f"Learning patterns needs {grant('learn_patterns')}.")
    if access.writable(visibility).visibility != "user" and not access.grants.share_patterns:
        raise PermissionDenied(f"Sharing a pattern needs {grant('share_patterns')}.")


def rank_patterns(access: Access, hits: Iterable[Ranked]) -> list[tuple[Ranked, Pattern]]:
    """Order search hits by relevance × confidence × recency."""
    groups = OutcomeRecords(access, PATTERN).of_hits(hits)
    found = [(hit, to_pattern(access, group)) for hit, group in groups]
    return sorted(found, key=lambda pair: -pair[0].score * _strength(pair[1]))


def to_pattern(access: Access, group: OutcomeGroup[PatternPayload]) -> Pattern:
    record, payload, score = group.record, group.payload, group.score
    sums = _sum_metrics(group.members)
    kind: PatternType = "optimization" if payload.optimization else "success"
    confidence = score.estimate
    if outcomes.is_failing(score):
        kind = "failure"
        confidence = outcomes.chance_of_failing(score)
    return as_result(
        Pattern,
        record,
        payload,
        type=kind,
        file_types=tuple(sorted({name for member in group.members for name in member.file_types})),
        metrics=freeze({name: total / count for name, (total, count) in sums.items()}),
        confidence=confidence,
        score=score,
        occurrences=score.count,
        first_seen=from_micros(group.stats.first),
        last_seen=from_micros(group.stats.last),
        author=access.author_name(record),
    )


def _strength(pattern: Pattern) -> float:
    return pattern.confidence * pattern.score.recency


def shown_text(pattern: Pattern) -> str:
    verdict = {"success": "Works", "failure": "Avoid", "optimization": "Optimization"}[pattern.type]
    return f"{verdict} for {_wording(pattern)}"


def decay_stale(writer: Writer, settings: Settings, *, dry_run: bool) -> int:
    """Halve each pattern's importance for each half-life unseen. Returns how many changed."""
    decayed = 0
    for record in writer.find(PATTERN.name) if settings.outcome_half_life else ():
        payload = PATTERN.read(record)
        unseen = (writer.now - from_micros(payload.stats.last)).total_seconds()
        halvings = int(unseen / settings.outcome_half_life)
        if (due := halvings - payload.halvings) > 0:
            decayed += 1
            if not dry_run:
                halved = replace(payload, halvings=halvings)
                faded = record.importance * 0.5**due
                writer.update(
                    record, payload=halved, importance=faded, updated_at=record.updated_at
                )
    return decayed


def _learn(writer: Writer, lesson: PatternPayload, settings: Settings) -> Record:
    """Add a lesson, with its outcomes, to this person's record of the approach."""
    operation = normalised(lesson.operation)
    key = digest(operation, normalised(lesson.approach))
    if old := own_record(writer, PATTERN.name, key):
        known = PATTERN.read(old)
        lesson = replace(
            known,
            stats=known.stats.then(lesson.stats, settings),
            insight=lesson.insight or known.insight,
            input_signature=lesson.input_signature or known.input_signature,
            optimization=lesson.optimization or known.optimization,
            file_types=[*lesson.file_types, *known.file_types],
            metrics=_sum_metrics([known, lesson]),
        )
    file_types = sorted(list(dict.fromkeys(lesson.file_types))[:_MOST_FILE_TYPES])
    fields: Fields = {
        "key": key,
        "parent": operation,
        "searchable": True,
        "payload": replace(lesson, file_types=file_types, halvings=0),
        # Its verdict depends on everyone's outcomes, so it is added when the pattern is shown.
        "text": f"Tried for {_wording(lesson)}",
        "hidden_text": " ".join(filter(None, [lesson.input_signature, *file_types])),
        "importance": max(old.importance if old else 0, DEFAULT_IMPORTANCE),
    }
    return writer.save(PATTERN.name, old, **fields)


def _wording(pattern: Pattern | PatternPayload) -> str:
    insight = f" — {pattern.insight}" if pattern.insight else ""
    return f"{pattern.operation}: {pattern.approach}{insight}"


def _sum_metrics(patterns: Iterable[PatternPayload]) -> dict[str, Metric]:
    sums: dict[str, Metric] = {}
    for pattern in patterns:
        for name, (total, count) in pattern.metrics.items():
            total_before, count_before = sums.get(name, (0.0, 0))
            sums[name] = total_before + total, count_before + count
    return dict(sorted(sums.items()))
