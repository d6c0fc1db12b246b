import json

import pytest

from tests.fake_apis import Say
from wellkept import Grants
from wellkept._core.settings import STORES
from wellkept._runtime.access import access_of
from wellkept.agent import Agent, Tool, ToolHandler
from wellkept.errors import ModelError, NotFound, PermissionDenied
from wellkept.testing import ScriptedModel, tool_calls

REQUEST = "Please refund my order from last week"
STEPS = [
    {"id": "a", "description": "Find the order"},
    {"id": "b", "description": "Refund it", "depends_on": ["a"]},
]


def find_orders(customer: str, limit: int = 1000) -> str:
    if limit > 100:
        raise TimeoutError("too many rows")
    return f"{limit} orders"


def refund(order: str) -> None:
    if order == "lost":
        raise LookupError("no such order")


def find(**more):
    return tool_calls(("find_orders", {"customer": "Zelda", **more}))


def pay(order="A-4471"):
    return tool_calls(("refund", {"order": order}))


def agent_with(scope, model, **options):
    return Agent(scope, model, tools=[Tool(find_orders, learnable=["limit"]), refund], **options)


def agent(scope, *script, **options):
    return agent_with(scope, ScriptedModel(script), **options)


def test_a_parameter_that_worked_is_filled_in_next_time(alice, bob):
    first = agent(alice, find(), find(limit=10), "Found.").run(REQUEST)
    assert [run.is_error for run in first.tool_runs] == [True, False]
    second = agent(alice, find(), find(limit=20), "Found.").run(REQUEST)
    assert [run.content for run in second.tool_runs] == ["10 orders", "20 orders"]
    assert second.tool_runs[0].arguments == {"customer": "Zelda", "limit": 10}
    assert alice.tool_memory.stats("find_orders").uses == 4
    assert "Zelda" not in str(alice.tool_memory.entries("find_orders"))
    assert agent(bob, find(), "No.").run(REQUEST).tool_runs[0].is_error


def test_advice_that_no_longer_fits_is_ignored(alice):
    alice.tool_memory.record("find_orders", {"limit": "few"}, query=REQUEST, outcome="success")
    handler = ToolHandler(alice, [Tool(find_orders, learnable=["limit"])])
    assert handler.handle(find(), query=REQUEST).runs[0].arguments == {"customer": "Zelda"}
    handler.handle(find(limit=5))
    assert alice.tool_memory.stats("find_orders").uses == 2


def test_a_workflow_is_learned_recalled_and_weakened(alice):
    search = tool_calls(("memory_search", {"query": "order"}))
    first = agent(alice, search, find(limit=10), pay(), "Refunded.")
    first.run(REQUEST)
    (procedure,) = alice.procedures.list()
    assert [step.tool for step in procedure.steps] == ["find_orders", "refund"]
    assert first.session.working.digest() == "[result] Called find_orders, then refund. It worked."
    assert alice.patterns.list() == []

    model = ScriptedModel([find(limit=10), pay("lost"), "I could not."])
    second = agent_with(alice, model)
    second.run(REQUEST)
    assert procedure.id in json.dumps(model.requests[0].messages)
    assert alice.procedures.get(procedure.id).score.mean == 0.5
    assert second.session.working.latest().type == "critique"


def test_patterns_are_opt_in_and_need_the_grant(memory, alice):
    agent(alice, pay("lost"), "I could not.", learn_patterns=True).run(REQUEST)
    (pattern,) = alice.patterns.list()
    assert (pattern.type, pattern.insight) == ("failure", "refund raised LookupError")
    with pytest.raises(PermissionDenied):
        agent(memory.user("alice", grants=Grants(learn_patterns=False)), learn_patterns=True)


def test_deleting_the_session_takes_its_request_out_of_what_was_learned(alice):
    refunder = agent(alice, find(limit=10), pay(), "Refunded.", learn_patterns=True)
    refunder.run(REQUEST)
    assert "last week" in str(access_of(alice).find(None))
    refunder.session.delete()
    assert "last week" not in str(access_of(alice).find(None))


def test_it_runs_with_every_other_store_switched_off(open_memory):
    memory = open_memory(disabled_stores=set(STORES) - {"sessions"})
    assert agent(memory.user("alice"), find(limit=1), pay(), "Done.").run(REQUEST).text == "Done."


def test_a_goal_is_worked_through(alice, fake):
    goal = alice.goals.create("Settle the complaint", steps=STEPS)
    api = fake("It is order 4471.", Say(calls=[("refund", {"order": "4471"})]), "Refunded.")
    while Agent(alice, api.model(), tools=[refund]).work_on(goal):
        pass
    assert goal.status == "completed"
    assert [step.result for step in goal.steps()] == ["It is order 4471.", "Refunded."]
    assert "Find the order: It is order 4471." in json.dumps(api.requests[1])
    assert alice.search("complaint", kinds=["message"]) == []


def test_a_step_fails_with_its_turn(alice, bob):
    goal = alice.goals.create("Settle the complaint", steps=STEPS)
    with pytest.raises(NotFound):
        agent(bob).work_on(goal)
    agent(alice, pay("lost"), "I could not.").work_on(goal)
    assert (goal.status, goal.step("a").error) == ("failed", "The last call of refund failed.")


def test_an_interrupted_step_is_resumed_with_its_checkpoint(alice):
    goal = alice.goals.create("Settle the complaint", steps=STEPS)
    with pytest.raises(ModelError):
        agent(alice, find(limit=5)).work_on(goal)
    assert goal.step("a").status == "in-progress"
    goal.resume()
    model = ScriptedModel(["Found."])
    agent_with(alice, model).work_on(goal)
    assert '{"tools_run": ["find_orders"]}' in model.requests[0].messages[0]["content"]
    assert goal.progress == 0.5
