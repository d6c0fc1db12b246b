"""A server that stops answering is given up on, and one that is only slow is not."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import psycopg
import pytest

from tests.helpers import eventually
from tests.storage.samples import ALICE, add, find, put
from wellkept._storage.postgres import silence
from wellkept.errors import StorageError


def run_clock(monkeypatch, monotonic):
    monkeypatch.setattr(silence, "time", SimpleNamespace(monotonic=monotonic))


@pytest.fixture
def suspend(postgres, monkeypatch):
    """Suspends the server for the rest of a `with` block, in which time passes quickly."""

    def suspend_(**options):
        stack = ExitStack()
        stack.enter_context(postgres.suspended(**options))
        patch = stack.enter_context(monkeypatch.context())
        run_clock(patch, lambda: 200 * time.monotonic())
        return stack

    return suspend_


def test_a_read_gives_up_and_works_again_afterwards(postgres_url, connect, suspend, caplog):
    backend = connect(postgres_url)
    record = add(backend)
    with suspend(), pytest.raises(StorageError, match="stopped answering") as raised:
        find(backend)
    assert ("may or may not" in str(raised.value), raised.value.__context__) == (False, None)
    assert not [entry for entry in caplog.records if entry.levelname == "ERROR"]
    assert find(backend) == [record]


def test_a_write_that_gives_up_before_its_commit_is_undone(postgres_url, connect, suspend):
    backend = connect(postgres_url)
    with pytest.raises(StorageError, match=r"overloaded\.$"), backend.write(ALICE) as tables:
        put(tables)
        with suspend():
            put(tables)
    assert add(backend).serial == 1


def test_a_commit_without_an_answer_says_that_it_may_be_saved(postgres_url, connect, suspend):
    backend = connect(postgres_url)
    with (
        ExitStack() as until_after_the_commit,
        pytest.raises(StorageError, match=r"stopped answering.*may or may not have been saved"),
        backend.write(ALICE) as tables,
    ):
        record = put(tables)
        until_after_the_commit.enter_context(suspend())
    assert eventually(lambda: find(backend)) == [record]


def test_a_suspended_server_behind_a_pooler(postgres, pgbouncer, connect, suspend):
    with postgres.database(through=pgbouncer) as url:
        backend = connect(url)
        with suspend(), pytest.raises(StorageError, match="stopped answering"):
            find(backend)


@pytest.fixture
def signs_of_life(monkeypatch):
    """The server is asked over and over, and most of the patience passes with each answer."""
    signs, shows_life = [], silence._shows_life

    def ask(*arguments):
        signs.append(shows_life(*arguments))
        return signs[-1]

    monkeypatch.setattr(silence, "_ASK_SECONDS", 0)
    monkeypatch.setattr(silence, "_ANSWER_SECONDS", 1000)
    monkeypatch.setattr(silence, "_shows_life", ask)
    run_clock(monkeypatch, lambda: time.monotonic() + 600 * len(signs))
    return signs


def test_a_suspended_session_of_a_server_that_answers(postgres, postgres_url, connect, request):
    backend = connect(postgres_url)
    with postgres.suspended(sessions_only=True), pytest.raises(StorageError, match="stopped"):
        signs = request.getfixturevalue("signs_of_life")
        find(backend)
    assert signs == [False, False]


@pytest.mark.parametrize("takes_connections", [True, False])
def test_a_long_statement_goes_on_while_the_server_is_alive(
    postgres, postgres_url, connect, request, takes_connections
):
    def wait_for_the_lock():
        with backend.read() as tables:
            return tables.connection.rows("SELECT 7 FROM pg_advisory_xact_lock(1)")

    role = f"role_{takes_connections}".lower()
    postgres.sql(f"CREATE ROLE {role} LOGIN SUPERUSER")
    backend = connect(postgres_url.replace("postgres@", f"{role}@"), pool_size=1, lock_timeout=300)
    if not takes_connections:
        postgres.sql(f"ALTER ROLE {role} NOLOGIN")
    with ThreadPoolExecutor() as pool:
        with psycopg.connect(postgres.url) as holder:
            holder.execute("SELECT pg_advisory_xact_lock(1)")
            signs = request.getfixturevalue("signs_of_life")
            statement = pool.submit(wait_for_the_lock)
            eventually(lambda: len(signs) >= 3 or statement.done())
        assert statement.result() == [(7,)]
