import asyncio
import inspect
import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path
from typing import get_args

import pytest

import wellkept
from tests.helpers import subclasses, texts, user
from wellkept import AsyncMemory, Memory, Scope, current_async_scope, current_scope
from wellkept._async.twin import Twin
from wellkept._kinds.registry import KINDS
from wellkept._stores.base import Store
from wellkept._stores.corrections.store import ModelCorrections
from wellkept._tools.toolset import ToolSet
from wellkept.agent import Agent, Conversation, ToolHandler
from wellkept.errors import InvalidInput, StorageError

LOOP = (Agent, Conversation, ToolHandler)


def public(cls):
    return {name for name in dir(cls) if not name.startswith("_")} - {"sync"}


def sync_of(twin):
    (named,) = get_args(twin.__orig_bases__[0])
    return named if isinstance(named, type) else ToolSet


TWINS = [twin for twin in subclasses(Twin) if not twin.__name__.startswith("_")]


@pytest.mark.parametrize("twin", TWINS, ids=lambda twin: twin.__name__)
def test_twins_have_the_same_methods_and_arguments(twin):
    def arguments(function):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
        ]

    sync = sync_of(twin)
    assert public(twin) == public(sync)
    for name in public(sync) | ({"__init__"} if sync in (Memory, *LOOP) else set()):
        if inspect.isfunction(method := getattr(sync, name)):
            assert arguments(getattr(twin, name)) == arguments(method), name


def test_every_store_has_a_twin():
    """A store that has no property on `Scope` gets its twin when it is first used."""
    derived = {kind.store for kind in KINDS.values() if not hasattr(Scope, kind.name)}
    offered = set(subclasses(Store)) - derived - {ModelCorrections}  # only a tool uses that one
    assert {Memory, Scope, *LOOP, *offered} <= set(map(sync_of, TWINS))


def test_the_main_job(url):
    async def run():
        async with AsyncMemory(url, embedder=None) as memory:
            alice = memory.user("alice")
            chat = alice.session("s")
            await asyncio.gather(
                *(alice.remember(f"Shed {n}") for n in range(40)), chat.add(user("Shed?"))
            )
            assert len(await alice.facts.list()) == 40
            assert (await alice.context("shed", session=chat)).stats.by_kind == {"fact": 10}
            goal = await alice.goals.create("Paint", steps=[{"id": "a", "description": "Sand"}])
            await goal.complete((await goal.claim()).id)
            assert (goal.status, goal.progress) == ("completed", 1)
            assert sum("Shed 39" in line for line in [line async for line in alice.export()]) == 1
            with alice.activate():
                assert (current_async_scope(), current_scope().user) == (alice, "alice")
            with pytest.raises(InvalidInput):
                memory.user("")
        with pytest.raises(StorageError, match="closed"):
            await alice.facts.list()

    asyncio.run(run())


def test_opening_and_waiting_for_a_lock_leave_the_loop_free(tmp_path):
    path = tmp_path / "memory.db"
    Memory(path, embedder=None).close()

    async def run(other):
        other.execute("BEGIN IMMEDIATE")
        memory = AsyncMemory(path)  # it must write the embedder's name, so opening waits too
        write = asyncio.create_task(memory.user("alice").remember("Likes tea"))
        await asyncio.sleep(0.1)
        assert not write.done()
        other.rollback()  # never reached if the loop were blocked
        assert (await write).text == "Likes tea"
        await memory.close()

    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        asyncio.run(run(other))


def test_a_cancelled_write_is_all_or_nothing(url):
    begun, go_on = threading.Event(), threading.Event()

    def counter(text):
        if text == "number 5":
            begun.set()
            go_on.wait(30)
        return len(text)

    async def run():
        async with AsyncMemory(url, embedder=None, token_counter=counter) as memory:
            chat = memory.user("alice").session("s")
            write = asyncio.create_task(chat.add([user(f"number {n}") for n in range(10)]))
            await asyncio.to_thread(begun.wait, 30)
            write.cancel()
            with pytest.raises(asyncio.CancelledError):
                await write
            assert await chat.messages() == []
            go_on.set()

    asyncio.run(run())
    with Memory(url, embedder=None) as memory:
        assert len(memory.user("alice").session("s").messages()) == 10


def test_the_sync_api_works_inside_a_running_loop(semantic):
    async def run():
        semantic.remember("Likes tea")
        return semantic.search("hot drinks")

    assert texts(asyncio.run(run())) == ["Likes tea"]


TYPED = """
from wellkept import AsyncMemory

async def main(memory: AsyncMemory) -> None:
    alice = memory.user("alice")
    reveal_type(await alice.search("x", session=alice.session("s")))
    reveal_type((await alice.goals.get("g")).progress)
    await alice.facts.list(categry="x")
"""


def test_a_type_checker_sees_through_the_twins():
    # Without the installed packages, which take minutes to read and do not bear on this.
    options = ["--config-file", "", "--follow-imports=silent", "--no-site-packages"]
    environment = {**os.environ, "MYPYPATH": str(Path(wellkept.__file__).parent.parent)}
    report = subprocess.run(
        [sys.executable, "-m", "mypy", "-c", TYPED, *options, "--cache-dir", os.devnull],
        capture_output=True,
        text=True,
        check=False,
        env=environment,
    ).stdout
    assert "searching.Hit]" in report
    assert 'float"' in report
    assert 'Unexpected keyword argument "categry"' in report


def test_a_misspelt_argument_fails_before_anything_is_opened():
    with pytest.raises(TypeError, match="embeder"):
        AsyncMemory(":memory:", embeder=None)
