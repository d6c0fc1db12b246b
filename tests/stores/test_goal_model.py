"""Random operations on a goal, compared with a slow and obvious model of the rules."""

from contextlib import nullcontext
from copy import deepcopy

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from wellkept.errors import Conflict, InvalidInput

LEASE = 300
numbers = st.integers(0, 30)


class Model:
    def __init__(self):
        self.parent, self.needs, self.state = {}, {}, {}
        self.tokens, self.checkpoints, self.leases = {}, {}, {}
        self.wanted = "pending"

    def children(self, step):
        return [child for child, parent in self.parent.items() if parent == step]

    def leaves(self, step=None):
        found = [leaf for child in self.children(step) for leaf in self.leaves(child)]
        return found or ([] if step is None else [step])

    def waits_for(self, step):
        own = [leaf for other in self.needs[step] for leaf in self.leaves(other)]
        return own + (self.waits_for(self.parent[step]) if self.parent[step] else [])

    def has_cycle(self):
        left = set(self.leaves())
        while free := {leaf for leaf in left if not left & set(self.waits_for(leaf))}:
            left -= free
        return bool(left)

    def is_ready(self, leaf):
        needed = (self.state[other] for other in self.waits_for(leaf))
        return self.state[leaf] == "pending" and all(state == "completed" for state in needed)

    def is_open(self, step):
        is_leaf = not self.children(step)
        return is_leaf and (self.state[step] == "in-progress" or self.is_ready(step))

    def step_status(self, step):
        if not self.children(step):
            needed = {self.step_status(other) for other in self.waits_for(step)}
            return "blocked" if needed & {"failed", "blocked"} else self.state[step]
        found = {self.step_status(leaf) for leaf in self.leaves(step)}
        if found == {"completed"}:
            return "completed"
        if not found & {"pending", "in-progress"}:
            return "failed" if "failed" in found else "blocked"
        return "pending" if found <= {"pending", "blocked"} else "in-progress"

    @property
    def status(self):
        if any(map(self.is_open, self.leaves())):
            return self.wanted
        done = all(self.state[leaf] == "completed" for leaf in self.leaves())
        return "completed" if done else "failed"

    def release(self, step, state):
        self.state[step] = state
        self.tokens.pop(step, None)
        self.leases.pop(step, None)


def refused_unless(allowed, error=Conflict):
    return nullcontext() if allowed else pytest.raises(error)


class GoalMachine(RuleBasedStateMachine):
    def __init__(self, scope, clock):
        super().__init__()
        self.scope, self.clock, self.time = scope, clock, 0
        self.model, self.claims = Model(), []

    def pick(self, number):
        return list(self.model.parent)[number % len(self.model.parent)]

    @initialize(more=st.lists(st.tuples(st.none() | numbers, st.lists(numbers, max_size=2))))
    def create(self, more):
        self.goal = self.scope.goals.create("Random", [{"id": "s0"}])
        self.model.parent["s0"], self.model.needs["s0"] = None, []
        self.model.state["s0"] = "pending"
        for parent, needs in [(None, []), (None, [0]), *more[:6]]:
            self.add(parent, needs)

    @rule(parent=st.none() | numbers, needs=st.lists(numbers, max_size=2))
    def add(self, parent, needs):
        old, new = self.model, deepcopy(self.model)
        name, parent = f"s{len(old.parent)}", None if parent is None else self.pick(parent)
        new.parent[name], new.state[name] = parent, "pending"
        new.needs[name] = [self.pick(choice) for choice in needs]
        closed = parent and (
            old.step_status(parent) == "completed" or old.state[parent] == "failed"
        )
        error = InvalidInput if new.has_cycle() and old.status != "completed" else Conflict
        with refused_unless(not (closed or new.has_cycle() or old.status == "completed"), error):
            self.goal.add_steps([{"id": name, "parent": parent, "depends_on": new.needs[name]}])
            if parent:
                new.release(parent, "group")
            self.model = new

    @rule()
    def claim(self):
        model, claimed = self.model, self.goal.claim()
        interrupted = [leaf for leaf, end in model.leases.items() if end <= self.time]
        expected = interrupted or [leaf for leaf in model.leaves() if model.is_ready(leaf)][:1]
        if model.status == "paused" or not expected:
            assert claimed is None
            return
        assert claimed.id in expected
        assert claimed.checkpoint == model.checkpoints.get(claimed.id)
        model.state[claimed.id], model.wanted = "in-progress", "active"
        model.tokens[claimed.id], model.leases[claimed.id] = claimed.token, self.time + LEASE
        self.claims.append((claimed.id, claimed.token))

    @rule(number=numbers, action=st.sampled_from(["complete", "fail", "checkpoint"]))
    def write_under_a_claim(self, number, action):
        if self.claims:
            self.write(*self.claims[-1 - number % len(self.claims)], action, number)

    @rule(number=numbers, action=st.sampled_from(["complete", "fail", "checkpoint"]))
    def write_without_a_claim(self, number, action):
        self.write(self.pick(number), None, action, number)

    def write(self, step, token, action, number):
        model = self.model
        is_summary = action == "complete" and model.children(step)
        allowed = model.step_status(step) == "completed" if is_summary else model.is_open(step)
        with refused_unless(allowed and token in (None, model.tokens.get(step))):
            getattr(self.goal, action)(step, str(number), token=token)
            if action == "checkpoint":
                model.checkpoints[step] = str(number)
                if model.state[step] == "in-progress":
                    model.leases[step] = self.time + LEASE
            elif not is_summary:
                model.release(step, "completed" if action == "complete" else "failed")
                if model.wanted == "pending":
                    model.wanted = "active"

    @rule(number=st.none() | numbers)
    def retry(self, number):
        step = None if number is None else self.pick(number)
        failed = [leaf for leaf in self.model.leaves(step) if self.model.state[leaf] == "failed"]
        with refused_unless(failed):
            self.goal.retry(step)
            self.model.state |= dict.fromkeys(failed, "pending")

    @rule(action=st.sampled_from(["pause", "resume", "resume"]))
    def pause_or_resume(self, action):
        model = self.model
        with refused_unless(model.status not in ("completed", "failed")):
            getattr(self.goal, action)()
            for step in [*model.leases] if (action, model.status) == ("resume", "active") else ():
                model.release(step, "pending")
                model.leases[step] = 0
            model.wanted = "paused" if action == "pause" else "active"

    @rule()
    def wait(self):
        self.time += 200
        self.clock.advance(seconds=200)

    @invariant()
    def agrees(self):
        model = self.model
        done = [model.state[leaf] == "completed" for leaf in model.leaves()]
        assert (self.goal.status, self.goal.progress) == (model.status, sum(done) / len(done))
        actual = {step.id: step.status for step in self.goal.steps()}
        assert actual == {step: model.step_status(step) for step in model.parent}


def test_a_goal_behaves_like_the_model(open_memory, clock):
    scope = open_memory(durable=False).user("alice")
    run_state_machine_as_test(
        lambda: GoalMachine(scope, clock),
        settings=settings(max_examples=40, stateful_step_count=30),
    )
