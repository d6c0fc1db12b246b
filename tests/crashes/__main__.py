"""Kill writers at random points, and check what they leave: `python -m tests.crashes`.

In each round two processes work on one new database, and each gets SIGKILL at its own moment.
The seed fixes the calls and the delays. Where a kill lands also depends on the machine.
"""

import argparse
import gc
import itertools
import json
import random
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.crashes.victims import Victim, rehearse
from tests.crashes.workloads import TENANTS, WORKLOADS, warm_up
from tests.postgres_server import PostgresServer, installations
from tests.upkeep.patients import sql
from wellkept._core.records import new_id
from wellkept._doctor.examination import health_of
from wellkept._doctor.index import check_index

# Ordinary writes have the most kinds of call, and so get more of the rounds.
_TURNS = [*WORKLOADS, "writes", "erases", "jobs"]


class Harness:
    def __init__(self, seed, postgres, sabotage):
        self.chance = random.Random(seed)
        self.tallies = defaultdict(Counter)
        self._postgres = postgres
        self._sabotage = sabotage
        self._rehearsed = {}

    def round(self, backend, name):
        if (backend, name) not in self._rehearsed:
            self._rehearsed[backend, name] = self._rehearse(backend, name)
        plans = self._rehearsed[backend, name]
        with self._works(backend, name) as works, ExitStack() as stack:
            victims = [self._start(work, steps) for work, steps in zip(works, plans, strict=True)]
            with ThreadPoolExecutor(len(victims)) as pool:
                killing = [pool.submit(victim.kill) for victim in victims]
                # With no survivor, it is the next opening that has to recover SQLite's log.
                is_watched = works[0].may_be_watched and self.chance.random() < 0.5
                memory = stack.enter_context(works[0].open()) if is_watched else None
            for outcome in killing:
                outcome.result()
            for work in works:
                work.check_remains()
            memory = memory or stack.enter_context(works[0].open())
            with memory._runtime.backend.write() as tables:
                tables.get_meta("embedder")  # waits out a commit that the server still has in hand
            works[0].now = works[0].now.replace(day=2)
            for work, victim, steps in zip(works, victims, plans, strict=True):
                self._judge(f"{name} {backend}", memory, work, victim, steps)
            _require_sound(memory, works[0].url)
            assert memory.flush(timeout=120).ok, "A job did not finish."
            for work, steps in zip(works, plans, strict=True):
                work.check_recovered(memory, steps[-1].before)
            fact = memory.user("later").remember("Life goes on")
            assert memory.user("later").search("life")[0].id == fact.id
            _require_sound(memory, works[0].url)

    def _judge(self, row, memory, work, victim, steps):
        before, after = (step.before or [] for step in [*steps, steps[-1]][victim.call :][:2])
        kept = work.check(memory, before or type(after)(), after)
        if steps[victim.call].name == "end":
            self.tallies[row]["too late"] += 1  # checked, but not counted as a kill
        else:
            self.tallies[row].update(["kills", victim.place, f"left {kept}"])

    def _start(self, work, steps):
        def is_aim(name):
            return name in work.aims if work.aims else name not in ("open", "end")

        target = self.chance.choice([n for n, step in enumerate(steps) if is_aim(step.name)])
        delay = self.chance.uniform(0, steps[target].seconds)
        return Victim(work, target, delay, self._sabotage)

    def _rehearse(self, backend, name):
        plans = []
        for number in range(len(TENANTS)):
            with self._works(backend, name) as works:
                work = works[number]
                plans.append(rehearse(work, lambda work=work: work.stored(work.memory)))
        return plans

    @contextmanager
    def _works(self, backend, name):
        with tempfile.TemporaryDirectory(prefix="wellkept-crashes-") as folder:
            schema = f"crash_{new_id()}"
            is_file = backend == "sqlite"
            url = str(Path(folder, "memory.db")) if is_file else f"{self._postgres}?schema={schema}"
            works = [WORKLOADS[name](url, tenant, Path(folder)) for tenant in TENANTS]
            works[0].prepare()
            try:
                yield works
            finally:
                if not is_file:
                    sql(url, f"DROP SCHEMA IF EXISTS {schema} CASCADE")


def _require_sound(memory, url):
    backend = memory._runtime.backend
    assert health_of(backend, url).corruption() == []
    faults = [one.message for one in check_index(backend, repair=False) if one.status != "ok"]
    assert not faults, f"A write is half-applied. {faults}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--backends", nargs="+", default=["sqlite", "postgres"])
    parser.add_argument("--workloads", nargs="+", default=_TURNS, choices=WORKLOADS)
    parser.add_argument("--postgres", help="a throwaway server's URL; else one is started")
    parser.add_argument("--sabotage", action="store_true", help="break atomicity, to see it fail")
    options = parser.parse_args()
    with ExitStack() as stack:
        if "postgres" in options.backends and not options.postgres:
            options.postgres = stack.enter_context(PostgresServer(installations()[0])).url
        warm_up()
        gc.freeze()  # or each child would copy the parent's pages to collect them
        harness, kills = Harness(options.seed, options.postgres, options.sabotage), 0
        turns = itertools.product(options.workloads, options.backends)
        for name, backend in itertools.cycle(turns):
            try:
                harness.round(backend, name)
            except Exception:
                print(f"Failed in '{name}' on {backend}, after {kills} kills.", file=sys.stderr)
                raise
            if (kills := sum(row["kills"] for row in harness.tallies.values())) >= options.kills:
                break
    rows = {name: dict(sorted(row.items())) for name, row in harness.tallies.items()}
    print(json.dumps(rows, indent=1))


if __name__ == "__main__":
    main()
