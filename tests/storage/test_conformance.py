"""What every backend promises."""

import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.helpers import day, together
from tests.storage.samples import ALICE, ANALYSIS, BOB, add, find, put
from wellkept._core.records import GLOBAL, Audience, Author
from wellkept._storage.contract import AUDIENCE_TABLES
from wellkept._storage.query import Query
from wellkept.errors import IncompatibleDatabase, StorageError


@pytest.fixture
def backend(any_url, connect):
    return connect(any_url)


def elsewhere(work):
    """Run on another thread, and so in another transaction."""
    return together(1, lambda _: work())[0]


def entries(backend, after=0):
    with backend.read() as tables:
        return [entry for batch in tables.entries.changed(ALICE, after) for entry in batch]


class TestRecords:
    def test_every_field_comes_back(self, backend):
        record = add(
            backend,
            text="50% of '$1'; -- ?",
            hidden_text="\\x00 😀",
            data={"deep": [1, 2.5, None, {"\0": "\1"}], "big": 2**80},
            key="k",
            parent="p",
            position=-(2**53),
            state="open",
            labels=("b", "a"),
            importance=0.1 + 0.2,
            valid_from=day(1).replace(year=2),
            valid_to=day(2).replace(year=9998),
            expires_at=day(3),
        )
        assert find(backend) == [record]

    def test_any_text_is_a_name(self, backend):
        @given(st.text(st.sampled_from("\0\1\2\3\\x0'?%$é😀 "), min_size=1, max_size=150))
        @example("\\" * 121)
        @example("a" * 120)
        @example("\0" * 61)
        def check(name):
            audience = Audience(name, "user", name)
            record = add(backend, audience, text=name, key=name, parent=name, state=name)
            filters = {"key": name, "parent": name, "state": name, "author": Author(name, name)}
            assert find(backend, audience, **filters) == [record]
            with backend.write(audience) as tables:
                assert tables.audiences.list(name) == [audience]
                assert tables.records.tally(Query([audience], {}), "parent") == {name: 1}
                tables.drop_audience(audience)

        check()

    def test_names_that_look_alike_stay_apart(self, backend):
        names = ["\0", "\1", "\1\2", "\1\3", "\\0", "", "a", "A", "a ", "é", "e\u0301"]
        for name in names:
            add(backend, key=name)
        assert [[found.key for found in find(backend, key=[name])] for name in names] == [
            [name] for name in names
        ]

    def test_the_longest_names_fit_together(self, backend):
        chance = random.Random(0)  # random, so that the database cannot compress them
        stem = "".join(chr(chance.randrange(0x10000, 0x10FFFF)) for _ in range(511))
        for name in (stem + "😀", stem + "😁"):
            audience = Audience(name, "user", name)
            fields = {"key": name * 3, "parent": name, "state": name}
            record = add(backend, audience, searchable=True, labels=(name,), **fields)
            assert find(backend, audience, **fields) == [record]
            assert find(backend, audience, label=name) == [record]
            with backend.write(audience) as tables:
                tables.entries.remove(record, tables.audiences.advance(audience))
                assert tables.entries.removed(audience, 0) == [record.serial]
                for _ in range(2):
                    tables.jobs.enqueue(audience, "learn", name, {}, 0)
                assert [(job.audience, job.key) for job in tables.jobs.list(name)] == [
                    (audience, name)
                ]

    def test_text_sorts_by_code_point(self, backend):
        keys = ["b", "B", "a", "_", "é", "a\0b", "a\1", "a\2", "a\0", "😀", "\uffff", "Z"]
        for key in keys:
            add(backend, key=key)
        with backend.read() as tables:
            rows = tables.connection.rows("SELECT key FROM records ORDER BY key")
        assert [key for (key,) in rows] == sorted(keys)

    def test_a_large_text_comes_back(self, backend):
        record = add(backend, text=random.Random(0).randbytes(4 * 2**20).hex())
        assert find(backend) == [record]

    def test_filters(self, backend):
        a = add(backend, key="k", labels=("x", "y"), valid_to=day(5), importance=0.9)
        b = add(backend, kind="message", parent="s", position=2, expires_at=day(9))
        c = add(backend, kind="message", parent="s", position=1, state="open", labels=("y",))
        d = add(backend, author=Author("acme", "bob"), valid_from=day(7))
        add(backend, BOB, key="k", parent="s", labels=("x",))
        for filters, expected in [
            ({"kind": "fact"}, [a, d]),
            ({"kind": []}, []),
            ({"ids": [d.id, b.id]}, [b, d]),
            ({"ids": []}, []),
            ({"ids": [*map(str, range(2500)), c.id]}, [c]),
            ({"key": ["k", "other"]}, [a]),
            ({"key": []}, []),
            ({"parent": "s", "order": "position"}, [c, b]),
            ({"parent": "s", "state": "open"}, [c]),
            ({"state": ""}, [a, b, d]),
            ({"label": ["x", "y"]}, [a, c]),
            ({"label": []}, []),
            ({"author": Author("acme", "bob")}, [d]),
            ({"min_position": 1, "max_position": 1}, [c]),
            ({"after_serial": b.serial}, [c, d]),
            ({"valid_at": day(5)}, [b, c]),
            ({"expired_by": day(9)}, [b]),
            ({"now": day(9)}, [a, c, d]),
            ({"order": "importance", "descending": True}, [a, d, c, b]),
            ({"limit": 2, "offset": 1}, [b, c]),
            ({"limit": 0}, []),
            ({"limit": 2**53, "offset": 2**53}, []),
        ]:
            assert find(backend, **filters) == expected, filters

    def test_audiences_merge_in_order(self, backend):
        made = [add(backend, [ALICE, BOB, GLOBAL][n % 3], position=n) for n in range(9)]
        assert find(backend, BOB, GLOBAL, ALICE, order="position", limit=4, offset=3) == made[3:7]

    def test_labels_follow_updates_and_deletes(self, backend):
        old, other = add(backend, labels=("x",)), add(backend, BOB, labels=("y",))
        add(backend, Audience("rival", "user", "eve"), labels=("y",))
        new = replace(old, labels=("y",), key="k" * 200, parent="p" * 200)
        with backend.write(ALICE, BOB) as tables:
            tables.records.update(old, new)
            assert tables.records.audiences_with("acme", ["x"]) == set()
            assert tables.records.audiences_with("acme", ["y"]) == {ALICE, BOB}
            tables.records.delete(other)
            assert tables.records.audiences_with("acme", ["y"]) == {ALICE}
        assert find(backend, ALICE, BOB, key=new.key) == [new]

    def test_dropping_an_audience_empties_every_table_of_it_alone(self, backend):
        for audience in (ALICE, BOB):
            with backend.write(audience) as tables:
                put(tables, audience, searchable=True, labels=("x",))
                tables.entries.remove(put(tables, audience, searchable=True), 3)
                tables.jobs.enqueue(audience, "learn", "s", {}, 0)
        with backend.write(ALICE) as tables:
            tables.drop_audience(ALICE)
            for table in ("records", "labels", "entries", "removals", "jobs", "audiences"):
                assert table in AUDIENCE_TABLES
                assert set(tables.connection.rows(f"SELECT audience FROM {table}")) == {
                    ("user:bob",)
                }
        backend.scrub()


class TestEntries:
    def test_changes_are_found_by_sequence(self, backend):
        first, second = add(backend, searchable=True), add(backend, searchable=True)
        assert [(e.id, e.terms, e.traits) for e in entries(backend, 1)] == [(second.id, *ANALYSIS)]
        with backend.write(ALICE) as tables:
            tables.entries.refresh(replace(first, importance=1.0), 3)
            tables.entries.remove(second, 4)
            assert (tables.entries.removed(ALICE, 3), tables.entries.removed(ALICE, 4)) == ([2], [])
        assert [(e.id, e.importance) for e in entries(backend, 2)] == [(first.id, 1.0)]

    def test_vectors_of_an_entry_that_changed_are_refused(self, backend):
        record = add(backend, searchable=True)
        with backend.write(ALICE) as tables:
            [stale] = tables.entries.pending(5)
            tables.entries.put(record, 2, ANALYSIS)
            assert not tables.entries.set_vectors(stale, b"old", 3)
            assert tables.entries.set_vectors(tables.entries.pending(5, ALICE)[0], b"", 3)
            assert tables.entries.count_pending() == 0
        assert entries(backend)[0].vectors == b""

    @pytest.mark.parametrize("size", [1, 3, 6, 7])
    def test_batches_hold_each_row_once(self, backend, size):
        made = {(add(backend).id,) for _ in range(6)}
        with backend.read() as tables:
            batches = list(tables.connection.batches("SELECT id FROM records", (), size))
        assert sorted(row for batch in batches for row in batch) == sorted(made)
        assert max(map(len, batches)) == min(size, 6)

    def test_a_reader_that_follows_the_sequence_misses_nothing(self, backend):
        def work(number):
            if number:
                return {add(backend, searchable=True).id for _ in range(15)}
            seen, seq = set(), 0
            while seq < 45:
                with backend.read() as tables:
                    if head := tables.audiences.heads([ALICE]).get(ALICE):
                        seen |= {entry.id for entry in entries(backend, seq)}
                        seq = head.seq
            return seen

        seen, *written = together(4, work)
        assert seen == set().union(*written)


class TestTransactions:
    def test_a_block_that_raises_changes_nothing(self, backend):
        with pytest.raises(KeyError), backend.write(ALICE) as tables:
            put(tables)
            raise KeyError
        assert find(backend) == []
        assert add(backend).serial == 1

    def test_a_failed_statement_is_a_storage_error_without_content(self, backend):
        record = add(backend, text="private words")
        with pytest.raises(StorageError) as raised, backend.write(ALICE) as tables:
            put(tables)
            tables.records.insert([record])
        assert "private" not in str(raised.value) and "alice" not in str(raised.value)
        assert find(backend) == [record]

    def test_a_read_is_one_snapshot(self, backend):
        first = add(backend)
        with backend.read():
            assert find(backend) == [first]
            second = elsewhere(lambda: add(backend))
            assert find(backend) == [first]
        assert find(backend) == [first, second]

    def test_a_read_joins_this_threads_write_alone(self, backend):
        with backend.write(ALICE) as tables:
            record = put(tables)
            assert find(backend) == [record]
            assert elsewhere(lambda: find(backend)) == []

    def test_a_write_cannot_nest(self, backend):
        for outer in (backend.read, backend.write):
            with outer(), pytest.raises(RuntimeError):
                add(backend)

    def test_locking_creates_no_audience(self, backend):
        with backend.write(ALICE, GLOBAL):
            pass
        with backend.read() as tables:
            assert tables.audiences.list() == []

    def test_writers_of_an_audience_take_turns_whatever_their_order(self, any_url, connect):
        backends = [connect(any_url), connect(any_url)]
        add(backends[0])
        orders = [(ALICE, BOB), (BOB, ALICE), (GLOBAL, BOB, ALICE), (ALICE, GLOBAL)]

        def count_up(number):
            for _ in range(10):
                with backends[number % 2].write(*orders[number]) as tables:
                    [old] = tables.records.find(Query([ALICE], {}))
                    tables.records.update(old, replace(old, position=old.position + 1))

        together(4, count_up)
        assert find(backends[0])[0].position == 40

    def test_waiting_for_a_lock_has_a_limit(self, any_url, backend, connect):
        impatient = connect(any_url, lock_timeout=0.05)
        with backend.write(ALICE), pytest.raises(StorageError, match="lock_timeout"):
            add(impatient)
        assert add(impatient).serial == 1

    def test_an_erase_keeps_a_tenants_new_users_out(self, any_url, backend, connect):
        impatient = connect(any_url, lock_timeout=0.05)
        with backend.write(GLOBAL, ALICE), pytest.raises(StorageError, match="lock_timeout"):
            add(impatient, BOB)

    def test_whoever_uses_meta_for_the_whole_database_writes_alone(self, any_url, backend, connect):
        impatient = connect(any_url, lock_timeout=0.05)
        with backend.write() as tables:
            assert tables.get_meta("embedder") is None
            with pytest.raises(StorageError, match="lock_timeout"):
                add(impatient)
            tables.set_meta("embedder", "one")
            tables.set_meta("embedder", "two")
        with impatient.read() as tables:
            assert tables.get_meta("embedder") == "two"

    @pytest.mark.parametrize("tenants", [1, 20_000])
    def test_any_number_of_audiences_can_be_locked(self, any_url, backend, connect, tenants):
        impatient = connect(any_url, lock_timeout=0.05)
        many = [Audience(f"t{n % tenants}", "user", f"u{n}") for n in range(20_000)]
        with backend.write(*many), pytest.raises(StorageError, match="lock_timeout"):
            add(impatient, many[-1])


class TestJobs:
    @staticmethod
    def claim(backend, now=10):
        with backend.write() as tables:
            return tables.jobs.claim(["learn"], now, now + 30)

    @staticmethod
    def enqueue(backend, *keys):
        with backend.write(ALICE) as tables:
            for key in keys:
                tables.jobs.enqueue(ALICE, "learn", key, {"about": key}, 1.5)

    def test_each_job_goes_to_one_worker(self, backend):
        self.enqueue(backend, *map(str, range(40)))
        taken = together(4, lambda _: [job.key for job in iter(lambda: self.claim(backend), None)])
        assert sorted(int(key) for keys in taken for key in keys) == list(range(40))

    def test_a_lease_that_ran_out_passes_to_another(self, backend):
        self.enqueue(backend, "s")
        assert self.claim(backend, now=1) is None
        first = self.claim(backend)
        assert self.claim(backend, now=39) is None
        second = self.claim(backend, now=40)
        with backend.write() as tables:
            tables.jobs.finish(first, 0)
            assert (tables.jobs.holds(first), tables.jobs.holds(second)) == (False, True)
        assert (second.attempts, second.payload) == (2, {"about": "s"})

    def test_failing_hurrying_and_retrying(self, backend):
        self.enqueue(backend, "s")
        job = self.claim(backend)
        with backend.write() as tables:
            tables.jobs.fail(job, "no", 1_800_000_000.25, give_up=False)
            tables.jobs.hurry(["learn"], 20, retries=False)
            assert tables.jobs.next_due(["learn"]) == 1_800_000_000.25
            tables.jobs.hurry(["learn"], 20, retries=True)
            tables.jobs.fail(tables.jobs.claim(["learn"], 20, 50), "no", 60, give_up=True)
            assert tables.jobs.next_due(["learn"]) is None
            tables.jobs.retry(job, 70)
            assert tables.jobs.next_due(["learn"]) == 70

    @pytest.mark.parametrize("finish_first", [True, False])
    def test_a_job_asked_for_while_it_finishes_runs_again(self, backend, finish_first):
        self.enqueue(backend, "s")
        job = self.claim(backend)
        steps = [
            ((ALICE,), lambda tables: tables.jobs.enqueue(ALICE, "learn", "s", {}, 0)),
            ((), lambda tables: tables.jobs.finish(job, 0)),
        ]
        (locks, first), (later_locks, second) = reversed(steps) if finish_first else steps

        def overlap():
            with backend.write(*later_locks) as tables:
                second(tables)

        with ThreadPoolExecutor() as pool:
            with backend.write(*locks) as tables:
                first(tables)
                waiting = pool.submit(overlap)
                assert not wait([waiting], 0.1).done
            waiting.result()
        assert self.claim(backend).key == "s"

    def test_a_job_is_not_taken_over_while_its_result_is_written(self, backend):
        self.enqueue(backend, "s")
        job = self.claim(backend)
        with ThreadPoolExecutor() as pool, backend.write(ALICE) as tables:
            assert tables.jobs.holds(job)
            rival = pool.submit(self.claim, backend, 100)
            assert not wait([rival], 0.1).done or rival.result() is None


class TestOpening:
    def test_workers_may_start_together(self, any_url, connect):
        together(6, lambda _: add(connect(any_url)))
        assert [found.serial for found in find(connect(any_url))] == [1, 2, 3, 4, 5, 6]

    def test_a_newer_format_is_refused(self, any_url, backend, connect):
        with backend.write() as tables:
            tables.connection.run("INSERT INTO migrations (name, version) VALUES ('future', 999)")
            if "://" not in any_url:
                tables.connection.run("PRAGMA user_version = 999")
        with pytest.raises(IncompatibleDatabase, match="Upgrade"):
            connect(any_url)

    def test_a_missing_migration_is_applied(self, any_url, backend, connect):
        record = add(backend)
        with backend.write() as tables:
            tables.connection.run("DROP TABLE jobs")
            tables.connection.run("DELETE FROM migrations WHERE name = 'jobs'")
        with connect(any_url).read() as tables:
            assert tables.jobs.list() == []
        assert find(backend) == [record]

    def test_a_closed_backend_says_so(self, backend):
        backend.close()
        backend.close()
        with pytest.raises(StorageError, match="closed"):
            find(backend)

    @pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
    @pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
    def test_parent_and_child_go_on_after_a_fork(self, backend):
        add(backend)
        busy = threading.Thread(target=lambda: [add(backend) for _ in range(20)])
        busy.start()
        if (child := os.fork()) == 0:
            status = 1
            try:
                status = int(not all(add(backend) for _ in range(20)))
                backend.close()
            finally:
                os._exit(status)
        busy.join()
        assert os.waitpid(child, 0)[1] == 0
        assert add(backend).serial == 42


def test_the_kinds_of_an_audience_are_its_own(backend):
    for kind in ("message", "fact", "message", "goal"):
        add(backend, kind=kind)
    add(backend, BOB, kind="entity")
    with backend.read() as tables:
        assert tables.records.kinds(ALICE) == {"fact", "goal", "message"}
        assert tables.records.kinds(BOB._replace(name="nobody")) == set()


def test_a_list_of_keys_finds_long_and_odd_ones(backend):
    keys = ["short", "long" * 1000, "\0" * 70, "\1" * 60, "é" * 61]
    records = [add(backend, key=key) for key in keys]
    add(backend, key="long" * 999)
    assert find(backend, kind="fact", key=keys) == records
