"""Retention: how long each kind of record is kept, for every tenant or for one."""

import itertools
import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Unpack

from wellkept._core import checks, labels
from wellkept._core.frozen import freeze
from wellkept._core.kinds import RECORD_KINDS, SEARCHABLE_KINDS
from wellkept._core.records import GLOBAL, Audience, Record
from wellkept._learning.jobs import without_model_calls
from wellkept._runtime.access import transaction
from wellkept._runtime.restarting import Restartable, RestartableWriter
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.writer import Writer
from wellkept._storage.contract import Tables, retention_row
from wellkept._storage.query import Filters, Query
from wellkept._stores import links
from wellkept._stores.forgetting import RemovalPlan, pointing_at
from wellkept._stores.receipts import RECEIPT
from wellkept._stores.tool_memory.payloads import TOOL_ENTRY
from wellkept.errors import InvalidInput

_BATCH = 500
_BOOKKEEPING = (RECEIPT.name, links.KIND)  # nobody wrote these, so they keep nothing alive


class Retention:
    """The rules are kept in the database. Only `apply`, which the worker calls, deletes."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def set(
        self, rules: Mapping[str, timedelta | float | None], *, tenant: str | None = None
    ) -> None:
        """Replace a tenant's rules, or those for every tenant: by kind, how long it is kept.

        `None` keeps a kind for good. A tenant's own rule for a kind goes before the general one.
        """
        if not isinstance(rules, Mapping):
            raise InvalidInput("rules must be a dict such as {'message': timedelta(days=90)}.")
        seconds = {
            checks.choice(kind, "Each kind", _kinds()): (
                None if span is None else checks.duration(span, kind).total_seconds()
            )
            for kind, span in rules.items()
        }
        row = retention_row(self._runtime.check.optional_id(tenant, "tenant"))
        with self._runtime.backend.write(GLOBAL) as tables:
            if seconds:
                tables.set_meta(row, json.dumps(seconds))
            else:
                tables.delete_meta(row)

    def get(self, *, tenant: str | None = None) -> Mapping[str, timedelta | None]:
        """The rules that hold for a tenant, or for every tenant that has none of its own."""
        with self._runtime.backend.read() as tables:
            rules = _rules(tables, self._runtime.check.optional_id(tenant, "tenant"))
        result: Mapping[str, timedelta | None] = freeze(rules)
        return result

    def tenants(self) -> list[str]:
        """Those that have rules of their own."""
        general = retention_row(None)
        with self._runtime.backend.read() as tables:
            rows = tables.meta_names(general)
        return [row.removeprefix(general) for row in rows if row != general]

    def apply(
        self, *, tenant: str | None = None, dry_run: bool = False
    ) -> Mapping[str, Mapping[str, int]]:
        """Delete what is past its time, in one tenant or in all. Counts by tenant and by kind."""
        runtime, now = self._runtime, self._runtime.now()
        only_count = checks.flag(dry_run, "dry_run")
        with runtime.backend.read() as tables:
            audiences = tables.audiences.list(runtime.check.optional_id(tenant, "tenant"))
            rules = {name: _rules(tables, name) for name in {place.tenant for place in audiences}}
        counts: dict[str, Counter[str]] = {}
        for audience in audiences:
            cuts = {kind: now - span for kind, span in rules[audience.tenant].items() if span}
            # Edges first, so that those which would go with an entity are counted as edges.
            for kind in sorted(cuts, key=lambda kind: kind == "entity"):
                sweep = _Sweep(runtime, audience, kind, cuts)
                if count := sweep.count() if only_count else sweep.delete():
                    counts.setdefault(audience.tenant, Counter())[kind] += count
        result: Mapping[str, Mapping[str, int]] = freeze(
            {name: dict(by_kind) for name, by_kind in counts.items()}
        )
        return result


@dataclass(frozen=True)
class _Sweep:
    """The records of one kind and audience that are past their time."""

    runtime: Runtime
    audience: Audience
    kind: str
    cuts: Mapping[str, datetime]  # by kind; what is older than this goes

    def count(self) -> int:
        due = 0
        with self.runtime.backend.read() as tables:
            if self.kind == "message":
                return sum(tables.records.tally(self._query(), "kind").values())
            reader = Writer(tables, self.audience, None, self.runtime.now())
            for offset in itertools.count(0, _BATCH):
                if not (batch := tables.records.find(self._query(limit=_BATCH, offset=offset))):
                    break
                due += len(self._without_held(reader, batch))
        return due

    def delete(self) -> int:
        """In batches, so that other writers get their turn."""
        with self.runtime.backend.read() as tables:
            if not tables.records.find(self._query(limit=1)):
                return 0
        deleted = held = 0
        writing = Restartable(partial(transaction, self.runtime, None, self.audience))
        with without_model_calls():
            while counts := writing.run(partial(self._delete_batch, offset=held)):
                newly_deleted, newly_held = counts
                deleted += newly_deleted
                held += newly_held
        return deleted

    def _delete_batch(self, writer: RestartableWriter, offset: int) -> tuple[int, int] | None:
        """How many it deleted and how many are held, unless none was left."""
        if not (batch := writer.tables.records.find(self._query(limit=_BATCH, offset=offset))):
            return None
        due = self._without_held(writer, batch)
        removal = RemovalPlan(writer, [*due, *_emptied(writer, due)], forgets=False)
        removal.apply(self.runtime)
        return sum(record.kind == self.kind for record in removal.to_delete), len(batch) - len(due)

    def _query(self, **page: Unpack[Filters]) -> Query:
        """A message's age counts from when it was said, and any other's from its last change."""
        cut = self.cuts[self.kind]
        old: Filters = {"began_before": cut} if self.kind == "message" else {"updated_before": cut}
        return Query([self.audience], old | page | {"kind": self.kind})

    def _without_held(self, writer: Writer, batch: list[Record]) -> list[Record]:
        """A record stays for as long as something that would go with it has to."""
        parts: dict[str, Record] = {}
        reached = [] if self.kind == "message" else batch
        while reached := [
            part
            for part in pointing_at(writer, reached, labels.derived_from)
            if part.id not in parts and part.kind not in _BOOKKEEPING
        ]:
            parts |= {part.id: part for part in reached}
        held: set[str] = set()
        staying = {part.id for part in parts.values() if not self._is_old(part)}
        while staying:
            held |= staying
            wholes = (labels.origins(parts[id].labels) for id in staying & parts.keys())
            staying = {*itertools.chain(*wholes)} - held
        return [record for record in batch if record.id not in held]

    def _is_old(self, part: Record) -> bool:
        cut = self.cuts.get(part.kind if part.kind in _kinds() else self.kind)
        return cut is not None and part.updated_at < cut


def _kinds() -> list[str]:
    """What is part of another record goes with that."""
    whole = [kind for kind in SEARCHABLE_KINDS if not RECORD_KINDS[kind].part_of_parent]
    return ["message", *whole, TOOL_ENTRY.name]


def _rules(tables: Tables, tenant: str | None) -> dict[str, timedelta | None]:
    general, own = (
        json.loads(tables.get_meta(retention_row(whose)) or "{}") for whose in (None, tenant)
    )
    # A newer release may have set a rule for a kind that this one does not know.
    known = {kind: seconds for kind, seconds in (general | own).items() if kind in _kinds()}
    return {kind: seconds and timedelta(seconds=seconds) for kind, seconds in known.items()}


def _emptied(writer: Writer, batch: list[Record]) -> list[Record]:
    """The sessions that lose their last message. Their titles and cores must not stay."""
    leaving = Counter(record.parent for record in batch if record.kind == "message")
    return [
        session
        for session_id, count in leaving.items()
        if len(writer.find("message", parent=session_id, limit=count + 1)) == count
        for session in writer.find("session", key=session_id)
    ]
