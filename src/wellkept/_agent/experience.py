"""What a turn with the application's tools records: a procedure, a pattern and a note.

Patterns and notes hold tools' names and no content, since a forget would not reach it there.
"""

import logging
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby

from wellkept._agent.runs import Reply, ToolRun
from wellkept._core import checks
from wellkept._core.records import Record
from wellkept._runtime.access import access_of
from wellkept._scope import Scope
from wellkept._stores.outcomes import Outcome
from wellkept._stores.patterns import require_pattern_grants
from wellkept._stores.sessions.session import Session
from wellkept._volatile.link import RedisUnavailable
from wellkept.errors import NotFound

STEP_REQUEST = "Carry out the step below, then reply with its result."  # the same for every goal

_NAMED_CALLS = 20
# The other stops are the model's or the server's, and say nothing about the workflow.
_JUDGED = ("done", "max_steps", "tool_failures")

_log = logging.getLogger("wellkept.agent")


class ExperienceRecorder:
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
        failure = failure_reason(reply, runs)
        outcome: Outcome = "failure" if failure else "success"
        if reply.stop in _JUDGED:
            if runtime.enabled("procedures") and opening.text.strip() not in ("", STEP_REQUEST):
                self._record_procedure(opening, runs, outcome)
            self._record_pattern(reply, runs, outcome)
        if runtime.enabled("working"):
            self._write_note(runs, failure)

    def _record_procedure(self, opening: Record, runs: Sequence[ToolRun], outcome: Outcome) -> None:
        calls = [
            {"tool": run.name, "arguments": run.arguments, "success": not run.is_error}
            for run in runs
        ]
        with suppress(NotFound):  # the request was forgotten during the turn
            self._scope.procedures.record(opening.text, calls, outcome=outcome, source=opening.id)

    def _record_pattern(self, reply: Reply, runs: Sequence[ToolRun], outcome: Outcome) -> None:
        if not self._patterns:
            return
        failed = [run for run in runs if run.is_error]
        errors = (f"{run.name} raised {type(run.error).__name__}" for run in failed if run.error)
        self._patterns.record(
            runs[-1].name,  # what the calls before it led up to
            _sequence(runs),
            outcome="partial" if failed and outcome == "success" else outcome,
            insight="; ".join(dict.fromkeys(errors)) or None,
            duration=sum(run.duration_ms for run in runs) / 1000,
            retries=sum(run.retries for run in runs),
            cost=reply.usage.cost,
        )

    def _write_note(self, runs: Sequence[ToolRun], failure: str | None) -> None:
        text = f"{_sequence(runs)}. {failure or 'It worked.'}"
        try:
            self._session.working.store("critique" if failure else "result", text)
        except RedisUnavailable:  # the turn is stored and its tools have run, so it must not fail
            _log.warning("The turn's working note was not kept: Redis is unavailable.")


def failure_reason(reply: Reply, runs: Sequence[ToolRun]) -> str | None:
    """A turn has worked if the model finished, and the last call of its tools did not fail."""
    if reply.stop != "done":
        return f"The turn ended with '{reply.stop}'."
    return f"The last call of {runs[-1].name} failed." if runs and runs[-1].is_error else None


def _sequence(runs: Sequence[ToolRun]) -> str:
    names = [name for name, _ in groupby(run.name for run in runs)]
    return f"Called {', then '.join(names[:_NAMED_CALLS])}"
