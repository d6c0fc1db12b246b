"""One consolidation, an audience at a time.

It plans from a snapshot, and then writes in short transactions that check each step again.
"""

import warnings
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from wellkept._core.batches import batches
from wellkept._core.kinds import SEARCHABLE_KINDS
from wellkept._core.records import Audience, Record
from wellkept._core.secrets import find_secrets
from wellkept._learning.consolidation.judging import LONGEST_TEXT, PAIRS_PER_CALL, judge
from wellkept._learning.consolidation.merging import Duplicate, Merge, by_wording, can_merge, merge
from wellkept._learning.consolidation.neighbours import Neighbours, Pair
from wellkept._learning.consolidation.pruning import prune
from wellkept._runtime.access import transaction
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.writer import Writer
from wellkept._storage.query import Query
from wellkept._stores import links
from wellkept._stores.patterns import decay_stale
from wellkept.errors import InvalidInput, ModelError, WellkeptWarning

_Item = TypeVar("_Item")
_STEPS_PER_TRANSACTION = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class ConsolidationReport:
    """What was done, or in a dry run what would be."""

    dry_run: bool
    merged: int
    linked: int
    decayed: int
    pruned: int
    merges: tuple[Merge, ...]
    model_error: str | None  # why the model was not asked to the end


def consolidate(
    runtime: Runtime,
    *,
    tenant: str | None,
    user: str | None,
    dry_run: bool,
    use_model: bool,
    projects: Container[str] | None = None,
) -> ConsolidationReport:
    """With `projects`, records that are private to any other project are left alone."""
    if use_model and runtime.model is None:
        raise InvalidInput("use_model needs a chat model. Open the memory with Memory(model=...).")
    with runtime.backend.read() as tables:
        audiences = tables.audiences.list(tenant)
    run = _Run(runtime, dry_run, use_model)
    for audience in audiences:
        if audience.project and projects is not None and audience.project not in projects:
            continue
        if user is None or (audience.visibility, audience.name) == ("user", user):
            run.cover(audience)
    if run.model_error:
        message = f"Consolidation went on without the model. {run.model_error}"
        warnings.warn(message, WellkeptWarning, stacklevel=3)
    return ConsolidationReport(
        dry_run=dry_run,
        merged=len(run.merges),
        linked=run.linked,
        decayed=run.decayed,
        pruned=run.pruned,
        merges=tuple(run.merges),
        model_error=run.model_error,
    )


@dataclass(slots=True)
class _Run:
    runtime: Runtime
    dry_run: bool
    use_model: bool
    merges: list[Merge] = field(default_factory=list)
    linked: int = 0
    decayed: int = 0
    pruned: int = 0
    model_error: str | None = None

    def cover(self, audience: Audience) -> None:
        runtime = self.runtime
        self.pruned += prune(runtime, audience, dry_run=self.dry_run)
        if runtime.enabled("patterns"):
            with transaction(runtime, None, audience) as writer:
                self.decayed += decay_stale(writer, runtime.settings, dry_run=self.dry_run)

        records, known = self._read(audience)
        records = self._merge(records, list(by_wording(records, runtime.now())), "wording")
        neighbours = Neighbours(runtime.vectors)
        pairs, distinct = neighbours.pairs(records), set[str]()
        if self.use_model:
            unjudged = [pair for pair in pairs if known.get(_key(pair)) != links.DISTINCT]
            duplicates, distinct = self._ask_model(unjudged)
            if duplicates:
                pairs = neighbours.pairs(self._merge(records, duplicates, "model"))

        def link(writer: Writer, pair: Pair) -> bool:
            return links.link(writer, *pair, distinct=_key(pair) in distinct)

        due = [pair for pair in pairs if _key(pair) not in known or _key(pair) in distinct]
        self.linked += sum(_key(pair) not in known for pair in self._apply(audience, due, link))

    def _read(self, audience: Audience) -> tuple[list[Record], dict[str | None, str]]:
        """The records that hold now, and the state of each link between any."""
        runtime, now = self.runtime, self.runtime.now()
        kinds = [kind for kind in links.LINKED_KINDS if runtime.enabled(SEARCHABLE_KINDS[kind])]
        with runtime.backend.read() as tables:
            records = tables.records.find(Query([audience], {"kind": kinds, "valid_at": now}, now))
            found = tables.records.find(Query([audience], {"kind": links.KIND}))
        return records, {link.key: link.state for link in found}

    def _merge(
        self, records: list[Record], planned: Sequence[Duplicate], by: Literal["wording", "model"]
    ) -> list[Record]:
        """Returns the records that are left."""
        done = self._apply(records[0].audience, planned, merge) if planned else []
        self.merges += [
            Merge(kind=kept.kind, kept=kept.id, duplicate=duplicate.id, by=by)
            for kept, duplicate in done
        ]
        closed = {step.duplicate.id for step in done}
        return [record for record in records if record.id not in closed]

    def _ask_model(self, pairs: Sequence[Pair]) -> tuple[list[Duplicate], set[str]]:
        """The duplicates that it found, and the keys of the pairs that must both stay."""
        now = self.runtime.now()
        askable = [
            pair
            for pair in pairs
            if max(len(pair.older.text), len(pair.newer.text)) <= LONGEST_TEXT
            # Redacted, two different secrets would look the same.
            and not (find_secrets(pair.older.text) or find_secrets(pair.newer.text))
            and (can_merge(pair.older, pair.newer, now) or can_merge(pair.newer, pair.older, now))
        ]
        duplicates, distinct = [], set()
        kept_ids: set[str] = set()
        closed_ids: set[str] = set()
        for pair, kept in self._verdicts(askable):
            other = pair.newer if kept is pair.older else pair.older
            if kept is None or not can_merge(kept, other, now):
                distinct.add(_key(pair))
            # No chains: that A covers B and B covers C was not asked of A and C.
            elif other.id not in kept_ids and closed_ids.isdisjoint((kept.id, other.id)):
                duplicates.append(Duplicate(kept, other))
                kept_ids.add(kept.id)
                closed_ids.add(other.id)
        return duplicates, distinct

    def _verdicts(self, pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Record | None]]:
        for batch in batches(pairs, PAIRS_PER_CALL):
            if self.model_error:
                return
            try:
                yield from judge(self.runtime, batch)
            except ModelError as error:
                self.model_error = str(error)

    def _apply(
        self, audience: Audience, steps: Sequence[_Item], write: Callable[[Writer, _Item], bool]
    ) -> list[_Item]:
        """Returns the steps that were still right under the lock."""
        if self.dry_run:
            return list(steps)
        done: list[_Item] = []
        for batch in batches(steps, _STEPS_PER_TRANSACTION):
            with transaction(self.runtime, None, audience) as writer:
                done += [step for step in batch if write(writer, step)]
        return done


def _key(pair: Pair) -> str:
    return links.link_key(pair.older, pair.newer)
