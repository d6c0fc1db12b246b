"""Time search, context and writes beside the peers. Calls take turns, so noise hits all alike.

    python -m benchmarks.speed DATA [--only NAME ...] [--postgres URL]

The first run builds stores of about 3 GB in the cache folder.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import fmean, median

import numpy as np

from benchmarks import datasets, examples, large_stores
from benchmarks.embedding import DEFAULT_CACHE, CachedEmbedder
from benchmarks.systems import SYSTEMS, USER, store
from wellkept import Memory, Settings
from wellkept._embedders import resolve_embedder
from wellkept._embedders.files import LOCAL
from wellkept._memory import runtime_of
from wellkept._recall.array_candidates import ArrayCandidates
from wellkept._recall.matching import match_terms
from wellkept._recall.passages import PASSAGE_CHARS, passages
from wellkept._recall.question import read_question
from wellkept._recall.request import Request

SMALL, MEDIUM, LARGE = 600, 10_000, 100_000
_TURN = 5

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # also for the processes that only import it

_FRESH_PROCESS = """
import re, sys, time
from pathlib import Path
from wellkept import Memory
with Memory(":memory:") as memory:
    memory.user("x").remember("This loads the model.")
    memory.user("x").search("model")
start = time.perf_counter()
with Memory(sys.argv[1]) as memory:
    assert memory.user(sys.argv[2]).search(sys.argv[3])
    seconds = time.perf_counter() - start
    for query in sys.argv[3:]:
        memory.user(sys.argv[2]).context(query)
print(seconds, re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
"""


def milliseconds(call: Callable, *arguments) -> float:
    start = time.perf_counter()
    call(*arguments)
    return 1000 * (time.perf_counter() - start)


def in_turns(calls: dict[str, Callable], inputs: list) -> dict[str, float]:
    """Return the median time of each call. Each takes a few inputs, then the next one does."""
    times = {name: [] for name in calls}
    for start in range(0, len(inputs), _TURN):
        for name, call in calls.items():
            times[name] += [milliseconds(call, given) for given in inputs[start : start + _TURN]]
    return {name: median(values) for name, values in times.items()}


def report(title: str, times: dict[str, float]) -> None:
    """The ratio is each figure over the first."""
    first = next(iter(times.values()))
    shown = (f"{name} {value:.2f} ms ({value / first:.2f}x)" for name, value in times.items())
    print(f"{title}: {', '.join(shown)}", flush=True)


class Bench:
    def __init__(self, data: Path, cache: Path, postgres: str | None = None):
        self.postgres = postgres
        self.sets = datasets.load(data)
        self.cached = CachedEmbedder(cache)
        self.corpus = large_stores.Corpus(self.sets["locomo"], self.cached)
        self.queries = self.corpus.queries[:100]
        self.root = cache / "stores"

    def folder(self, system: str, size: int) -> Path:
        return large_stores.built(self.root, system, size, self.corpus)

    def open(self, system: str, size: int):
        return closing(SYSTEMS[system](self.folder(system, size), self.corpus, []))

    def searcher(self, system, queries: list[str]) -> Callable:
        """Every text that will be embedded is cached first, which leaves embedding out."""
        self.corpus.embed(queries)
        for query in queries if hasattr(system, "scope") else queries[:1]:
            system.search(query, 10)
        return lambda query: system.search(query, 10)

    def search(self) -> None:
        for size, queries in ((MEDIUM, self.queries), (LARGE, self.queries[:40])):
            with self.open("wellkept", size) as ours, self.open("langgraph", size) as theirs:
                systems = {"wellkept": ours, "langgraph": theirs}
                calls = {name: self.searcher(system, queries) for name, system in systems.items()}
                report(f"Search at {size:,}", in_turns(calls, queries))

    def other_peers(self) -> None:
        items, queries = self.corpus.items(SMALL), self.queries[:30]
        with self.open("wellkept", SMALL) as ours, self.open("mem0", SMALL) as mem0:
            systems = {"wellkept": ours, "mem0": mem0}
            systems |= {
                name: SYSTEMS[name](None, self.corpus, items) for name in ("bm25", "cosine")
            }
            calls = {name: self.searcher(system, queries) for name, system in systems.items()}
            report(f"Search at {SMALL:,}", in_turns(calls, queries))

    def context(self) -> None:
        model = resolve_embedder(LOCAL)
        with Memory(self.folder("wellkept", MEDIUM) / "wellkept.db") as memory:
            scope = memory.user(USER)
            scope.context(self.queries[-1])
            calls = {"embedding": lambda query: model.embed([query]), "context": scope.context}
            report(f"context() at {MEDIUM:,}", in_turns(calls, self.corpus.queries[:300]))

    def add(self) -> None:
        model, texts = resolve_embedder(LOCAL), [i.text for i in self.corpus.items(100, seed=1)]
        with (
            tempfile.TemporaryDirectory(dir=self.root) as name,
            Memory(Path(name) / "wellkept.db") as memory,
            closing(SYSTEMS["langgraph"](Path(name), model, [])) as theirs,
        ):
            chat, times = memory.user(USER).session("s"), {"wellkept": [], "langgraph": []}
            for text in texts:
                times["wellkept"].append(milliseconds(chat.add, {"role": "user", "content": text}))
                memory.flush()  # our background work must not slow the peer
                times["langgraph"].append(
                    milliseconds(theirs.store.put, (USER,), text, {"text": text})
                )
        report("One durable add", {name: median(values) for name, values in times.items()})

    def after_write(self) -> None:
        path = self.folder("wellkept", LARGE) / "wellkept.db"
        items = self.corpus.items(60, seed=2)
        with Memory(path, embedder=self.corpus, settings=Settings(background_jobs=False)) as memory:
            scope, times = memory.user(USER), {"steady": [], "after a write": []}
            chat = scope.session(f"new-{time.time()}")
            self.corpus.embed([item.text for item in items])
            for query in self.queries:
                scope.search(query)
            for item, query, other in zip(items, self.queries, self.queries[1:], strict=False):
                chat.add({"role": "user", "content": item.text})
                times["after a write"].append(milliseconds(scope.search, query))
                memory.flush()
                scope.search(other)
                times["steady"].append(milliseconds(scope.search, query))
        report(f"Search at {LARGE:,}", {name: median(values) for name, values in times.items()})

    def crowd(self) -> None:
        small = self.folder("wellkept", SMALL)
        full = large_stores.crowded(small, self.folder("wellkept", LARGE), copies=10)
        with (
            self.open("wellkept", SMALL) as alone,
            closing(SYSTEMS["wellkept"](full, self.corpus, [])) as among,
        ):
            systems = {"alone": alone, f"among {10 * LARGE:,}": among}
            calls = {name: self.searcher(system, self.queries) for name, system in systems.items()}
            report(f"Search of a user with {SMALL}", in_turns(calls, self.queries))

    def fresh_process(self) -> None:
        path, theirs, ours, peaks = self.folder("wellkept", LARGE) / "wellkept.db", [], [], []
        with self.open("langgraph", LARGE) as peer:
            search = self.searcher(peer, self.queries[:3])
            for _ in range(3):
                theirs += [milliseconds(search, query) for query in self.queries[:3]]
                seconds, kilobytes = _python(_FRESH_PROCESS, path, USER, *self.queries[:20]).split()
                ours.append(1000 * float(seconds))
                peaks.append(int(kilobytes) * 1024 / 1e6)
        report(f"At {LARGE:,}", {"a langgraph search": median(theirs), "our first": median(ours)})
        print(f"Peak memory at {LARGE:,}, with the model: {max(peaks):.0f} MB")

    def command(self) -> None:
        """A user with a few messages, so that it is the start which is timed."""
        with tempfile.TemporaryDirectory(dir=self.root) as name:
            with Memory(path := Path(name) / "wellkept.db") as memory:
                store(memory.user(USER), self.corpus.items(40))
                memory.flush()
            context = ["-m", "wellkept", "context", "--db", path, "--user", USER]
            calls = {
                "its libraries": lambda _: _python("import numpy, onnxruntime, tokenizers"),
                "wellkept context": lambda query: _run(*context, query),
            }
            report("A new process", in_turns(calls, self.queries[:15]))

    def pgvector(self) -> None:
        """The large store on PostgreSQL, with the query's embedding included."""
        if self.postgres is None:
            print("The pgvector measure needs --postgres URL")
            return
        large_stores.copied(self.folder("wellkept", LARGE), self.postgres)
        loading = Settings(background_jobs=False, pgvector_above=10 * LARGE)
        with (
            Memory(self.postgres, settings=loading) as whole,
            Memory(self.postgres, settings=Settings(background_jobs=False)) as mirrored,
        ):
            assert mirrored.flush().ok
            calls = {"loaded": whole.user(USER).search, "pgvector": mirrored.user(USER).search}
            in_turns(calls, self.queries[:10])
            assert not runtime_of(mirrored).index.nbytes
            report(f"Search on PostgreSQL at {LARGE:,}", in_turns(calls, self.queries))

    def vector_stage(self) -> None:
        """How much of the exact top 10 the rough scan keeps, on real embeddings."""
        cases = [case for group in self.sets.values() for case in group]
        whole = [item.text for case in cases for item in case.items]
        texts = {text[a:b] for text in whole for a, b in passages(text)}
        texts.update(datasets.sentences(self.sets["beam"]), datasets.sentences(self.sets["locomo"]))
        texts = sorted(text for text in texts if len(text) <= PASSAGE_CHARS)
        case = datasets.Case("all", [datasets.Item(text) for text in texts], [])
        exact, held = self.cached.embed(texts), examples.working_set(case, self.cached)
        kept, everything = [], held.columns.alive[: held.size]
        for query in (question.text for case in cases for question in case.questions):
            request = Request(query="plain", now=examples.NOW)
            question = read_question(request, [held])
            terms, [found] = match_terms(question, [held], [everything])
            [vector] = self.cached.embed([query])
            source = ArrayCandidates(request, question, terms, vector, held, found, everything)
            rows = source.by_meaning(everything, 40)
            kept.append(np.isin(np.argpartition(-(exact @ vector), 10)[:10] + 1, rows).mean())
        print(f"Of the exact top 10 among {len(texts):,} real vectors, {fmean(kept):.2%} are kept")


def _python(code: str, *arguments) -> str:
    return _run("-c", code, *arguments)


def _run(*arguments) -> str:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


MEASURES = (
    *("search", "context", "add", "after_write", "crowd"),
    *("fresh_process", "command", "pgvector", "vector_stage", "other_peers"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=MEASURES)
    parser.add_argument("--postgres", help="the URL of a database that holds nothing of value")
    options = parser.parse_args()
    bench = Bench(options.data, options.cache, options.postgres)
    bench.root.mkdir(exist_ok=True)
    for name in options.only:
        getattr(bench, name)()


if __name__ == "__main__":
    main()
