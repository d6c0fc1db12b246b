"""What may run, and what state a goal and its steps are in. All of it is pure.

Steps are numbered as they were added. `states` is a string with one letter for each step, and
everything else follows from it and from the plan. So no change touches a step's dependents,
however many it has, and nothing recurses, however deep the tree.
"""

from collections import defaultdict
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Literal

import numpy as np
from numpy.typing import NDArray

GoalStatus = Literal["pending", "active", "paused", "completed", "failed"]
StepStatus = Literal["pending", "in-progress", "completed", "failed", "blocked"]

# Only leaves are worked on. A step with children is a group, and stands for them.
WAITING, RUNNING, DONE, FAILED, GROUP = "w", "r", "d", "f", "g"
TOP = -1  # the parent of a step that has none

_Event = tuple[int, str]  # a step, and "start" or "end"
_LEAF_STATUS: dict[str, StepStatus] = {
    WAITING: "pending",
    RUNNING: "in-progress",
    DONE: "completed",
    FAILED: "failed",
}


class Plan:
    """A goal's shape. In `sequence`, each step is followed by all of its descendants."""

    def __init__(self, parents: list[int], needs: list[list[int]], orders: list[int]) -> None:
        self.parents, self.needs, self.orders = parents, needs, orders
        self.children: dict[int, list[int]] = {}
        for step in sorted(range(len(parents)), key=orders.__getitem__):
            self.children.setdefault(parents[step], []).append(step)
        self.sequence: list[int] = []
        self.depths = [0] * len(parents)
        waiting = self.children.get(TOP, [])[::-1]
        while waiting:
            self.sequence.append(step := waiting.pop())
            self.depths[step] = 0 if parents[step] == TOP else self.depths[parents[step]] + 1
            waiting += self.children.get(step, [])[::-1]
        sizes = [1] * len(parents)
        for step in reversed(self.sequence):
            if parents[step] != TOP:
                sizes[parents[step]] += sizes[step]

        self._sequence = np.array(self.sequence, np.intp)
        self._starts = np.argsort(self._sequence)
        self._ends = self._starts + np.array(sizes, np.intp)
        waiters = np.repeat(np.arange(len(needs)), [len(step_needs) for step_needs in needs])
        needed = np.array([other for step_needs in needs for other in step_needs], np.intp)
        self._waiters = self._starts[waiters], self._ends[waiters]
        self._needed = self._starts[needed], self._ends[needed]

    def subtree(self, step: int) -> list[int]:
        return self.sequence[self._starts[step] : self._ends[step]]

    def next_ready(self, states: str) -> int | None:
        ordered = self._ordered(states)
        ready = (ordered == ord(WAITING)) & ~self._held_back(ordered)
        return self.sequence[ready.argmax()] if ready.any() else None

    def is_held_back(self, states: str, step: int) -> bool:
        """Whether the step, or one of its ancestors, depends on something unfinished."""
        return bool(self._held_back(self._ordered(states))[self._starts[step]])

    def _ordered(self, states: str) -> NDArray[np.uint8]:
        return np.frombuffer(states.encode(), np.uint8).take(self._sequence)

    def _held_back(self, ordered: NDArray[np.uint8]) -> NDArray[np.bool_]:
        """A subtree is a range of the sequence, so running sums answer for all steps at once."""
        size = len(ordered) + 1
        open_before = np.zeros(size, np.intp)
        np.cumsum((ordered != ord(DONE)) & (ordered != ord(GROUP)), out=open_before[1:])
        unmet = open_before.take(self._needed[1]) > open_before.take(self._needed[0])
        begin, end = (np.bincount(edge[unmet], minlength=size) for edge in self._waiters)
        return np.cumsum(begin - end)[:-1] > 0


def _followers(
    parents: Sequence[int], needs: Sequence[Sequence[int]]
) -> dict[_Event, list[_Event]]:
    """For each step's start and end, the starts and ends that must wait for it."""
    followers: dict[_Event, list[_Event]] = defaultdict(list)
    for step, parent in enumerate(parents):
        followers[step, "start"].append((step, "end"))
        for other in needs[step]:
            followers[other, "end"].append((step, "start"))
        if parent != TOP:
            followers[parent, "start"].append((step, "start"))
            followers[step, "end"].append((parent, "end"))
    return followers


def find_cycle(parents: Sequence[int], needs: Sequence[Sequence[int]]) -> list[int]:
    """Steps that would wait for each other, such as a child that depends on its parent."""
    try:
        TopologicalSorter(_followers(parents, needs)).prepare()
    except CycleError as error:
        return list(dict.fromkeys(step for step, _ in error.args[1]))
    return []


def goal_status(plan: Plan, states: str, wanted: GoalStatus) -> GoalStatus:
    """`wanted` is pending, active or paused, and holds unless the goal is finished."""
    if not states or RUNNING in states:
        return wanted
    if FAILED in states:
        return "failed" if plan.next_ready(states) is None else wanted
    return wanted if WAITING in states else "completed"


def step_statuses(plan: Plan, states: str) -> list[StepStatus]:
    blocked = _blocked(plan, states)
    statuses: list[StepStatus] = ["pending"] * len(states)
    below: list[set[StepStatus]] = [set() for _ in states]  # the statuses of a step's leaves
    for step in reversed(plan.sequence):
        if states[step] != GROUP:
            below[step] = {"blocked" if step in blocked else _LEAF_STATUS[states[step]]}
        statuses[step] = _rolled_up(below[step])
        if plan.parents[step] != TOP:
            below[plan.parents[step]] |= below[step]
    return statuses


def _rolled_up(found: set[StepStatus]) -> StepStatus:
    if len(found) == 1:
        return next(iter(found))
    if "pending" in found or "in-progress" in found:
        return "pending" if found == {"pending", "blocked"} else "in-progress"
    return "failed" if "failed" in found else "blocked"


def _blocked(plan: Plan, states: str) -> set[int]:
    """The steps that cannot start until some failed step is retried."""
    waiting = [(step, "end") for step, state in enumerate(states) if state == FAILED]
    followers = _followers(plan.parents, plan.needs) if waiting else {}
    unreachable = set(waiting)
    while waiting:
        following = set(followers.get(waiting.pop(), ())) - unreachable
        waiting += following
        unreachable |= following
    return {step for step, edge in unreachable if edge == "start"}
