"""Are recalled procedures the right ones? Replays real tool-calling runs from tau-bench.

    python -m benchmarks.procedure_recall historical_trajectories/gpt-4o-airline.json

The runs are from sierra-research/tau-bench (MIT). Each trial is held out in turn: procedures are
learned from the other trials of all tasks, and recalled for the held-out run's first message.
A workflow is right if its set of tools is that of a successful run of the task.
"""

import argparse
import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from benchmarks.embedding import CachedEmbedder
from wellkept import Memory, Scope

SHORTEST_VALUE = 3


@dataclass
class Run:
    task: int
    trial: int
    succeeded: bool
    request: str
    calls: list[dict]

    @property
    def worked(self) -> list[str]:
        return [call["tool"] for call in self.calls if call["success"]]

    @property
    def has_workflow(self) -> bool:
        return self.succeeded and len(self.worked) >= 2


def read_runs(path: Path) -> list[Run]:
    runs = []
    for run in json.loads(path.read_text(encoding="utf-8")):
        messages = run["traj"]
        asked = [
            call["function"] for message in messages for call in message.get("tool_calls") or ()
        ]
        answers = [message["content"] for message in messages if message["role"] == "tool"]
        calls = [
            {
                "tool": call["name"],
                "arguments": json.loads(call["arguments"]),
                "success": not answer.startswith("Error"),
            }
            for call, answer in zip(asked, answers, strict=False)
        ]
        request = next(message["content"] for message in messages if message["role"] == "user")
        runs.append(Run(run["task_id"], run["trial"], run["reward"] == 1, request, calls))
    return runs


def values_in(value) -> set[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return {leaf for item in value for leaf in values_in(item)}
    return {str(value)} if len(str(value)) >= SHORTEST_VALUE else set()


def count_values(text: str, values: set[str]) -> int:
    return sum(bool(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text, re.I)) for value in values)


def learn(scope: Scope, runs: list[Run]) -> dict[str, set[str]]:
    """Returns, for each procedure, the argument values of the runs that made it."""
    values: dict[str, set[str]] = {}
    for run in runs:
        outcome = "success" if run.succeeded else "failure"
        procedure = scope.procedures.record(run.request, run.calls, outcome=outcome)
        if procedure and run.succeeded:
            values.setdefault(procedure.id, set()).update(run_values(run))
    return values


def run_values(run: Run) -> set[str]:
    return values_in([call["arguments"] for call in run.calls])


def measure(runs: list[Run], embedder) -> Counter:
    counts: Counter = Counter()
    # Ids, dates and amounts: these must appear in no procedure, whichever run they are from.
    codes = {value for run in runs for value in run_values(run) if re.search(r"\d", value)}
    for trial in sorted({run.trial for run in runs}):
        known = [run for run in runs if run.trial != trial]
        workflows = Counter(frozenset(run.worked) for run in known if run.has_workflow)
        commonest = next((tools for tools, _ in workflows.most_common(1)), None)
        with Memory(":memory:", embedder=embedder) as memory:
            scope = memory.user("agent")
            values = learn(scope, known)
            memory.flush()
            for run in (attempt for attempt in runs if attempt.trial == trial):
                recalled = scope.procedures.recall(run.request)
                for procedure in recalled:
                    shown = f"{procedure.trigger} {procedure.steps}"
                    counts["recalled"] += 1
                    counts["leaked"] += count_values(shown, values[procedure.id] | codes)
                counts["values in requests"] += count_values(run.request, run_values(run))
                solved = [other for other in runs if other.task == run.task and other.has_workflow]
                right = [frozenset(other.worked) for other in solved]
                offered = [
                    frozenset(step.tool for step in procedure.steps) for procedure in recalled
                ]
                groups = ["solved"] if solved else []
                groups += ["learnable"] if any(other.trial != trial for other in solved) else []
                for group in groups:
                    counts[group] += 1
                    counts[group, "first"] += any(tools in right for tools in offered[:1])
                    counts[group, "top 3"] += any(tools in right for tools in offered)
                    counts[group, "commonest"] += commonest in right
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", type=Path, help="a JSON file of tau-bench runs")
    parser.add_argument("--keywords", action="store_true", help="search without the embedder")
    options = parser.parse_args()
    runs = read_runs(options.path)
    counts = measure(runs, None if options.keywords else CachedEmbedder())
    print(f"{len(runs)} runs, of which {sum(run.has_workflow for run in runs)} give a workflow.\n")
    print("| Requests | Count | First recalled | Any of three | Most common workflow |")
    print("|---|---|---|---|---|")
    titles = {"solved": "Task solved in any trial", "learnable": "Task solved in a learned trial"}
    for group, title in titles.items():
        hits = (counts[group, name] for name in ("first", "top 3", "commonest"))
        cells = " | ".join(f"{hit} ({hit / max(counts[group], 1):.0%})" for hit in hits)
        print(f"| {title} | {counts[group]} | {cells} |")
    print(
        f"\nArgument values: {counts['values in requests']} in the requests, "
        f"{counts['leaked']} in {counts['recalled']} recalled procedures."
    )
    if counts["leaked"]:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
