"""Search on PostgreSQL: many users against SQLite, and one large audience through pgvector.

    python -m benchmarks.postgres users DATA postgresql://host/scratch?schema=users
    python -m benchmarks.postgres large DATA postgresql://host/scratch?schema=large

DATA holds `locomo` and `beam`. Each command fills its database on the first run and then reuses it.
"""

import argparse
import random
import time
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from statistics import mean, median

import numpy as np

from benchmarks import datasets
from benchmarks.embedding import DEFAULT_CACHE, CachedEmbedder
from wellkept import Memory, Settings
from wellkept._core.clock import to_micros
from wellkept._core.records import new_id
from wellkept._memory import runtime_of
from wellkept._recall.analysis import analyze
from wellkept._recall.vector_table import pack
from wellkept._runtime.access import access_of
from wellkept._storage.connection import audience_key, placeholders
from wellkept._storage.entries import Entry
from wellkept._storage.sqlite.schema import column_types

MODEL_USERS, SESSIONS, MESSAGES = 25, 5, 20
NEVER = 10**9


class Timer(defaultdict):
    def __init__(self):
        super().__init__(list)

    @contextmanager
    def __call__(self, name):
        start = time.perf_counter()
        yield
        self[name].append(1000 * (time.perf_counter() - start))

    def show(self):
        for name, times in self.items():
            print(f"{name:40} median {median(times):9.2f} ms   least {min(times):9.2f} ms")

    def ratio(self, name, other):
        print(f"{name} / {other}: {median(self[name]) / median(self[other]):.2f}")


def opened(url, embedder="local", **settings):
    return Memory(url, embedder=embedder, settings=Settings(background_jobs=False, **settings))


def add(session, items):
    said = [{"role": i.role, "content": i.text, "name": i.name, "at": i.at} for i in items]
    return session.add(said)


def fill_users(memory, items, users):
    """A few users are written as usual. SQL multiplies them, a session at a time."""
    for number in range(MODEL_USERS * SESSIONS):
        session = memory.user(f"u{number // SESSIONS}", "model").session(f"s{number % SESSIONS}")
        add(session, items[number * MESSAGES :][:MESSAGES])
    memory.flush()
    layout, size = column_types(), MESSAGES + 1
    parts = [("audiences", ""), ("labels", "")] + [
        (table, f"AND serial > {start} AND serial <= {start + size}")
        for start in range(0, SESSIONS * size, size)
        for table in ("records", "entries")
    ]
    for table, condition in parts:
        with runtime_of(memory).backend.write() as tables:
            for copy in range(users // MODEL_USERS):
                changed = {"tenant": f"'t{copy}'", "id": f"substr(id, 1, 7) || '{copy:05}'"}
                columns = ", ".join(changed.get(name, name) for name in layout[table])
                tables.connection.run(
                    f"INSERT INTO {table} ({', '.join(layout[table])}) "
                    f"SELECT {columns} FROM {table} WHERE tenant = ? {condition}",
                    ["model"],
                )


def many_users(options, cases):
    items = [item for case in cases["locomo"] for item in case.items]
    questions = [question.text for case in cases["locomo"] for question in case.questions]
    urls = {"SQLite": options.cache / f"users-{options.users}.db", "PostgreSQL": options.url}
    for name, url in urls.items():
        with opened(url, CachedEmbedder(options.cache), durable=False) as memory:
            if not memory.user("u0", "model").search("hello"):
                fill_users(memory, items, options.users)
            size = runtime_of(memory).backend.size_bytes() / (options.users * SESSIONS * MESSAGES)
            print(f"{name}: {size:,.0f} bytes a record", flush=True)
    timer, chance = Timer(), random.Random(0)
    with opened(urls["SQLite"]) as sqlite, opened(options.url) as postgres:
        for number in chance.sample(range(options.users), min(options.users, 500)):
            who = f"u{number % MODEL_USERS}", f"t{number // MODEL_USERS}"
            first, second = chance.sample(questions, 2)
            for name, memory in chance.sample([("SQLite", sqlite), ("PostgreSQL", postgres)], 2):
                with timer(f"cold on {name}"):
                    memory.user(*who).search(first)
                with timer(f"warm on {name}"):
                    assert memory.user(*who).search(second)
        print(f"Working sets: {runtime_of(postgres).index.nbytes / 500:,.0f} bytes a user")
        for number in range(200):
            for name, memory in (("SQLite", sqlite), ("PostgreSQL", postgres)):
                with timer(f"durable add on {name}"):
                    add(memory.user("writer").session("s"), items[number : number + 1])
    timer.show()
    timer.ratio("warm on PostgreSQL", "warm on SQLite")
    timer.ratio("cold on PostgreSQL", "warm on PostgreSQL")


def filler(cases, count, embedder):
    """Sentences with their vectors. Then pairs of them, each with the mean of its two vectors."""
    texts = datasets.sentences(cases)[:count]
    print(f"The filler has {len(texts):,} real sentences", flush=True)
    vectors = embedder.embed(texts)
    pairs = np.random.default_rng(0).integers(len(texts), size=(count - len(texts), 2))
    blends = vectors[pairs[:, 0]] + vectors[pairs[:, 1]]
    blends /= np.linalg.norm(blends, axis=1, keepdims=True)
    return texts + [f"{texts[a]} {texts[b]}" for a, b in pairs], np.concatenate((vectors, blends))


def fill_large(memory, options, cases):
    """LoCoMo's chats are written as usual, and BEAM's sentences straight into the tables."""
    reader, backend = memory.user("reader"), runtime_of(memory).backend
    for case in cases["locomo"]:
        for session, items in groupby(case.items, lambda item: item.session):
            add(reader.session(f"{case.name} {session}"), items)
    reader.session("filler").add({"role": "user", "content": "Hello.", "at": case.items[0].at})
    memory.flush()
    model = access_of(reader).first("message", parent="filler")
    count = options.records - 1 - sum(len(case.items) for case in cases["locomo"])
    texts, vectors = filler(cases["beam"], count, CachedEmbedder(options.cache))
    columns = ("tenant", "audience", "seq", *Entry._fields)
    insert = f"INSERT INTO entries ({', '.join(columns)}) VALUES ({placeholders(columns)})"
    with backend.write(model.audience) as tables:
        first = tables.audiences.advance(model.audience, count) - count + 1
        records, entries = [], []
        for number, text in enumerate(texts):
            place = {"parent": f"filler {number // 50}", "position": number % 50}
            record = replace(model, id=new_id(), serial=first + number, text=text, **place)
            times = (to_micros(record.valid_from), None, None)
            vector = pack(vectors[number : number + 1], [(0, len(text))])
            entry = (record.serial, record.id, "message", *place.values(), *times, 0.5)
            records.append(record)
            entries.append(
                (*audience_key(model.audience), record.serial, *entry, *analyze(record), vector)
            )
        tables.records.insert(records)
        tables.connection.run_many(insert, entries)


def large_audience(options, cases):
    cached, timer = CachedEmbedder(options.cache), Timer()
    with opened(options.url, cached, pgvector_above=NEVER) as memory:
        if not memory.user("reader").sessions.list(limit=1):
            fill_large(memory, options, cases)
        without = runtime_of(memory).backend.size_bytes()
    above = {"pgvector": options.records // 2, "whole": NEVER}
    with opened(options.url, cached, pgvector_above=above["pgvector"]) as memory:
        with timer("building the mirror, if missing"):
            assert memory.flush().ok
        growth = (runtime_of(memory).backend.size_bytes() - without) / options.records
        print(f"The mirror added {growth:,.0f} bytes a record", flush=True)

    asked = [(case, question) for case in cases["locomo"] for question in case.questions]
    asked = random.Random(0).sample(asked, min(options.questions, len(asked)))
    for _, question in asked[:5]:
        for way, threshold in above.items():
            with opened(options.url, pgvector_above=threshold) as memory:
                runtime_of(memory).vectors.embed(["The model is loaded beforehand."])
                with timer(f"first search, {way}"):
                    memory.user("reader").search(question.text)

    found, recall = defaultdict(list), defaultdict(list)
    about_filler = [question.text for case in cases["beam"] for question in case.questions]
    for way, threshold in above.items():
        with opened(options.url, pgvector_above=threshold) as memory:
            reader = memory.user("reader")
            for case, question in asked:
                with timer(f"later searches, {way}"):
                    hits = reader.search(question.text)
                texts = {hit.text for hit in hits}
                recall[way].append(mean(case.items[n].text in texts for n in question.evidence))
                found[way, "LoCoMo"].append({hit.id for hit in hits})
            for text in about_filler[: options.questions // 4]:
                found[way, "BEAM"].append({hit.id for hit in reader.search(text)})
            held = runtime_of(memory).index.nbytes
            assert bool(held) == (way == "whole")
            print(f"{way}: recall@10 {mean(recall[way]):.4f}, holds {held:,} bytes", flush=True)
    for name in ("LoCoMo", "BEAM"):
        pairs = list(zip(found["pgvector", name], found["whole", name], strict=True))
        shared = sum(len(a & b) for a, b in pairs) / sum(len(b) for _, b in pairs)
        print(f"{len(pairs)} questions of {name}: {shared:.3f} of the top ten are the same")
    timer.show()
    timer.ratio("first search, whole", "first search, pgvector")
    saved = median(timer["first search, whole"]) - median(timer["first search, pgvector"])
    lost = median(timer["later searches, pgvector"]) - median(timer["later searches, whole"])
    print(f"Loading it whole pays after {saved / lost:.1f} searches")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=("users", "large"))
    parser.add_argument("data", type=Path)
    parser.add_argument("url", help="a PostgreSQL database that holds nothing of value")
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    parser.add_argument("--users", type=int, default=10_000, help="with 100 records each")
    parser.add_argument("--records", type=int, default=100_000, help="in the large audience")
    parser.add_argument("--questions", type=int, default=760)
    options = parser.parse_args()
    run = many_users if options.part == "users" else large_audience
    run(options, datasets.load(options.data))


if __name__ == "__main__":
    main()
