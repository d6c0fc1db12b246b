"""Memory and time of `wellkept import` on a large, generated ChatGPT export. Needs Linux or macOS.

    python -m benchmarks.import_memory --megabytes 500

It runs to its end with no embedder. With `--embed 1000` it has the default one, and is interrupted
once that many messages have their vectors, since embedding them all would take hours.
"""

import argparse
import json
import random
import resource
import sqlite3
import string
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

_LONGEST_CONVERSATION = 2000  # messages
_LONGEST_MESSAGE = 2000  # sentences


def skewed(chance, median, most):
    """Most conversations and messages are short, and a few are very long."""
    return min(most, 1 + int(median * chance.lognormvariate(0, 1.2)))


def conversation(number, chance, sentences):
    """Returns it with the number of characters that are dialogue."""
    mapping, parent, dialogue = {}, None, 0
    for n in range(2 * skewed(chance, 5, _LONGEST_CONVERSATION // 2)):
        is_reply = n % 2
        length = skewed(chance, 15 if is_reply else 2, _LONGEST_MESSAGE)
        text = " ".join(chance.choices(sentences, k=length))
        sources = [
            {"snippet": " ".join(chance.choices(sentences, k=6))} for _ in range(5 * is_reply)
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


def write_export(path, size):
    chance = random.Random(0)
    words = [
        "".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 9)))
        for _ in range(50_000)
    ]
    drawn = chance.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=700_000)
    sentences = [" ".join(drawn[n : n + 14]).capitalize() + "." for n in range(0, len(drawn), 14)]
    count = messages = dialogue = 0
    with path.open("wb") as file:
        while file.tell() < size:
            chat, characters = conversation(count, chance, sentences)
            file.write((b"," if count else b"[") + json.dumps(chat).encode())
            count, dialogue = count + 1, dialogue + characters
            messages += len(chat["mapping"])
        file.write(b"]")
    return messages, dialogue


def count(database, rows):
    with closing(sqlite3.connect(f"file:{database}?mode=ro", uri=True)) as connection:
        return connection.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]


def run_import(export, database, embed):
    """Returns how many records it embedded."""
    command = [sys.executable, "-u", "-m", "wellkept", "import", export, "--db", database]
    if not embed:
        subprocess.run([*command, "--embedder", "none"], check=True)
        return 0
    with subprocess.Popen([*command, "--embedder", "local"], stdout=subprocess.PIPE) as process:
        if not process.stdout.readline():  # its report comes between storing and embedding
            sys.exit("The import failed.")
        entries, embedded = count(database, "entries"), 0
        while embedded < embed and process.poll() is None:
            time.sleep(3)
            embedded = entries - count(database, "entries WHERE vectors IS NULL")
        process.terminate()
    return embedded


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--embed", type=int, default=0, help="messages to embed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        export, database = Path(folder, "conversations.json"), Path(folder, "memory.db")
        messages, dialogue = write_export(export, options.megabytes * 10**6)
        embedded = run_import(export, database, options.embed)
        stored, size = count(database, "records WHERE kind = 'message'"), export.stat().st_size
    if stored != messages or embedded < min(options.embed, messages):
        sys.exit(f"Of {messages} messages, {stored} were stored and {embedded} embedded.")
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(
        f"export: {size / 1e6:.0f} MB, {messages:,} messages, {dialogue / 1e6:.0f} MB of dialogue"
    )
    print(f"peak resident memory: {peak / 1e6:.0f} MB, with {embedded:,} messages embedded")
    print(f"processor time: {usage.ru_utime + usage.ru_stime:.0f} s")


if __name__ == "__main__":
    main()
