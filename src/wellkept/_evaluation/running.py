"""Running a file's probes, on its own messages or on a database that exists, and scoring them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import fmean
from typing import Any

import msgspec

from wellkept._context.result import Context
from wellkept._core.clock import system_clock
from wellkept._core.settings import Settings
from wellkept._embedders import Embedder
from wellkept._evaluation.files import ProbeFile, StoredMessage, naming_the_line
from wellkept._evaluation.probe import Probe
from wellkept._memory import Memory
from wellkept._messages.parts import own_words
from wellkept._runtime.access import access_of
from wellkept._scope import Scope
from wellkept.errors import InvalidInput

_BETWEEN_UNDATED_LINES = timedelta(seconds=1)


@dataclass(frozen=True, slots=True, kw_only=True)
class ProbeResult:
    file: str
    line: int
    kind: str
    message: str
    faults: list[str]  # none if it passed
    context: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Score:
    score: float  # the share of the probes that passed
    passed: int
    probes: int


class ProbeClock:
    """The time of the line that is being run, or the real time if it has none."""

    def __init__(self) -> None:
        self.at: datetime | None = None

    def __call__(self) -> datetime:
        return self.at or system_clock()


def replay(file: ProbeFile, budget: int, embedder: str | Embedder | None) -> Iterator[ProbeResult]:
    """Store the file's messages in a temporary database, and run each probe in its turn."""
    clock = ProbeClock()
    start = next((entry.at for _, entry in file.lines if entry.at), clock())
    clock.at = start - len(file.lines) * _BETWEEN_UNDATED_LINES
    settings = Settings(background_jobs=False)
    with Memory(":memory:", embedder=embedder, settings=settings, clock=clock) as memory:
        scope = memory.user("me")
        for number, entry in file.lines:
            clock.at = max(clock.at, entry.at or clock.at + _BETWEEN_UNDATED_LINES)
            with naming_the_line(file.path, number):
                if isinstance(entry, StoredMessage):
                    message = msgspec.to_builtins(entry)
                    message.pop("session", None)
                    scope.session(entry.session).add(message)
                    continue
                memory.flush()
                context = scope.context(
                    entry.message, budget=budget, session=entry.session, recent=entry.recent
                )
                yield _result(file, number, entry, context, _history(scope, entry.session))


def run_on(scope: Scope, clock: ProbeClock, file: ProbeFile, budget: int) -> Iterator[ProbeResult]:
    """Run probes on what `scope` holds, without a write. `clock` is that of its `Memory`."""
    for number, probe in file.lines:
        assert isinstance(probe, Probe)
        clock.at = probe.at
        with naming_the_line(file.path, number):
            history = _history(scope, probe.session)
            if probe.session is not None and not history:
                raise InvalidInput(f"The user {scope.user!r} has no session {probe.session!r}.")
            # Naming the session would freeze its core, which is a write.
            recent = history if probe.recent is None else probe.recent
            context = scope.context(probe.message, budget=budget, recent=recent)
            yield _result(file, number, probe, context, history)


def score(results: Sequence[ProbeResult]) -> Score:
    passes = [not result.faults for result in results]
    return Score(score=fmean(passes), passed=sum(passes), probes=len(passes))


def scores_by_kind(results: Sequence[ProbeResult]) -> dict[str, Score]:
    by_kind = defaultdict(list)
    for result in results:
        by_kind[result.kind].append(result)
    return {kind: score(by_kind[kind]) for kind in sorted(by_kind)}


def _history(scope: Scope, session: str | None) -> list[dict[str, Any]]:
    """What a model is given of the session, beside the context."""
    budget = access_of(scope).runtime.budget.allocate().history
    return [] if session is None else scope.session(session).history(budget=budget)


def _result(
    file: ProbeFile, line: int, probe: Probe, context: Context, history: list[dict[str, Any]]
) -> ProbeResult:
    return ProbeResult(
        file=str(file.path),
        line=line,
        kind=probe.kind,
        message=probe.message,
        faults=probe.misses(context, [own_words(message) for message in history]),
        context=context.text,
    )
