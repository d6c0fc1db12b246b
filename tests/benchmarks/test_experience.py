"""The benchmarks of the stores of experience run, and count what they say they count."""

import json
from statistics import mean

import pytest

from benchmarks import goal_scaling, procedure_recall, tool_learning
from wellkept import Memory
from wellkept._stores.procedures.trigger import ArgumentValues


def test_tool_memory_recovers_from_the_change_better_than_the_baselines():
    late = {
        name: mean(tool_learning.simulate(policy, 600, seed=0)[-150:])
        for name, policy in tool_learning.POLICIES.items()
    }
    assert late["wellkept"] > late["last success"] > late["no memory"]


@pytest.mark.parametrize("shape", goal_scaling.SHAPES)
def test_every_shape_of_goal_can_be_worked_through(shape):
    with Memory(":memory:", embedder=None) as memory:
        goal = goal_scaling.create(memory.user("u"), shape, 10)
        for _ in range(goal.info().steps_total):
            goal_scaling.time_step(goal)
        assert goal.status == "completed"


def recorded_run(task, trial, request, tools):
    messages = [{"role": "user", "content": f"{request} for Quentin"}]
    for tool in tools:
        function = {"name": tool, "arguments": json.dumps({"name": "Quentin"})}
        messages.append({"role": "assistant", "tool_calls": [{"function": function}]})
        messages.append({"role": "tool", "content": "done"})
    return {"task_id": task, "trial": trial, "reward": 1.0, "traj": messages}


def test_the_replay_counts_right_workflows_and_would_see_a_leak(tmp_path, monkeypatch):
    tasks = [("Cancel the trip", ["find", "cancel"]), ("Add luggage", ["find", "bags"])]
    recorded = [recorded_run(n, trial, *task) for n, task in enumerate(tasks) for trial in (0, 1)]
    (tmp_path / "runs.json").write_text(json.dumps(recorded))
    runs = procedure_recall.read_runs(tmp_path / "runs.json")
    counts = procedure_recall.measure(runs, None)
    assert (counts["solved", "first"], counts["solved", "commonest"], counts["leaked"]) == (4, 2, 0)
    monkeypatch.setattr(ArgumentValues, "blanked", lambda self, request: request)
    assert procedure_recall.measure(runs, None)["leaked"] >= 4
