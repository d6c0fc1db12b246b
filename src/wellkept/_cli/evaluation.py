"""`wellkept eval`: scoring contexts against a file of probes."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from wellkept._cli.commands import Commands
from wellkept._cli.invocation import Invocation
from wellkept._cli.output import notify, progress, say, show_table
from wellkept._core import checks
from wellkept._evaluation import running
from wellkept._evaluation.files import ProbeFile, read_probe_file
from wellkept._evaluation.probe import Probe
from wellkept._memory import runtime_of
from wellkept.errors import NotFound

commands = Commands()


@commands.add("eval")
def evaluate(
    call: Invocation,
    files: list[Path],
    budget: Annotated[int, "The most tokens of each context."] = 1200,
    show: Annotated[bool, "Print each missed context."] = False,
    min_score: Annotated[float, "Exit with status 1 below it; 0 to 1."] = 0,
) -> None:
    """Score contexts against files that say what each must and must not show.

    A file with messages is replayed in a temporary database. One with only probes reads yours.
    """
    checks.count(budget, "--budget")
    checks.fraction(min_score, "--min-score")
    read = [read_probe_file(path) for path in files]
    count = sum(isinstance(line.entry, Probe) for file in read for line in file.lines)
    results = []
    with progress("Probing", count) as advance:
        for result in _run(call, read, budget):
            results.append(result)
            advance(len(results))
    total, kinds = running.score(results), running.scores_by_kind(results)
    misses = [result for result in results if result.faults]
    report = {**asdict(total), "kinds": kinds, "misses": misses}
    call.report(report, lambda: _show_report(total, kinds, misses, with_contexts=show))
    if total.score < min_score:
        notify(f"The score is below {min_score:g}.")
        raise typer.Exit(1)


def _run(call: Invocation, files: list[ProbeFile], budget: int) -> Iterator[running.ProbeResult]:
    clock = running.ProbeClock()
    if not all(file.has_messages for file in files):
        if call.lacks_file():
            raise NotFound("There is no database to run the probes on. Check --db.")
        if runtime_of(call.open(clock=clock)).statements.pending():  # reading them is a write
            notify("warning: Some messages are not read yet. `wellkept worker` reads them.")
        if not call.scope.records.list(limit=1).items:
            notify(f"warning: Nothing is stored for the user {call.scope.user!r}. Check --user.")
    for file in files:
        if file.has_messages:
            yield from running.replay(file, budget, call.chosen_embedder)
        else:
            yield from running.run_on(call.scope, clock, file, budget)


def _show_report(
    total: running.Score,
    kinds: dict[str, running.Score],
    misses: Sequence[running.ProbeResult],
    *,
    with_contexts: bool,
) -> None:
    for miss in misses:
        say(f"{miss.file}:{miss.line} ({miss.kind}) {' '.join(miss.message.split())}", "bold")
        say(indent("\n".join(miss.faults), "  "))
        if with_contexts:
            say(indent(miss.context or "The context is empty.", "    "), "dim")
        say()
    rows = [
        (kind, found.score, f"{found.passed} of {found.probes}") for kind, found in kinds.items()
    ]
    show_table(("Kind", "Score", "Passed"), rows)
    say(f"\nScore: {total.score:.3f} ({total.passed} of {total.probes} passed)", "bold")
