"""How time and memory grow when an input is ten times as large.

    python -m benchmarks.growth [NAME...]

Each job runs at two sizes, on a new database in memory. Jobs on one text run on each of several
texts that are made to slow a pattern down, and the worst is shown. A linear job grows about 10
times and a quadratic one 100 times. The exit code is 1 if any grows more than 25 times.
"""

import gc
import io
import json
import logging
import sys
import time
import tracemalloc
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from wellkept import Memory, Settings
from wellkept._core import blocks
from wellkept.errors import InvalidInput
from wellkept.testing import HashEmbedder, ScriptedModel

CHARACTERS, ITEMS = 10_000, 100
MOST_GROWTH = 25
# Below these, noise is all that would be compared.
LEAST_SECONDS, LEAST_BYTES = 0.002, 100_000

PROSE = "I moved to Bern last May, and my sister Ann works at Acme. "
UNITS = [
    *(PROSE, "a", "A", "1", " ", "\n", ".", "a.", "a-", "1 ", "a, ", "I am ", "not ", "if ", "<"),
    *('"', "\\", "[", "{", '{"a":', "#", "*", "- a\n", "é", "\u0301", "北", "\u200d", "<think>"),
    *(
        "last ",
        "1 May ",
        "password ",
        "pin:'",
        "sk-",
        "://a:",
        "-----BEGIN ",
        "%25",
        "… ",
        "\ue200",
    ),
    f"{blocks.OPEN}\n{blocks.NOTICE}\n[abcdefghijkl] ",
    f"{blocks.OPEN}\n{blocks.NOTICE}\n[abcdefghijkl] a\n{blocks.CLOSE}",
]


def said(content, role="user", **more):
    return {"role": role, "content": content, **more}


def load(scope, content, name):
    text = content if isinstance(content, str) else json.dumps(content)
    return scope.import_(io.BytesIO(text.encode()), name=name)


def converse(memory, scope, text):
    chat = scope.session("s")
    chat.add([said(text), said(text, "assistant"), said("And the thing?")])
    chat.history(budget=500, format="anthropic")
    scope.context("the thing", session="other")


def learn(memory, scope, text):
    item = {"message": 1, "text": "Is a thing", "name": "Thing", "field": "role", "value": "thing"}
    replies.append({kind: [item] for kind in ("facts", "profile", "entities", "learnings")})
    scope.session("s").add(said(text))
    memory.flush()


def read_a_reply(memory, scope, text):
    replies.extend([text] * 2)
    scope.session("s").add([said(PROSE), said("Yes", "assistant")] * 26)
    memory.flush()


def remember_and_forget(memory, scope, text):
    (source,) = scope.session("s").add(said(text))
    fact = scope.remember(text, source=source.id)
    scope.tools().call("memory_search", {"query": "thing"})
    scope.forget(fact.id)


def edit_a_file(memory, scope, text):
    for command in (
        {"command": "create", "file_text": text},
        {"command": "str_replace", "old_str": text[len(text) // 2 :], "new_str": "b"},
        {"command": "view"},
    ):
        scope.tools().call("memory", {"path": "/memories/a.md", **command})


def learn_from_a_run(memory, scope, text):
    scope.patterns.record("op", text)
    scope.tool_memory.record("tool", {"a": text}, query=text, outcome="success")
    scope.procedures.record(text, [{"tool": name, "arguments": {"a": text[:99]}} for name in "ab"])


def correct(memory, scope, text):
    scope.corrections.record(input=text, field="f", original=text, corrected="b")
    scope.corrections.recall(text)


def import_chatgpt(memory, scope, text):
    message = {
        "author": {"role": "assistant"},
        "content": {"content_type": "text", "parts": [text]},
    }
    load(
        scope, [{"id": "c", "mapping": {"a": {"message": message}}, "current_node": "a"}], "a.json"
    )


def ask(memory, scope, text):
    scope.session("s").add(said(PROSE, name="Ann"))
    scope.entities.upsert("Acme")
    scope.search(text)
    scope.context(text)


ON_A_TEXT = {
    "store and recall a message": converse,
    "search and context": ask,
    "remember and forget": remember_and_forget,
    "extract from a message": learn,
    "read a model's reply": read_a_reply,
    "edit a file": edit_a_file,
    "learn from a run": learn_from_a_run,
    "record a correction": correct,
    "import Markdown": lambda memory, scope, text: load(scope, text, "a.md"),
    "import a CSV cell": lambda memory, scope, text: load(scope, f'text\n"{text}"', "a.csv"),
    "import broken JSON": lambda memory, scope, text: load(scope, f"[{text}", "a.json"),
    "import a time": lambda memory, scope, text: load(scope, [said("Hi", at=text)], "a.json"),
    "import a ChatGPT reply": import_chatgpt,
}


def names(count):
    return [f"name{number}" for number in range(count)]


def one_long_turn(memory, scope, count):
    chat = scope.session("s")
    chat.add(said("Go on"))
    for name in names(count):
        chat.add(said(name, "assistant"))
    chat.add(said("Enough"))


def many_messages(memory, scope, count):
    chat = scope.session("s")
    chat.add(
        [said(f"{PROSE} {name}", role) for name in names(count) for role in ("user", "assistant")]
    )
    chat.history(format="anthropic")
    scope.import_(io.BytesIO("".join(scope.export()).encode()), name="a.jsonl")
    chat.delete()


def many_calls(memory, scope, count):
    calls = [{"type": "tool_use", "id": id, "name": "f", "input": {}} for id in names(count)]
    results = [{"type": "tool_result", "tool_use_id": id, "content": "ok"} for id in names(count)]
    chat = scope.session("s")
    chat.add([said("Go"), said(calls, "assistant"), said(results)])
    for form in ("openai", "anthropic"):
        chat.history(format=form)
        chat.history(format=form, budget=1000)
    scope.procedures.record(
        "Go", [{"tool": name, "arguments": {name: name}} for name in names(count)]
    )


def long_lists(memory, scope, count):
    pairs = dict.fromkeys(names(count), 1)
    scope.remember("Fact", metadata=pairs)
    scope.search("Fact", metadata=pairs)
    scope.entities.upsert("Acme", aliases=names(count), properties=pairs)
    scope.values.set("key", pairs, tags=names(count))
    scope.values.invalidate(names(count))
    scope.mark_used(names(count))
    scope.tool_memory.record("tool", pairs, query="q", outcome="success")
    scope.tool_memory.choose("tool", [{"n": name} for name in names(count)], query="q")


def one_key(memory, scope, count):
    for name in names(count):
        scope.remember(name, key="key")
    scope.facts.history("key")


def one_key_backwards(memory, scope, count):
    for days, name in enumerate(names(count)):
        scope.remember(
            name, key="key", valid_from=datetime(2024, 1, 1, tzinfo=UTC) - timedelta(days)
        )


def one_edge(memory, scope, count):
    for name in names(count):
        scope.graph.add("Ann", "works_at", name)


def erase_shared(memory, scope, count):
    bob = memory.user("bob", project="p")
    for name in names(count):
        fact = scope.remember(name, visibility="project")
        bob.session("s").add(said(blocks.render({"Facts": [blocks.item(fact.id, name)]})))
    scope.erase()


def many_files(memory, scope, count):
    for name in names(count):
        scope.files.write(f"a/{name}", name)
    scope.files.rename("a", "b")
    scope.tools().call("memory", {"command": "view", "path": "/memories"})
    scope.files.delete("b")


def a_chain_of_steps(memory, scope, count):
    steps = [{"id": str(n), "depends_on": [str(n - 1)] if n else []} for n in range(count)]
    scope.goals.create("Goal", steps).steps()


ON_MANY = {
    "add to one long turn": one_long_turn,
    "add, export and delete messages": many_messages,
    "calls in one message": many_calls,
    "aliases, tags and metadata": long_lists,
    "values of one key": one_key,
    "values of one key, latest first": one_key_backwards,
    "values of one relation": one_edge,
    "erase shared records": erase_shared,
    "files in a folder": many_files,
    "steps of a goal": a_chain_of_steps,
    "import CSV rows": lambda m, scope, n: load(scope, "\n".join(["text", *names(n)]), "a.csv"),
}

REFUSED = ("import broken JSON", "import a time")

replies = []


def measure(job, given, *, traced=False, may_refuse=True):
    """Seconds of CPU, or with `traced` the most bytes that Python held."""
    replies.clear()
    model = ScriptedModel(default=lambda _: replies.pop() if replies else {"facts": []})
    settings = Settings(background_jobs=False, redact_messages=True, job_attempts=1)
    with Memory(":memory:", embedder=HashEmbedder(16), model=model, settings=settings) as memory:
        gc.collect()
        if traced:
            tracemalloc.start()
        started = time.process_time()
        with suppress(*[InvalidInput] * may_refuse):
            job(memory, memory.user("ann", project="p"), given)
        seconds, peak = time.process_time() - started, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return max(peak, LEAST_BYTES) if traced else max(seconds, LEAST_SECONDS)


def growth(job, small, large):
    """The factor and the time at the larger size. A high factor is measured again."""
    runs = [(measure(job, small), measure(job, large))]
    if runs[0][1] / runs[0][0] > MOST_GROWTH / 2 and runs[0][1] < 5:
        runs += [(measure(job, small), measure(job, large)) for _ in range(2)]
    before, after = map(min, zip(*runs, strict=True))
    return after / before, after


def text_of(unit, length):
    return f"A thing {unit * (length // len(unit))} x"


def main(wanted):
    logging.disable()  # some jobs are meant to fail
    texts = {unit: (text_of(unit, CHARACTERS), text_of(unit, 10 * CHARACTERS)) for unit in UNITS}
    jobs = [(name, job, texts) for name, job in ON_A_TEXT.items()]
    jobs += [(name, job, {"": (ITEMS, 10 * ITEMS)}) for name, job in ON_MANY.items()]
    print("| Job | Time grows | Longest | Memory grows | Worst text |\n|---|---|---|---|---|")
    worst = 0
    for name, job, inputs in jobs:
        if wanted and not any(part in name for part in wanted):
            continue
        # This loads imports and patterns, and shows that ordinary input gets past the checks.
        measure(job, next(iter(inputs.values()))[0], may_refuse=name in REFUSED)
        gc.freeze()
        times = {unit: growth(job, *sizes) for unit, sizes in inputs.items()}
        steepest = max(times, key=times.get)
        slowest = max(times, key=lambda unit: times[unit][1])
        before, after = (measure(job, given, traced=True) for given in inputs[slowest])
        factor, longest = times[steepest][0], times[slowest][1]
        steep = [
            repr(unit[:20]) for unit in times if unit == steepest or times[unit][0] > MOST_GROWTH
        ]
        row = (
            f"{factor:.0f}× | {1000 * longest:,.0f} ms | {after / before:.0f}× | {' '.join(steep)}"
        )
        print(f"| {name} | {row} |", flush=True)
        worst = max(worst, factor, after / before)
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
