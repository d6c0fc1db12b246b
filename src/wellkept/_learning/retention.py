"""Retention: how long each kind of record is kept, for every tenant or for one."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta

from wellkept._core import checks
from wellkept._core.frozen import freeze
from wellkept._core.kinds import RECORD_KINDS, SEARCHABLE_KINDS
from wellkept._core.records import GLOBAL, Audience, Record
from wellkept._learning.jobs import without_model_calls
from wellkept._runtime.access import transaction
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.writer import Writer
from wellkept._storage.contract import Tables, retention_row
from wellkept._storage.query import Filters, Query
from wellkept._stores.forgetting import RemovalPlan
from wellkept.errors import InvalidInput

_BATCH = 500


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
            for kind, span in rules[audience.tenant].items():
                if span and (
                    due := self._count(query := _past_its_time(audience, kind, now - span))
                ):
                    count = due if only_count else self._delete(query)
                    counts.setdefault(audience.tenant, Counter())[kind] += count
        result: Mapping[str, Mapping[str, int]] = freeze(
            {name: dict(by_kind) for name, by_kind in counts.items()}
        )
        return result

    def _count(self, query: Query) -> int:
        with self._runtime.backend.read() as tables:
            return sum(tables.records.tally(query, "kind").values())

    def _delete(self, query: Query) -> int:
        """In batches, so that other writers get their turn."""
        (audience,), deleted = query.audiences, 0
        locks: set[Audience] = set()
        while True:
            with (
                without_model_calls(),
                transaction(self._runtime, None, audience, *sorted(locks)) as writer,
            ):
                page = Query([audience], query.filters | {"limit": _BATCH})
                if not (batch := writer.tables.records.find(page)):
                    return deleted
                # Unlike forgetting, this leaves a fact's message alone, and a message's facts.
                unsourced = [replace(old, data={**old.data, "sources": {}}) for old in batch]
                removal = RemovalPlan(writer, [*unsourced, *_emptied(writer, batch)], forgets=False)
                if removal.audiences() <= locks | {audience}:
                    removal.apply(self._runtime, writer)
                    deleted += len(batch)
                locks |= removal.audiences()


def _kinds() -> list[str]:
    """What is part of another record goes with that."""
    whole = [kind for kind in SEARCHABLE_KINDS if not RECORD_KINDS[kind].part_of_parent]
    return ["message", *whole]


def _rules(tables: Tables, tenant: str | None) -> dict[str, timedelta | None]:
    general, own = (
        json.loads(tables.get_meta(retention_row(whose)) or "{}") for whose in (None, tenant)
    )
    # A newer release may have set a rule for a kind that this one does not know.
    known = {kind: seconds for kind, seconds in (general | own).items() if kind in _kinds()}
    return {kind: seconds and timedelta(seconds=seconds) for kind, seconds in known.items()}


def _past_its_time(audience: Audience, kind: str, cut: datetime) -> Query:
    """A message's age counts from when it was said, and any other's from its last change."""
    filters: Filters = {"began_before": cut} if kind == "message" else {"updated_before": cut}
    return Query([audience], filters | {"kind": kind})


def _emptied(writer: Writer, batch: list[Record]) -> list[Record]:
    """The sessions that lose their last message. Their titles and cores must not stay."""
    leaving = Counter(record.parent for record in batch if record.kind == "message")
    return [
        session
        for session_id, count in leaving.items()
        if len(writer.find("message", parent=session_id, limit=count + 1)) == count
        for session in writer.find("session", key=session_id)
    ]
