"""Recording tool calls, and advising from them."""

import builtins
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any

from wellkept._core import checks
from wellkept._core.clock import from_micros, to_micros
from wellkept._core.frozen import freeze
from wellkept._core.records import Record, Visibility
from wellkept._runtime.writer import Writer
from wellkept._stores import outcomes
from wellkept._stores.base import Store
from wellkept._stores.forgetting import remove
from wellkept._stores.outcome_groups import OutcomeGroup, OutcomeRecords, writing
from wellkept._stores.outcomes import Outcome, OutcomesPayload, OutcomeStats
from wellkept._stores.paging import page
from wellkept._stores.tool_memory import choosing, entries, payloads
from wellkept._stores.tool_memory.context import DataVolume, TaskType, read_context
from wellkept._stores.tool_memory.entries import (
    ParameterSet,
    ToolAdvice,
    ToolStats,
    ToolUse,
    best_entry,
    entries_of,
)
from wellkept._stores.tool_memory.payloads import TOOL_ENTRY, TOOL_TOTALS
from wellkept.errors import InvalidInput


class ToolMemory(Store):
    _store = "tool_memory"

    def record(
        self,
        tool: str,
        parameters: Mapping[str, Any],
        *,
        query: str,
        outcome: Outcome,
        task_type: TaskType = "query",
        complexity: float | None = None,
        data_volume: DataVolume | None = None,
        previous_tools: Sequence[str] = (),
        learnable: Collection[str] | None = None,
        duration: float | None = None,
        visibility: Visibility = "user",
        source: str | None = None,
    ) -> ToolAdvice:
        """Note how a call went, and return its parameter set with the new score."""
        access, query = self._access, self._check.query(query)
        tool, source = self._check.id(tool, "tool"), self._check.optional_id(source, "source")
        outcome = outcomes.checked_outcome(outcome)
        duration = None if duration is None else checks.number(duration, "duration")
        learned = entries.learnable_part(access, parameters, learnable)
        context = read_context(access, query, task_type, complexity, data_volume, previous_tools)
        example = payloads.Example(entries.example_text(query), outcome, source)
        with writing(access, visibility, source) as writer:
            call = payloads.ToolEntryPayload(
                stats=OutcomeStats.of(outcome, writer.now),
                parameters=learned,
                context=context,
                history=[(to_micros(writer.now), outcome, duration)],
                private=payloads.PrivateExamples((example,)),
            )
            record = entries.write_call(writer, tool, call, access.settings)
        return entries.to_advice(OutcomeRecords(access, TOOL_ENTRY).group_of(record))

    def best(
        self,
        tool: str,
        *,
        query: str,
        task_type: TaskType = "query",
        complexity: float | None = None,
        data_volume: DataVolume | None = None,
        previous_tools: Sequence[str] = (),
    ) -> ToolAdvice | None:
        """The parameters that have worked best in a context like this, if any have."""
        access, query = self._access, self._check.query(query)
        context = read_context(access, query, task_type, complexity, data_volume, previous_tools)
        entry = best_entry(access, tool, query, context, {})
        return entries.to_advice(entry) if entry else None

    def choose(
        self,
        tool: str,
        candidates: Sequence[Mapping[str, Any]],
        *,
        query: str,
        task_type: TaskType = "query",
        complexity: float | None = None,
        data_volume: DataVolume | None = None,
        previous_tools: Sequence[str] = (),
        seed: int | None = None,
    ) -> Mapping[str, Any]:
        """The candidate to try next: mostly the best so far, sometimes one that may be better."""
        access, query = self._access, self._check.query(query)
        context = read_context(access, query, task_type, complexity, data_volume, previous_tools)
        random = Random(checks.optional_count(seed, "seed"))
        options = self._candidates(candidates)
        matches = choosing.nearest(entries_of(access, tool), context)
        option = choosing.explored(options, matches, access.settings, random)
        chosen: Mapping[str, Any] = freeze(option)
        return chosen

    def list(self, *, limit: int | None = None, offset: int = 0) -> builtins.list[ToolStats]:
        """Statistics for each tool, the last used first."""
        with self._access.snapshot():
            tools = OutcomeRecords(self._access, TOOL_TOTALS).find()
            return [self._stats(totals) for totals in page(tools, limit, offset)]

    def stats(self, tool: str) -> ToolStats | None:
        """A tool's uses, mean score and best context, or None if it was never recorded."""
        with self._access.snapshot():
            found = OutcomeRecords(self._access, TOOL_TOTALS).find(key=self._check.id(tool, "tool"))
            return self._stats(found[0]) if found else None

    def entries(
        self, tool: str, *, limit: int | None = None, offset: int = 0
    ) -> builtins.list[ToolAdvice]:
        """Every parameter set kept for a tool, in each context, the best recent score first."""
        groups = entries_of(self._access, tool)
        groups.sort(key=lambda entry: (-entry.score.recent, -entry.score.count))
        return [entries.to_advice(entry) for entry in page(groups, limit, offset)]

    def parameter_sets(
        self, tool: str, *, limit: int | None = None, offset: int = 0
    ) -> builtins.list[ParameterSet]:
        """One total for each parameter set: those that are best somewhere first, then by mean."""
        sets = entries.parameter_sets(entries_of(self._access, tool), self._access.settings)
        return page(sets, limit, offset)

    def history(
        self, tool: str, *, limit: int | None = None, offset: int = 0
    ) -> builtins.list[ToolUse]:
        """The last 100 outcomes of each of a tool's entries, the latest first."""
        uses = []
        for entry in entries_of(self._access, tool):
            use = partial(ToolUse, parameters=freeze(entry.payload.parameters))
            uses += [
                use(at=from_micros(at), context=member.context, outcome=outcome, duration=duration)
                for member in entry.members
                for at, outcome, duration in reversed(member.history)
            ]
        return page(sorted(uses, key=lambda use: use.at, reverse=True), limit, offset)

    def clear(self, tool: str, *, visibility: Visibility = "user") -> int:
        """Forget what this user recorded of a tool, and return the number of entries removed."""
        access, name = self._access, self._check.id(tool, "tool")

        def select(writer: Writer) -> builtins.list[Record]:
            found = writer.find(TOOL_ENTRY.name, parent=name)
            found += writer.find(TOOL_TOTALS.name, key=name)
            return [record for record in found if access.wrote(record) or access.grants.moderate]

        return sum(record.kind == TOOL_ENTRY.name for record in remove(access, visibility, select))

    def _candidates(self, candidates: object) -> builtins.list[dict[str, Any]]:
        if not isinstance(candidates, builtins.list | tuple) or not candidates:
            raise InvalidInput("candidates must be a list of one or more dicts of parameters.")
        options = [entries.learnable_part(self._access, given, None) for given in candidates]
        if any(len(kept) < len(given) for kept, given in zip(options, candidates, strict=True)):
            raise InvalidInput("A candidate holds a secret or a long text, which is never learned.")
        return options

    def _stats(self, totals: OutcomeGroup[OutcomesPayload]) -> ToolStats:
        tool, settings = str(totals.record.key), self._access.settings
        known = entries_of(self._access, tool)
        passing = (entry for entry in known if choosing.passes(entry.score, settings))
        best = max(passing, key=lambda entry: entry.score.estimate, default=None)
        return ToolStats(
            tool=tool,
            uses=totals.score.count,
            mean=totals.score.mean,
            recent=totals.score.recent,
            best_context=best.payload.context if best else None,
            best_parameters=freeze(best.payload.parameters) if best else None,
            last_used=from_micros(totals.stats.last),
        )
