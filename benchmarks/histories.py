"""Checks that real tool-calling runs give a valid history at every budget, in both forms.

    python -m benchmarks.histories PATH/gpt-4o-airline.json

The file is one of tau-bench's `historical_trajectories` (Sierra Research, MIT licence).
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tests.api_rules import MESSAGE_RULES, Rejected
from wellkept import Memory, Session
from wellkept._core.tokens import estimate_tokens
from wellkept._messages.parts import message_tokens

BUDGETS = (0, 1, 20, 50, 100, 200, 300, 500, 800, 1200, 2000, 3000, 5000, 8000, 16_000, None)
BUDGETS_WHILE_GROWING = (300, 2000)
_ROOM_FOR_A_TURN = 100


def outcomes(session: Session, budgets: tuple[int | None, ...]) -> Iterator[str]:
    has_turn = any(message.role == "user" for message in session.messages(limit=2))
    for budget in budgets:
        for form, check in MESSAGE_RULES.items():
            history = session.history(budget=budget, format=form)
            tokens = sum(message_tokens(message, estimate_tokens) for message in history)
            has_room = budget is None or budget >= _ROOM_FOR_A_TURN
            try:
                check(history)
            except Rejected as reason:
                yield f"refused: {reason}"
                continue
            if budget is not None and tokens > budget:
                yield "over budget"
            elif (
                has_turn and has_room and not any(message["role"] == "user" for message in history)
            ):
                yield "lost the user's turn"
            else:
                yield "valid"


def check_runs(runs: list[list[dict]]) -> Counter[str]:
    """Each run is stored as it is, a message at a time, and once more in Anthropic's form."""
    tally: Counter[str] = Counter()
    for messages in runs:
        with Memory(":memory:", embedder=None) as memory:
            given, converted = (memory.user("traveller").session(name) for name in "ab")
            for message in messages:
                given.add(message)
                tally.update(outcomes(given, BUDGETS_WHILE_GROWING))
            converted.add(given.history(format="anthropic"))
            for session in (given, converted):
                tally.update(outcomes(session, BUDGETS))
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="a file of runs, or a folder of them")
    data = parser.parse_args().data
    files = sorted(data.glob("*.json")) if data.is_dir() else [data]
    runs = [run["traj"] for file in files for run in json.loads(file.read_text("utf-8"))]
    tally = check_runs(runs)
    print(f"{len(runs)} runs, {sum(map(len, runs)):,} messages, {tally.total():,} histories")
    for outcome, count in tally.most_common():
        print(f"{count:>8,}  {outcome}")
    sys.exit(tally.keys() != {"valid"})


if __name__ == "__main__":
    main()
