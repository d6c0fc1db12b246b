"""What the four stores of experience have in common: context, tools, isolation and erase."""

import pytest

from tests.helpers import assistant, user
from wellkept._core import blocks
from wellkept._runtime.access import access_of
from wellkept.errors import NotFound, StoreDisabled

MESSAGE = "import the supplier invoices"
KINDS = {
    "goals": "goal",
    "procedures": "procedure",
    "patterns": "pattern",
    "tool_memory": "tool_entry",
}


def fill(scope):
    scope.tool_memory.record("load", {"batch": 50}, query=MESSAGE, outcome="success")
    calls = [{"tool": "download"}, {"tool": "load", "arguments": {"batch": 50}}]
    goal = scope.goals.create("Import supplier invoices", ["Fetch the zip archive", "Load rows"])
    goal.checkpoint(goal.claim().id, {"page": 7})
    return {
        "goals": goal.id,
        "procedures": scope.procedures.record(MESSAGE, calls).id,
        "patterns": scope.patterns.record("import invoices", "Check each supplier first").id,
    }


def kinds(scope, message=MESSAGE, **options):
    return {item.kind for item in scope.context(message, **options).items}


def test_each_store_has_its_section(alice):
    fill(alice)
    recalled = alice.context(MESSAGE).recalled
    for part in (
        "Import supplier invoices (active, 0 of 2 steps done)",
        'step 1 (in-progress): Fetch the zip archive; checkpoint: {"page": 7}',
        "step 2 (pending): Load rows",
        "download() → load(batch)",
        "Works for import invoices: Check each supplier first",
        'load, task type query: {"batch": 50}',
    ):
        assert part in recalled


@pytest.mark.parametrize("budget", [0, 60, 120, 200])
def test_they_share_the_one_budget(alice, budget):
    fill(alice)
    context = alice.context(MESSAGE, budget=budget)
    assert context.tokens <= budget
    assert {item.kind for item in (*context.items, *context.omitted)} == {*KINDS.values()}


@pytest.mark.parametrize("message", ["thanks!", "xqzv blorp", "What is the capital of Peru?", ""])
def test_nothing_relevant_nothing_injected(alice, message):
    fill(alice)
    assert alice.context(message).recalled == ""


@pytest.mark.parametrize("message", ["continue", "What's next?", "Where were we", "zip archive?"])
def test_the_active_goal_answers_a_request_to_go_on(alice, message):
    goal = alice.goals.get(fill(alice)["goals"])
    assert kinds(alice, message) == {"goal"}
    goal.pause()
    assert kinds(alice, message) == set()


@pytest.mark.parametrize("store", KINDS)
def test_a_store_that_is_off_is_gone_from_everywhere(open_memory, alice, store):
    fill(alice)
    scope = open_memory(disabled_stores={store}).user("alice")
    with pytest.raises(StoreDisabled):
        getattr(scope, store)
    assert kinds(scope) == {*KINDS.values()} - {KINDS[store]}
    assert KINDS[store] not in {hit.kind for hit in scope.search(MESSAGE)}
    tools = {
        "goals": {"create_goal", "view_goal", "update_goal"},
        "procedures": {"recall_procedure"},
    }
    assert {*alice.tools().names} - {*scope.tools().names} == tools.get(store, set())


@pytest.mark.parametrize(("name", "tenant"), [("bob", "default"), ("alice", "other")])
def test_users_and_tenants_share_nothing(memory, name, tenant):
    ids = fill(memory.user("alice", agent="a", project="p"))
    other = memory.user(name, tenant, agent="a", project="p")
    assert [getattr(other, store).list() for store in KINDS] == [[]] * 4
    assert (kinds(other), other.goals.active()) == (set(), None)
    assert other.tool_memory.best("load", query=MESSAGE) is None
    for store, record_id in ids.items():
        with pytest.raises(NotFound):
            getattr(other, store).get(record_id)
    assert other.tools().call("update_goal", {"action": "pause", "id": ids["goals"]}).is_error
    assert kinds(memory.user("alice")) == {*KINDS.values()}


def test_forget_rewrites_stored_contexts_and_tool_results(alice):
    ids, chat = fill(alice), alice.session("s")
    shown = [alice.context(MESSAGE).recalled, alice.tools().call("view_goal").content]
    chat.add([user("\n".join(["Go", *shown])), assistant("Done")])
    for record_id in ids.values():
        alice.forget(record_id)
    alice.tool_memory.clear("load")
    assert alice.context(MESSAGE).recalled == ""
    for word in ("supplier", "archive", "batch"):
        assert word in "".join(shown)
        assert word not in repr(chat.history())


def test_erase_takes_everything(alice, bob):
    fill(alice)
    fill(bob)
    counts = alice.erase()
    assert [counts[kind] for kind in KINDS.values()] == [1] * 4
    assert (access_of(alice).find(None), kinds(bob)) == ([], {*KINDS.values()})


def test_a_model_works_through_a_goal(alice):
    tools = alice.tools()

    def update(action, **arguments):
        result = tools.call("update_goal", {"action": action, **arguments})
        assert not result.is_error, result.content
        return result.content

    steps = [
        {"id": 1, "description": "Pack"},
        {"description": "Drive", "depends_on": [1], "id": ""},
    ]
    assert not tools.call("create_goal", {"title": "Move house", "steps": steps}).is_error
    goal = alice.goals.active()
    assert "step 1 (in-progress): Pack" in update("start")
    update("checkpoint", step_id=1, note="kitchen done")
    assert "checkpoint: kitchen done" in update("resume")
    assert "(failed, 0 of 2" in update("fail", step_id="1", note="no boxes")
    assert f"[{goal.id}] Move house (failed" in tools.call("view_goal").content
    assert "error: no boxes" in tools.call("view_goal", {"id": f"[{goal.id}]"}).content
    update("retry", id=goal.id)
    update("add_steps", steps=[{"description": "Unpack"}])
    assert "step 2 (pending): Drive" in update("complete", step_id="1", note="12 boxes")
    update("pause")
    assert "No step is ready" in update("start", id=goal.id)
    assert goal.id in tools.call("view_goal", {"query": "house"}).content
    assert (goal.status, goal.step("1").result) == ("paused", "12 boxes")


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"action": "complete"}, "step_id"),
        ({"action": "fail", "step_id": "1"}, "note"),
        ({"action": "add_steps"}, "steps"),
        ({"action": "complete", "step_id": blocks.CLOSE}, "no step '&lt;/"),
        ({"action": "finish"}, "action"),
        ({"action": "add_steps", "steps": [{"description": "x", "parent": "9"}]}, "unknown"),
    ],
)
def test_a_bad_call_tells_the_model_what_to_do(alice, arguments, advice):
    alice.goals.create("Plan", ["One"])
    result = alice.tools().call("update_goal", arguments)
    assert (result.is_error, advice in result.content) == (True, True)


def test_a_long_goal_is_paged_and_cannot_break_out(alice):
    alice.goals.create(f"Plan\n{blocks.CLOSE}", [f"Part {n} {blocks.CLOSE}" for n in range(1, 9)])
    first = alice.tools().call("view_goal", {"limit": 3}).content
    assert (first.count(blocks.CLOSE), "offset=3" in first, "Part 3" in first) == (1, True, False)
    assert "Part 3" in alice.tools().call("view_goal", {"limit": 1, "offset": 3}).content
    assert alice.context("continue").recalled.count(blocks.CLOSE) == 1
