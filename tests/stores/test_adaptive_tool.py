import asyncio
import inspect
from enum import StrEnum

import pytest

from wellkept import Grants, adaptive_tool
from wellkept.errors import InvalidInput, NotFound, WellkeptWarning


def search(query, limit=1000, *, force=False, api_key=None):
    """Search."""
    if limit > 100:
        raise TimeoutError
    return limit, force, api_key


async def search_later(query, limit=1000):
    return search(query, limit)[0]


def test_it_fills_omitted_arguments_and_records_real_outcomes(alice):
    tool = adaptive_tool(alice)(search)
    with pytest.raises(TimeoutError):
        tool("invoices")
    assert tool("invoices", 10, force=True, api_key="k") == (10, True, "k")
    assert tool("orders") == (10, False, None)
    assert tool("orders", limit=20)[0] == 20
    history = alice.tool_memory.history("search")
    assert [(use.parameters["limit"], use.outcome) for use in history] == [
        (20, "success"),
        (10, "success"),
        (10, "success"),
        (1000, "failure"),
    ]
    assert (tool.__doc__, inspect.signature(tool)) == ("Search.", inspect.signature(search))


def test_it_wraps_coroutines_and_follows_the_active_scope(alice, bob):
    tool = adaptive_tool()(search_later)

    async def run(scope, *arguments):
        with scope.activate():
            return await tool("invoices", *arguments)

    assert inspect.iscoroutinefunction(tool)
    assert [asyncio.run(run(alice, 10)), asyncio.run(run(alice))] == [10, 10]
    with pytest.raises(TimeoutError):
        asyncio.run(run(bob))
    assert [scope.tool_memory.stats("search_later").mean for scope in (alice, bob)] == [1, 0]
    with pytest.raises(NotFound, match="activate"):
        asyncio.run(tool("invoices"))


def test_a_cancelled_call_is_not_an_outcome(alice):
    @adaptive_tool(alice)
    async def cancelled(limit=1):
        raise asyncio.CancelledError

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancelled())
    assert alice.tool_memory.list() == []


def test_it_finds_a_better_setting_than_it_was_shown(open_memory):
    alice = open_memory(durable=False).user("alice")
    outcomes = {1: "failure", 2: "partial", 3: "success"}

    @adaptive_tool(alice, candidates={"depth": [1, 2, 3]}, judge=outcomes.get, seed=0)
    def crawl(query, depth=2):
        return depth

    crawl("the docs", depth=2)
    tried = [crawl("the docs") for _ in range(50)]
    assert tried[-20:].count(3) >= 17
    assert alice.tool_memory.best("crawl", query="the docs").parameters == {"depth": 3}


def test_advice_agrees_with_the_arguments_that_were_given(alice):
    tool = adaptive_tool(alice, name="export")(lambda format="csv", batch=1: batch)
    for _ in range(3):
        tool("csv", 5000)
    tool("pdf", 10)
    assert [tool("pdf"), tool("csv"), tool("xml")] == [10, 5000, 1]


def test_only_what_json_gives_back_unchanged_is_learned(alice):
    colour = StrEnum("Colour", ["red"]).red

    @adaptive_tool(alice)
    def draw(size=(1, 1), colour=None, layers=None, file=None):
        layers.append("changed")
        return size, colour, layers

    draw((2, 2), colour, ["base"], object())
    assert draw() == ((1, 1), None, ["base", "changed"])


def test_methods_and_positional_parameters_work(alice):
    class Index:
        @adaptive_tool(alice, query="text", judge=bool)
        def find(self, text, limit=0, /, *more, **options):
            return limit and (limit, more, options)

    assert Index().find("a") == 0
    assert Index().find("a", 5, "x", y=1) == (5, ("x",), {"y": 1})
    assert Index().find("a") == (5, (), {})


def test_a_wrong_call_is_not_held_against_the_tool(alice):
    with pytest.raises(TypeError, match="query"):
        adaptive_tool(alice)(search)(limit=5)
    assert alice.tool_memory.list() == []


def test_the_result_survives_an_outcome_that_cannot_be_recorded(memory):
    reader = memory.user("alice", grants=Grants(write=()))
    with pytest.warns(WellkeptWarning, match="not recorded"):
        assert adaptive_tool(reader)(search)("a", 5)[0] == 5


def test_with_the_store_off_the_function_just_runs(open_memory):
    alice = open_memory(disabled_stores={"tool_memory"}).user("alice")
    assert adaptive_tool(alice)(search)("a", 5)[0] == 5


@pytest.mark.parametrize(
    "options",
    [
        {"scope": search},
        {"learnable": ["size"]},
        {"candidates": {"limit": []}},
        {"candidates": {"limit": [object()]}},
        {"candidates": {"api_key": ["a"]}},
        {"candidates": {"limit": range(2000)}},
        {"query": "text"},
        {"task_type": "guess"},
        {"judge": "yes"},
    ],
)
def test_mistakes_are_found_when_decorating(options):
    with pytest.raises(InvalidInput):
        adaptive_tool(**options)(search)


def test_generators_are_refused():
    with pytest.raises(InvalidInput, match="generator"):
        adaptive_tool()(lambda: (yield))
