"""The durable job queue. Jobs hold ids, never content."""

import builtins
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from wellkept._core.records import Audience, new_id
from wellkept._storage.connection import Row, Table, audience_from, audience_key, placeholders
from wellkept._storage.damage import UNDECODABLE, damaged

_COLUMNS = "tenant, audience, id, kind, key, payload, attempts, run_at, token, error, failed"
_HELD = "tenant = ? AND audience = ? AND id = ? AND token = ?"


@dataclass(frozen=True, slots=True)
class JobRow:
    audience: Audience
    id: str
    kind: str
    key: str  # what the job is about; an audience has one job for each kind and key
    payload: dict[str, Any]
    attempts: int
    run_at: float  # seconds since 1970; while it is claimed, the end of the lease
    token: str | None
    error: str | None
    failed: bool  # given up


class JobTable(Table):
    def enqueue(
        self, audience: Audience, kind: str, key: str, payload: Mapping[str, Any], run_at: float
    ) -> None:
        """Add a job. One that waits stays as it is; one that runs or gave up runs again."""
        self._db.run(
            "INSERT INTO jobs (tenant, audience, id, kind, key, payload, run_at) "
            "VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (tenant, audience, kind, key) DO UPDATE SET "
            "again = 1, failed = 0, payload = excluded.payload, "
            "attempts = CASE WHEN jobs.failed = 1 THEN 0 ELSE jobs.attempts END",
            (*audience_key(audience), new_id(), kind, key, json.dumps(payload), run_at),
        )

    def due_audiences(self, kinds: Sequence[str], now: float) -> builtins.list[Audience]:
        """First the one whose job has been due longest."""
        rows = self._db.rows(
            f"SELECT tenant, audience FROM jobs WHERE {_runnable(kinds)} AND run_at <= ? "
            "GROUP BY tenant, audience ORDER BY min(run_at)",
            (*kinds, now),
        )
        return [audience_from(*row) for row in rows]

    def claim(
        self, kinds: Sequence[str], now: float, until: float, audience: Audience | None = None
    ) -> JobRow | None:
        """Take the job that has been due longest. One whose lease ran out is due again."""
        where = "AND tenant = ? AND audience = ?" if audience else ""
        due = self._db.rows(
            f"SELECT tenant, audience, id FROM jobs WHERE {_runnable(kinds)} AND run_at <= ? "
            f"{where} ORDER BY run_at LIMIT 1 {self._db.skip_locked}",
            (*kinds, now, *(audience_key(audience) if audience else ())),
        )
        if not due:
            return None
        rows = self._db.rows(
            "UPDATE jobs SET token = ?, run_at = ?, again = 0, attempts = attempts + 1 "
            f"WHERE tenant = ? AND audience = ? AND id = ? RETURNING {_COLUMNS}",
            (new_id(), until, *due[0]),
        )
        return _to_job(rows[0])

    def next_due(self, kinds: Sequence[str]) -> float | None:
        due = self._db.rows(f"SELECT min(run_at) FROM jobs WHERE {_runnable(kinds)}", kinds)[0][0]
        return None if due is None else float(due)

    def running(self, kinds: Sequence[str]) -> bool:
        sql = f"SELECT 1 FROM jobs WHERE {_runnable(kinds)} AND token IS NOT NULL LIMIT 1"
        return bool(self._db.rows(sql, kinds))

    def holds(self, job: JobRow) -> bool:
        """False once the job was erased or another worker took it over."""
        # Where rows can be held, no other worker takes it over until this transaction ends.
        hold = "FOR UPDATE" if self._db.skip_locked else ""
        return bool(self._db.rows(f"SELECT 1 FROM jobs WHERE {_HELD} {hold}", _held(job)))

    def renew(self, job: JobRow, until: float) -> None:
        self._db.run(f"UPDATE jobs SET run_at = ? WHERE {_HELD}", (until, *_held(job)))

    def finish(self, job: JobRow, run_at: float) -> None:
        """Remove the job, or let it run again at `run_at` if it was asked for meanwhile."""
        self._db.run(f"DELETE FROM jobs WHERE {_HELD} AND again = 0", _held(job))
        self._db.run(
            f"UPDATE jobs SET token = NULL, error = NULL, attempts = 0, run_at = ? WHERE {_HELD}",
            (run_at, *_held(job)),
        )

    def fail(self, job: JobRow, error: str, run_at: float, *, give_up: bool) -> None:
        self._db.run(
            f"UPDATE jobs SET token = NULL, error = ?, run_at = ?, failed = ? WHERE {_HELD}",
            (error, run_at, int(give_up), *_held(job)),
        )

    def release(self, job: JobRow, now: float) -> None:
        """Hand back an unfinished job without counting the attempt."""
        self._db.run(
            f"UPDATE jobs SET token = NULL, attempts = attempts - 1, run_at = ? WHERE {_HELD}",
            (now, *_held(job)),
        )

    def hurry(self, kinds: Sequence[str], now: float, *, retries: bool) -> None:
        """Make waiting jobs due now; with `retries`, those that are backing off too."""
        fresh = "" if retries else "AND attempts = 0"
        # Waiting for one row while holding others could deadlock with a writer that enqueues.
        self._db.run(
            "UPDATE jobs SET run_at = ? WHERE (tenant, id) IN (SELECT tenant, id FROM jobs WHERE "
            f"{_runnable(kinds)} AND token IS NULL AND run_at > ? {fresh} {self._db.skip_locked})",
            (now, *kinds, now),
        )

    def retry(self, job: JobRow, now: float) -> None:
        self._db.run(
            "UPDATE jobs SET failed = 0, attempts = 0, run_at = ? "
            "WHERE tenant = ? AND audience = ? AND id = ? AND token IS NULL",
            (now, *audience_key(job.audience), job.id),
        )

    def list(self, tenant: str | None = None) -> builtins.list[JobRow]:
        where, values = ("", ()) if tenant is None else ("WHERE tenant = ?", (tenant,))
        rows = self._db.rows(f"SELECT {_COLUMNS} FROM jobs {where} ORDER BY run_at", values)
        return [_to_job(row) for row in rows]


def _runnable(kinds: Sequence[str]) -> str:
    return f"failed = 0 AND kind IN ({placeholders(kinds) or 'NULL'})"


def _held(job: JobRow) -> tuple[object, ...]:
    return (*audience_key(job.audience), job.id, job.token)


def _to_job(row: Row) -> JobRow:
    tenant, audience, job_id, kind, key, payload, attempts, run_at, token, error, failed = row
    place = audience_from(tenant, audience)
    try:
        details = json.loads(payload)
    except UNDECODABLE:
        raise damaged("The database", "a job cannot be read") from None
    return JobRow(place, job_id, kind, key, details, attempts, run_at, token, error, bool(failed))
