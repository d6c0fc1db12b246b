"""Creating and finding goals. They are private to their user."""

import builtins
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, get_args

from wellkept._core import checks
from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._stores.base import Store
from wellkept._stores.goals.drafts import read_steps
from wellkept._stores.goals.goal import Goal
from wellkept._stores.goals.payloads import GOAL, GoalPayload
from wellkept._stores.goals.results import GoalInfo, to_info
from wellkept._stores.goals.rules import GoalStatus
from wellkept._stores.goals.stored import StoredGoal, status_label, tag_label
from wellkept._stores.paging import page


class Goals(Store):
    _store = "goals"

    def create(
        self,
        title: str,
        steps: Sequence[Mapping[str, Any] | str] = (),
        *,
        request: str | None = None,
        priority: int = 0,
        tags: Collection[str] = (),
    ) -> Goal:
        """Store a plan. A step is a dict of id, description, depends_on and children, or a text."""
        access, title = self._access, self._check.text(title, "title")
        asked = "" if request is None else self._check.text(request, "request", blank=True)
        payload = GoalPayload(
            priority=checks.count(priority, "priority"),
            tags=tuple(self._check.ids(tags, "tags")),
            status="pending",
            states="",
            plan_version=None,
            changed=0,
        )
        drafts = read_steps(access, steps, 0)
        with access.write("user") as writer:
            record = writer.create(
                GOAL.name, text=title, hidden_text=asked, searchable=True, payload=payload
            )
            goal = StoredGoal(access, writer, record)
            goal.add(drafts)
            goal.save()
        return Goal(access, goal.record)

    def get(self, id: str) -> Goal:
        """The handle on a goal."""
        return Goal(self._access, self._access.get(GOAL.name, id))

    def active(self) -> Goal | None:
        """The goal to work on: an active one, else a pending one; by priority, then last change."""
        record = active_record(self._access)
        return Goal(self._access, record) if record else None

    def list(
        self,
        *,
        status: GoalStatus | None = None,
        query: str | None = None,
        tags: Collection[str] = (),
        since: datetime | None = None,
        until: datetime | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> builtins.list[GoalInfo]:
        """The goals that meet every condition, the latest change first. Dates are of creation."""
        access = self._access
        wanted = [tag_label(tag) for tag in self._check.ids(tags, "tags")]
        if status is not None:
            wanted.append(status_label(checks.choice(status, "status", get_args(GoalStatus))))
        start, end = access.time(since, "since"), access.time(until, "until")
        records = access.find(GOAL.name, "user", label=wanted[:1] or None)
        if query is not None:
            text, kinds = self._check.query(query), frozenset({GOAL.name})
            total = access.tally(GOAL.name).get(GOAL.name, 0)
            hits = access.search(text, "user", kinds=kinds, limit=total, relevant_only=True)
            matching = {hit.record.id for hit in hits}
            records = [goal for goal in records if goal.id in matching]
        found = [
            goal
            for goal in records
            if set(wanted) <= set(goal.labels)
            and (start is None or start <= goal.recorded_at)
            and (end is None or goal.recorded_at <= end)
        ]
        found.sort(key=_last_change, reverse=True)
        return [to_info(goal) for goal in page(found, limit, offset)]


def active_record(access: Access) -> Record | None:
    for status in ("active", "pending"):
        if found := access.find(GOAL.name, "user", label=status_label(status)):
            return max(found, key=lambda goal: (GOAL.read(goal).priority, _last_change(goal)))
    return None


def _last_change(goal: Record) -> tuple[int, int]:
    return GOAL.read(goal).changed, goal.serial
