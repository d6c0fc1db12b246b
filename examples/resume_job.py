"""A job is killed halfway, and a new process goes on from its checkpoint. It needs no key.

python examples/resume_job.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from wellkept import Memory

PAGES = 6
KILLED_AFTER = 3
STEPS = [
    {"id": "list", "description": "List the pages"},
    {"id": "count", "description": "Count the words on each page", "depends_on": ["list"]},
    {"id": "report", "description": "Report the total", "depends_on": ["count"]},
]


def work(database: str) -> None:
    """The same code starts the job and, after a crash, picks it up."""
    with Memory(database, embedder=None) as memory:
        goals = memory.user("worker").goals
        goal = goals.active() or goals.create("Count the words in the archive", STEPS)
        goal.resume()  # ends the claims of a process that died
        while step := goal.claim():
            result = None
            if step.id == "count":
                result = count_words(goal, step)
            elif step.id == "report":
                print(f"total: {goal.step('count').result} words", flush=True)
            goal.complete(step.id, result, token=step.token)


def count_words(goal, step) -> int:
    state = step.checkpoint or {"page": 0, "words": 0}
    for page in range(state["page"] + 1, PAGES + 1):
        state = {"page": page, "words": state["words"] + 100 * page}
        goal.checkpoint(step.id, state, token=step.token)
        print(f"counted page {page}", flush=True)
        sys.stdin.readline()  # stands for slow work: it lasts until `main` lets it go on
    return state["words"]


def show(database: str) -> None:
    with Memory(database, embedder=None) as memory:
        (goal,) = memory.user("worker").goals.list()
        print(f"-- the goal is {goal.status}, {goal.progress:.0%} done", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        database = str(Path(folder, "job.db"))
        command = [sys.executable, __file__, database]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as first:
            for page in range(1, KILLED_AFTER + 1):
                print(first.stdout.readline(), end="")
                if page < KILLED_AFTER:
                    print(file=first.stdin, flush=True)
            first.kill()
        print("-- killed the worker")
        show(database)
        subprocess.run(command, stdin=subprocess.DEVNULL, check=True)
        show(database)


if __name__ == "__main__":
    work(sys.argv[1]) if sys.argv[1:] else main()
