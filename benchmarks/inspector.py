"""What the inspector's lists cost among many records, against the same among few.

    python -m benchmarks.inspector [--records 100000] [--keep FOLDER]

Two users of one SQLite file have the same mix of records. The requests that each view makes go
through the server's application, for the two users in turns.
"""

import argparse
import statistics
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from starlette.testclient import TestClient

from benchmarks.graph import build, timed
from wellkept import Memory, Scope, Settings
from wellkept.server import ServerSettings, create_app

SMALL = 1000
PAGE = 50


def fill(scope: Scope, records: int) -> None:
    """70% messages, a third of them in one conversation; 15% facts; the rest is mostly a graph."""
    messages, start = records * 7 // 10, datetime.now(UTC) - timedelta(days=400)
    for first in range(0, messages, PAGE):
        session = "long" if first < messages // 3 else f"chat-{first}"
        scope.session(session).add(
            {"role": ("user", "assistant")[n % 2], "content": f"Parcel {n} left depot {n % 97}."}
            for n in range(first, first + PAGE)
        )
    facts = records * 15 // 100
    for n in range(facts):  # each key has had two values
        since = start + timedelta(days=400 * n / facts)
        key = f"parcel-{n % (facts // 2)}"
        scope.remember(f"{key} weighs {n} g", key=key, valid_from=since)
    for n in range(records // 100):
        scope.files.write(f"notes/{n}.md", f"Note {n}")
        scope.decisions.log(f"Send parcel {n} by rail")
        scope.corrections.record(input=f"{n}", field=f"field {n % 9}", original=n, corrected=-1)
    build(scope, records // 10)


def requests(scope: Scope) -> dict[str, tuple[str, dict[str, object]]]:
    last_cursor, cursor = None, None
    while cursor := scope.records.list(limit=PAGE * 4, cursor=cursor).next_cursor:
        last_cursor = cursor
    last = (
        next(session.messages for session in scope.sessions.list() if session.id == "long") - PAGE
    )
    return {
        "Memories, first page": ("records", {"limit": PAGE}),
        "Memories, a page near the end": ("records", {"limit": PAGE, "cursor": last_cursor}),
        "Timeline": ("records", {"limit": 25, "kinds": "fact", "validity": "ended"}),
        "What changed lately": ("changes", {"limit": 12}),
        "Conversations": ("sessions/browse", {"limit": PAGE}),
        "The end of a long conversation": (
            "sessions/long/messages",
            {"limit": PAGE, "start": last},
        ),
        "Files": ("files", {"limit": PAGE}),
        "Graph": ("graph", {"limit": 100}),
        "Decisions": ("decisions", {"limit": PAGE}),
        "Counts by kind": ("storage", {}),
    }


def compare(memory: Memory, sizes: tuple[int, int], rounds: int) -> None:
    app = create_app(memory, settings=ServerSettings(requests_per_minute=0))
    headers = {"authorization": f"Bearer {memory.keys.create('default')[0]}"}
    asked = {size: requests(memory.user(str(size))) for size in sizes}
    print(f"| List | Among {sizes[0]:,} | Among {sizes[1]:,} | Ratio |\n|---|---|---|---|")
    with TestClient(app, base_url="http://localhost", headers=headers) as client:
        for name in asked[SMALL]:
            times = {size: [] for size in sizes}
            for size in sizes * rounds:
                path, query = asked[size][name]
                url, whose = f"/v1/{path}", {"user": size}
                if path == "sessions/browse":
                    took, answer = timed(client.post, url, params=whose, json=query)
                else:
                    took, answer = timed(client.get, url, params=query | whose)
                answer.raise_for_status()
                times[size].append(took)
            few, many = map(statistics.median, times.values())
            print(f"| {name} | {few:.0f} ms | {many:.0f} ms | {many / few:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep and reuse the file")
    options = parser.parse_args()
    if options.records <= SMALL:
        parser.error(f"--records must be above {SMALL}")
    settings, sizes = Settings(background_jobs=False, durable=False), (SMALL, options.records)
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory(
            Path(options.keep or folder, "lists.db"), embedder=None, settings=settings
        ) as memory,
    ):
        for size in sizes:
            if not (scope := memory.user(str(size))).sessions.list(limit=1):
                fill(scope, size)
        compare(memory, sizes, options.rounds)


if __name__ == "__main__":
    main()
