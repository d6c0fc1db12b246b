"""Input far past each limit. Run as a program, it prints what became of each under a memory cap."""

import gzip
import json
import resource
import sys
from functools import partial, reduce
from pathlib import Path

from tests.helpers import user
from tests.safety import calls
from tests.safety.reference import Item
from tests.transfer.samples import load, zipped
from wellkept import Memory, Settings
from wellkept.errors import InvalidInput

MIB = 2**20
ROOM = 400 * MIB


def nested(levels, wrap):
    return reduce(lambda inner, _: wrap(inner), range(levels), [])


def packed(start, unit, mebibytes):
    """A small gzip file that unpacks to `start` and then that much of `unit`."""
    return gzip.compress(start) + gzip.compress(unit * (MIB // len(unit))) * mebibytes


def attempts(scope):
    """Each with the words that its refusal must hold."""
    huge, chat = "a " * 20 * MIB, scope.session("s")
    for kind, write in calls.WRITES.items():
        if kind != "imported":
            item = Item(kind, ("", "user", ""), [], huge, "detail", "private")
            yield f"{kind} of 40 MiB", "max_", partial(write, scope, item)
    yield "query", "max_text_bytes", partial(scope.search, huge)
    yield "message for a context", "max_text_bytes", partial(scope.context, huge)
    yield "session id", "max_id_length", partial(scope.session, huge)
    yield (
        "note of many texts",
        "twice max_text_bytes",
        partial(chat.working.store, "plan", [huge[:60_000]] * 9),
    )

    deep, wide = nested(100_000, lambda one: [one]), nested(40, lambda one: [one, one])
    for name, value, limit in (("deep", deep, "max_json_depth"), ("2**40", wide, "max_text_bytes")):
        yield f"{name} value", limit, partial(scope.values.set, "k", value)
        yield f"{name} message", limit, partial(chat.add, user("Hi", extra=value))
        yield f"{name} filter", limit, partial(scope.search, "q", metadata={"a": value})
        yield f"{name} arguments", limit, partial(scope.tools().call, "memory", {"path": value})
    yield (
        "arguments as text",
        "max_text_bytes",
        partial(scope.tools().call, "memory", "[" + "[]," * 20 * MIB),
    )
    yield "steps", "max_goal_steps", partial(scope.goals.create, "G", ["step"] * 5_000_000)
    tree = nested(40, lambda one: [{"description": "step", "children": one}] * 2)
    yield "2**40 steps", "max_goal_steps", partial(scope.goals.create, "G", tree)

    def file(content, name, **options):
        return lambda: load(scope, content(), name, **options)

    yield (
        "8 GiB of gzip",
        "max_bytes",
        file(partial(packed, b"", b"a", 8192), "a.gz", max_bytes=MIB),
    )
    yield (
        "zip",
        "max_bytes",
        file(lambda: zipped({"a.md": huge[: 2 * MIB]}), "a.zip", max_bytes=MIB),
    )
    yield "archives in archives", "one level", file(lambda: nested_zips(9), "a.zip")
    yield "JSON record", "longer than", file(partial(packed, b'[{"text": "', b"a", 80), "a.json.gz")
    yield "JSON values", "too many values", file(partial(packed, b"[[", b"[],", 60), "a.json.gz")
    yield "broken JSON", "too many values", file(partial(packed, b"[[x,", b"[],", 60), "a.json.gz")
    yield "JSON depth", "too deeply", file(lambda: b"[" * 100_000 + b"]" * 100_000, "a.json")
    yield "JSON number", "too long", file(lambda: b'[{"text": ' + b"9" * MIB + b"}]", "a.json")
    yield "CSV line", "line of more than", file(partial(packed, b"text\n", b"a", 80), "a.csv.gz")
    yield "note", "longer than", file(partial(packed, b"", b"a", 80), "a.md.gz")


def nested_zips(levels):
    return reduce(lambda inner, _: zipped({"a.zip": inner}), range(levels), zipped({"a.md": "Hi"}))


def outcome(attempt):
    """A refusal is an error, a tool's error result, or a problem in an import's report."""
    try:
        result = attempt()
    except InvalidInput as error:
        return str(error)
    if getattr(result, "is_error", False):
        return result.content
    return " ".join(one.reason for one in getattr(result, "problems", ())) or None


def main(url):
    settings = Settings(background_jobs=False, max_text_bytes=2**16)
    with Memory(url, embedder=None, settings=settings) as memory:
        scope = memory.user("ann")
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        cap = pages * resource.getpagesize() + ROOM
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        for name, limit, attempt in attempts(scope):
            print(json.dumps([name, limit, outcome(attempt)]), flush=True)
        assert scope._access.find(None) == []


if __name__ == "__main__":
    main(sys.argv[1])
