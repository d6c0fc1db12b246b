"""What is particular to PostgreSQL."""

import random
import subprocess
import sys
import threading
import traceback
from dataclasses import replace

import pytest

from tests.helpers import together
from tests.postgres_server import PostgresServer
from tests.storage.samples import ALICE, BOB, add, find, put
from wellkept import Memory
from wellkept._core.records import GLOBAL, Audience
from wellkept._storage.postgres import transaction
from wellkept.errors import IncompatibleDatabase, InvalidInput, MissingExtra, StorageError


@pytest.fixture
def backend(postgres_url, connect):
    return connect(postgres_url)


def hang_up(postgres):
    postgres.sql(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
        "WHERE application_name = 'wellkept'"
    )


def failure(url, kind):
    with pytest.raises(kind) as raised:
        Memory(url, embedder=None)
    return "".join(traceback.format_exception(raised.value, limit=0))


def test_a_missing_driver_names_its_extra(monkeypatch, postgres_url):
    for name in [name for name in sys.modules if name.startswith("wellkept._storage.postgres")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert "wellkept[postgres]" in failure(postgres_url, MissingExtra)


@pytest.mark.parametrize("password", ["hun@ter2", "hun/ter2", "hun%ter2", "hun/?ter2", "ter2%ff"])
def test_a_malformed_url_is_not_repeated(postgres, password):
    message = failure(postgres.url.replace("postgres@", f"postgres:{password}@"), InvalidInput)
    assert "percent-encoded" in message and "ter2" not in message


@pytest.mark.parametrize("schema", ["", "Big", "a%22;b", "pg_temp", "x" * 64])
def test_a_bad_schema_name_is_refused(postgres, schema):
    assert "schema must be" in failure(f"{postgres.url}?schema={schema}", InvalidInput)


def test_a_refused_connection_says_why_without_the_password(postgres):
    message = failure(postgres.url.replace("postgres@", "nobody:hunter2@"), StorageError)
    assert 'role "nobody" does not exist' in message and "hunter2" not in message


def test_the_schema_goes_with_other_options_and_either_scheme(postgres_url, connect):
    record = add(connect(f"{postgres_url}&sslmode=disable"))
    other = postgres_url.replace("?", "?sslmode=disable&").replace("postgresql:", "postgres:")
    assert find(connect(other)) == [record]


def test_a_strangers_schema_is_left_untouched(postgres, postgres_url):
    schema = postgres_url.rpartition("=")[2]
    postgres.sql(f"CREATE SCHEMA {schema}; CREATE TABLE {schema}.migrations (name TEXT)")
    assert "not wellkept's" in failure(postgres_url, IncompatibleDatabase)
    assert postgres.sql("SELECT count(*) FROM pg_tables WHERE schemaname = %s", [schema]) == [(1,)]


def test_it_lives_beside_an_applications_tables(postgres, connect):
    postgres.sql("CREATE TABLE public.records (mine TEXT)")
    record = add(connect(postgres.url))
    assert postgres.sql("SELECT id FROM wellkept.records") == [(record.id,)]
    postgres.sql("DROP SCHEMA wellkept CASCADE; DROP TABLE public.records")


def test_a_role_needs_only_its_own_schema(postgres, postgres_url, connect):
    postgres.sql("CREATE ROLE modest LOGIN")
    url = postgres_url.replace("postgres@", "modest@")
    assert "Grant the role" in failure(url, StorageError)
    postgres.sql(f"CREATE SCHEMA {url.rpartition('=')[2]} AUTHORIZATION modest")
    assert add(connect(url)).serial == 1


def test_an_encoding_that_would_lose_text_is_refused(postgres):
    postgres.sql("CREATE DATABASE latin ENCODING LATIN1 LOCALE_PROVIDER libc TEMPLATE template0")
    assert "UTF8" in failure(postgres.url.rpartition("/")[0] + "/latin", IncompatibleDatabase)


def test_writers_of_other_audiences_do_not_wait(postgres_url, backend, connect):
    impatient = connect(postgres_url, lock_timeout=0.05)
    with backend.write(ALICE, GLOBAL):
        assert add(impatient, BOB).serial == 1
    with backend.write(GLOBAL, ALICE):
        assert add(impatient, Audience("rival", "user", "eve")).serial == 1


def test_workers_pass_over_jobs_that_others_hold(postgres_url, backend, connect):
    with backend.write(ALICE) as tables:
        for key, due in (("a", 1), ("b", 2), ("c", 50)):
            tables.jobs.enqueue(ALICE, "learn", key, {}, due)
    with backend.write() as mine, connect(postgres_url, lock_timeout=0.05).write() as theirs:
        assert [worker.jobs.claim(["learn"], 5, 35).key for worker in (mine, theirs)] == ["a", "b"]
        mine.jobs.enqueue(ALICE, "learn", "c", {}, 50)
        theirs.jobs.hurry(["learn"], 5, retries=True)


def test_threads_share_a_small_pool(postgres, postgres_url, connect):
    backend = connect(f"{postgres_url}&application_name=small", pool_size=2)
    together(8, lambda _: [add(backend) for _ in range(5)])
    assert len(find(backend)) == 40
    assert len(postgres.sql("SELECT 1 FROM pg_stat_activity WHERE application_name = 'small'")) <= 2


def test_an_exhausted_pool_says_so(postgres_url, connect):
    backend = connect(postgres_url, pool_size=1, lock_timeout=0.05)
    with backend.write(ALICE), pytest.raises(StorageError, match="pool_size"):
        together(1, lambda _: find(backend))
    assert find(backend) == []


def test_connections_that_died_while_idle_are_replaced_unnoticed(postgres, backend):
    together(4, lambda _: add(backend))
    hang_up(postgres)
    assert len(find(backend)) == 4
    hang_up(postgres)
    assert add(backend).serial == 5


def test_a_connection_lost_before_the_commit_is_reported(postgres, backend):
    with pytest.raises(StorageError, match="may or may not"), backend.write(ALICE) as tables:
        put(tables)
        hang_up(postgres)
    assert add(backend).serial == 1


def test_a_transaction_cannot_go_on_after_a_failure(backend):
    with pytest.raises(StorageError, match="has ended"), backend.write(ALICE) as tables:
        record = put(tables)
        with pytest.raises(StorageError):
            tables.records.insert([record])
    assert find(backend) == []


def test_a_server_that_is_down_fails_clearly_until_it_is_back(postgres_programs, connect):
    with PostgresServer(postgres_programs[0], durable=True, synchronous_commit="off") as server:
        backend = connect(server.url)
        record = add(backend)
        server.stop(crash=True)
        with pytest.raises(StorageError, match="server is running"):
            find(backend)
        server.start()
        assert find(backend) == [record]


def test_its_size_follows_its_content(backend):
    empty = backend.size_bytes()
    add(backend, text=random.Random(0).randbytes(2**20).hex())
    assert 0 < empty < backend.size_bytes() - 2**20


def test_more_statements_than_stay_prepared(backend):
    record = add(backend)
    for count in range(300):
        for _ in range(2):
            assert find(backend, ids=[record.id, *["other"] * count]) == [record]
    with backend.read() as tables:
        assert (
            0 < tables.connection.rows("SELECT count(*) FROM pg_prepared_statements")[0][0] <= 256
        )


def test_a_pooled_session_keeps_nothing_of_ours(postgres, pgbouncer, connect):
    with postgres.database(through=pgbouncer) as url:
        together(4, lambda _: [add(connect(url)) for _ in range(3)])
        left = "SELECT current_setting('enable_seqscan'), count(*) FROM pg_prepared_statements"
        assert [pgbouncer.sql(left) for _ in range(4)] == [[("on", 0)]] * 4


def test_a_transaction_begins_in_the_round_trip_of_its_first_query(backend, monkeypatch):
    trips, send = [], transaction._send
    monkeypatch.setattr(transaction, "_send", lambda *call: trips.append(1) or send(*call))
    find(backend, ALICE, BOB)
    assert len(trips) == 1


def test_a_failed_statement_leaves_its_row_in_no_error_or_log(backend, caplog):
    record = add(backend)
    with pytest.raises(StorageError, match="23505") as raised, backend.write(ALICE) as tables:
        tables.records.insert([record] * 500)
    assert (raised.value.__context__, caplog.records) == (None, [])
    assert find(backend) == [record]


def test_a_short_lock_timeout_leaves_time_to_connect(postgres_url, connect):
    backend = connect(postgres_url, lock_timeout=0)
    with backend.write(ALICE):
        assert together(1, lambda _: find(backend, BOB)) == [[]]


def test_closing_ends_the_pools_threads(postgres_url, connect):
    before = set(threading.enumerate())
    connect(postgres_url).close()
    assert set(threading.enumerate()) <= before


def test_a_program_and_its_child_end_quietly_without_closing(postgres_url):
    program = (
        "import os, sys, wellkept\n"
        "alice = wellkept.Memory(sys.argv[1], embedder=None).user('alice')\n"
        "if hasattr(os, 'fork') and os.fork():\n"
        "    os.wait()\n"
        "print(alice.search('bees'))"
    )
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", program, postgres_url]
    ended = subprocess.run(command, capture_output=True, text=True, check=True)
    assert (set(ended.stdout.split()), ended.stderr) == ({"[]"}, "")


@pytest.mark.parametrize("analyzed", [False, True])
@pytest.mark.parametrize("server", ["postgres", "plain_postgres"])
def test_one_record_is_reached_without_scanning_its_audience(request, connect, server, analyzed):
    server = request.getfixturevalue(server)

    def use(tables, record):
        for filters in (
            {"kind": "fact", "key": record.key, "limit": 1},
            {"kind": "fact", "ids": [record.id]},
            {"kind": "fact", "label": record.labels},
            {"kind": "fact", "key": [record.key, record.key, "other"]},
            {"ids": [record.id, record.id, "other"]},
            {"kind": "fact", "label": [*record.labels, "other"], "parent": "p"},
            {"kind": "fact", "parent": "p", "order": "position", "descending": True, "limit": 1},
            {"kind": "fact", "parent": "p", "state": record.state},
            {"kind": "fact", "descending": True, "limit": 1},
        ):
            assert len(find(backend, **filters)) == 1
        assert tables.records.audiences_with("acme", [*record.labels, "other"]) == {ALICE}
        tables.records.update(record, replace(record, labels=()))
        tables.entries.remove(record, record.serial)
        assert tables.entries.removed(ALICE, record.serial - 1) == [record.serial]
        assert not list(tables.entries.changed(ALICE, record.serial - 1))
        tables.drop_audience(BOB)

    def make(tables, name):
        return put(tables, key=name, parent="p", state=name, labels=(name,), searchable=True)

    def rows_read(tables):
        return tables.connection.rows(
            "SELECT sum(pg_stat_get_xact_tuples_returned(oid))::bigint FROM pg_class "
            "WHERE relnamespace = current_schema()::regnamespace"
        )[0][0]

    with server.database() as url:
        backend = connect(url)
        if analyzed:
            server.sql("ANALYZE")
        with backend.write(ALICE) as tables:
            for number in range(3):  # plans are made while the tables are all but empty
                use(tables, make(tables, f"early{number}"))
            for number in range(200):
                record = make(tables, str(number))
            before = rows_read(tables)
            use(tables, record)
            assert 0 < rows_read(tables) - before < 50
