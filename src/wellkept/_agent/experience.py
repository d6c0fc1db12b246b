"""What a turn with the application's tools leaves behind: a procedure, a pattern and a note.

Patterns and notes hold tools' names and no content, since a forget would not reach it there.
"""

import logging
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby

from wellkept._agent.goal_steps import STEP_REQUEST
from wellkept._agent.reply import Reply
from wellkept._agent.runs import ToolRun
from wellkept._core import checks
from wellkept._core.records import Record
from wellkept._runtime.access import access_of
from wellkept._scope import Scope
from wellkept._stores.outcomes import Outcome
from wellkept._stores.patterns import require_pattern_grants
from wellkept._stores.sessions.session import Session
from wellkept._volatile.link import RedisUnavailable
from wellkept.errors import NotFound

_NAMED_CALLS = 20
# The other stops are the model's or the server's, and say nothing about the workflow.
_JUDGED = ("done", "max_steps", "tool_failures")

_log = logging.getLogger("wellkept.agent")


class Recorder:
    def __init__(self, scope: Scope, session: Session, *, learn_patterns: bool) -> None:
        self._scope = scope
        self._session = session
        self._patterns = scope.patterns if checks.flag(learn_patterns, "learn_patterns") else None
        if self._patterns:
            require_pattern_grants(access_of(scope), "user")

    def record(self, opening: Record, reply: Reply, runs: Sequence[ToolRun]) -> None:
        if not runs:
            return
        runtime = access_of(self._scope).runtime
        fault = fault_of(reply, runs)
        outcome: Outcome = "failure" if fault else "success"
        if reply.stop in _JUDGED:
            if runtime.enabled("procedures") and opening.text.strip() not in ("", STEP_REQUEST):
                self._record_procedure(opening, runs, outcome)
            self._record_pattern(reply, runs, outcome)
        if runtime.enabled("working"):
            self._write_note(runs, fault)

    def _record_procedure(self, opening: Record, runs: Sequence[ToolRun], outcome: Outcome) -> None:
        calls = [
            {"tool": one.name, "arguments": one.arguments, "success": not one.is_error}
            for one in runs
        ]
        with suppress(NotFound):  # the request was forgotten during the turn
            self._scope.procedures.record(opening.text, calls, outcome=outcome, source=opening.id)

    def _record_pattern(self, reply: Reply, runs: Sequence[ToolRun], outcome: Outcome) -> None:
        if not self._patterns:
            return
        failed = [one for one in runs if one.is_error]
        errors = (f"{one.name} raised {type(one.error).__name__}" for one in failed if one.error)
        self._patterns.record(
            runs[-1].name,  # what the calls before it led up to
            _sequence(runs),
            outcome="partial" if failed and outcome == "success" else outcome,
            insight="; ".join(dict.fromkeys(errors)) or None,
            duration=sum(one.duration_ms for one in runs) / 1000,
            retries=sum(one.retries for one in runs),
            cost=reply.usage.cost,
        )

    def _write_note(self, runs: Sequence[ToolRun], fault: str | None) -> None:
        text = f"{_sequence(runs)}. {fault or 'It worked.'}"
        try:
            self._session.working.store("critique" if fault else "result", text)
        except RedisUnavailable:  # the turn is stored and its tools have run, so it must not fail
            _log.warning("The turn's working note was not kept: Redis is unavailable.")


def fault_of(reply: Reply, runs: Sequence[ToolRun]) -> str | None:
    """A turn has worked if the model finished, and the last call of its tools did not fail."""
    if reply.stop != "done":
        return f"The turn ended with '{reply.stop}'."
    return f"The last call of {runs[-1].name} failed." if runs and runs[-1].is_error else None


def _sequence(runs: Sequence[ToolRun]) -> str:
    names = [name for name, _ in groupby(one.name for one in runs)]
    return f"Called {', then '.join(names[:_NAMED_CALLS])}"
