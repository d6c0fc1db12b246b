"""Peak memory of `wellkept import` on a large, generated ChatGPT export. Needs Linux or macOS.

python -m benchmarks.import_memory --megabytes 500 --embedder none
"""

import argparse
import json
import random
import resource
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MESSAGES = 20  # in a conversation


def conversation(number, chance, sentences, results):
    """Returns it with the number of characters that are dialogue."""
    mapping, parent, dialogue = {}, None, 0
    for n in range(MESSAGES):
        is_reply = n % 2
        text = " ".join(chance.choices(sentences, k=20 if is_reply else 3))
        sources = [
            {"snippet": " ".join(chance.choices(sentences, k=6))} for _ in range(results * is_reply)
        ]
        message = {
            "author": {"role": "assistant" if is_reply else "user"},
            "create_time": 1_700_000_000 + number * 3600 + n,
            "content": {"content_type": "text", "parts": [text]},
            "metadata": {"search_results": sources},
        }
        mapping[f"{number}-{n}"] = {"parent": parent, "message": message}
        parent, dialogue = f"{number}-{n}", dialogue + len(text)
    return {"id": f"c{number}", "current_node": parent, "mapping": mapping}, dialogue


def write_export(path, size, results):
    chance = random.Random(0)
    words = [
        "".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 9)))
        for _ in range(50_000)
    ]
    drawn = chance.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=700_000)
    sentences = [" ".join(drawn[n : n + 14]).capitalize() + "." for n in range(0, len(drawn), 14)]
    count = dialogue = 0
    with path.open("wb") as file:
        while file.tell() < size:
            one, characters = conversation(count, chance, sentences, results)
            file.write((b"," if count else b"[") + json.dumps(one).encode())
            count, dialogue = count + 1, dialogue + characters
        file.write(b"]")
    return count * MESSAGES, dialogue


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--embedder", default="none")
    parser.add_argument("--results", type=int, default=12, help="web results in each reply")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "conversations.json")
        messages, dialogue = write_export(export, options.megabytes * 10**6, options.results)
        command = [sys.executable, "-m", "wellkept", "import", export, "--json"]
        command += ["--db", Path(folder, "memory.db"), "--embedder", options.embedder]
        started = time.monotonic()
        report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        elapsed, size = time.monotonic() - started, export.stat().st_size
    if report["added"] != {"message": messages}:
        sys.exit(f"Expected {messages} messages, but added {report['added']}.")
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(
        f"export: {size / 1e6:.0f} MB, {messages:,} messages, {dialogue / 1e6:.0f} MB of dialogue"
    )
    print(f"peak resident memory: {peak / 1e6:.0f} MB, with --embedder {options.embedder}")
    print(f"time: {usage.ru_utime + usage.ru_stime:.0f} s of processor, {elapsed:.0f} s in all")


if __name__ == "__main__":
    main()
