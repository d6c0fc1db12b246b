"""A write changes only the audiences whose locks it holds."""

from dataclasses import replace

import pytest

from tests.helpers import user
from wellkept import Grants, Memory, Settings
from wellkept._core import blocks
from wellkept._memory import runtime_of
from wellkept._runtime.access import access_of, transaction
from wellkept._stores.adapted.items import ItemPayload, Items, place_of
from wellkept.errors import StorageError
from wellkept.integrations import mem0


def a_statement(memory):
    alice = memory.user("alice")
    alice.session("first").add(user("I am allergic to peanuts."))
    [statement] = alice.statements.list()
    return statement


def dismissing(memory):
    found = a_statement(memory)
    return found.source, lambda memory: memory.user("alice").statements.dismiss(found.id)


def correcting(memory):
    found = a_statement(memory)
    return found.source, lambda memory: memory.user("alice").statements.correct(found.id, "Cured")


def sharing_a_pattern(memory):
    id = memory.user("alice").patterns.record("deploy", "Use the script").id
    grants = Grants(write={"user", "tenant"}, share_patterns=True)
    return id, lambda memory: memory.user("alice", grants=grants).patterns.share(id, "tenant")


def deleting_an_item(memory):
    def items(memory):
        return Items(access_of(memory.user("alice")))

    place = place_of(runtime_of(memory).check, ("notes",), "tea")
    items(memory).write([(place, ItemPayload(key="tea", value={}, ttl=None))])
    return items(memory).get(("notes",), "tea").id, lambda other: items(other).write(
        [(place, None)]
    )


def a_mem0_memory(memory):
    return mem0.Memory(memory).add("tea", user_id="alice", infer=False)["results"][0]["id"]


def deleting_in_mem0(memory):
    id = a_mem0_memory(memory)
    return id, lambda memory: mem0.Memory(memory).delete(id)


def deleting_all_in_mem0(memory):
    return a_mem0_memory(memory), lambda memory: mem0.Memory(memory).delete_all("alice")


def forgetting(memory):
    id = memory.user("alice").remember("Drinks tea").id
    return id, lambda memory: memory.user("alice").forget(id)


def revising(memory):
    id = memory.user("alice").learnings.save("Test before a release").id
    return id, lambda memory: memory.user("alice").learnings.update(id, "Test twice")


@pytest.mark.parametrize(
    "prepare",
    [
        dismissing,
        correcting,
        sharing_a_pattern,
        deleting_an_item,
        deleting_in_mem0,
        deleting_all_in_mem0,
        forgetting,
        revising,
    ],
)
def test_a_removal_waits_for_another_project_that_shows_the_record(postgres_url, prepare):
    with (
        Memory(postgres_url, embedder=None) as memory,
        Memory(postgres_url, embedder=None, settings=Settings(lock_timeout=0.1)) as impatient,
    ):
        id, remove = prepare(memory)
        shop = memory.user("alice", project="shop", private_to_project=True)
        block = blocks.render({"Facts": [blocks.item(id, "What was shown")]})
        shop.session("work").add(user(f"{block}\nHello"))

        def is_shown():
            return id in shop.session("work").messages()[0].raw["content"]

        with (
            runtime_of(memory).backend.write(access_of(shop).own),
            pytest.raises(StorageError, match="lock"),
        ):
            remove(impatient)
        assert is_shown()
        remove(memory)
        assert not is_shown()


@pytest.mark.parametrize(
    "write",
    [
        lambda writer, record: writer.update(record, importance=1),
        lambda writer, record: writer.delete(record),
        lambda writer, record: writer.on(record.audience).insert([replace(record, id="a" * 12)]),
        lambda writer, record: writer.on(record.audience).enqueue("extract", "key"),
    ],
    ids=["update", "delete", "insert", "enqueue"],
)
def test_a_writer_refuses_an_audience_that_it_has_not_locked(tmp_path, write):
    with Memory(tmp_path / "memory.db", embedder=None) as memory:
        alice, bob = access_of(memory.user("alice")), access_of(memory.user("bob"))
        record = bob.get("fact", memory.user("bob").remember("Drinks tea").id)
        with (
            pytest.raises(RuntimeError, match="has not locked"),
            transaction(alice.runtime, None, alice.own) as writer,
        ):
            write(writer, record)
        assert bob.find("fact") == [record]


def test_work_that_starts_over_is_done_once_and_its_next_run_has_the_locks(tmp_path):
    with Memory(tmp_path / "memory.db", embedder=None) as memory:
        alice, bob = access_of(memory.user("alice")), access_of(memory.user("bob"))
        attempts = []

        def work(writer):
            attempts.append(writer)
            writer.create("fact", data=fact.data)
            writer.require_locks(bob.own)

        fact = bob.get("fact", memory.user("bob").remember("Drinks tea").id)
        writing = alice.restartable("user")
        writing.run(work)
        assert (len(attempts), len(alice.find("fact"))) == (2, 1)
        writing.run(work)
        assert (len(attempts), len(alice.find("fact"))) == (3, 2)
