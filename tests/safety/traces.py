"""A user who leaves traces everywhere, and the places to look for them."""

import gc
import json
import random
import sqlite3
import string
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import numpy as np

from tests.filling import fill
from tests.helpers import assistant, user
from tests.transfer.samples import load
from wellkept import Grants, Memory, Settings
from wellkept._core.records import VISIBILITIES
from wellkept._recall.cache import ERASE_CHECK_INTERVAL
from wellkept._stores.adapted.items import ItemPayload, Items, place_of
from wellkept.integrations import mem0
from wellkept.testing import HashEmbedder, ScriptedModel

ALL = Grants(write=VISIBILITIES, share_patterns=True)
_QUIET = Settings(background_jobs=False, summary_after_messages=6)
CALLS = [{"tool": name, "arguments": {}} for name in ("look", "book")]


def odd_word(seed):
    """Made when it is needed, so that no module holds it."""
    return "".join(random.Random(seed).choices(string.ascii_lowercase, k=9)) + "q"


def options(word):
    """For a `Memory` whose model finds the user's name in whatever they say."""
    backwards = word[::-1]

    def answer(request):
        name = backwards[::-1].title()
        found = {"profile": [{"message": 1, "field": "name", "value": name}]}
        return found if request.schema else f"They spoke of {name}."

    return {"embedder": HashEmbedder(), "model": ScriptedModel(default=answer)}


def neighbour(memory, tenant):
    """Someone who shares, and stays. Returns the ids of what others can add to."""
    bob = memory.user("bob", tenant, project="p", grants=ALL)
    return (
        bob.patterns.record("feed", "Hay", visibility="global").id,
        bob.procedures.record("Feed it", CALLS, visibility="global").id,
        bob.decisions.log("Buy hay", visibility="global").id,
        bob.remember("Hay is dear", visibility="project").id,
    )


def leave_traces(memory, word, tenant, theirs):
    """The user's name, their agent's, and every record of theirs hold `word`."""
    scope = memory.user(word, tenant, agent=f"{word}-agent", project="p", grants=ALL)
    fill(scope, word)
    chat = scope.session(f"{word}-long")
    turns = [user(f"My name is {word.title()}.", name=word), assistant(f"Hello, {word}")]
    chat.add(turns * (memory.settings.summary_after_messages // 2 + 1))
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{word * 400}"}}
    chat.add(user([image]))
    scope.forget(chat.add(user(word, external_id=word))[0].id)
    for visibility in VISIBILITIES:
        where = {"visibility": visibility}
        scope.remember(f"Walks the {word} in the park every morning", topic=word, **where)
        scope.remember(f"Walks the {word} in the park every evening", metadata={word: 1}, **where)
        scope.learnings.save(f"A {word} kicks", **where)
        scope.corrections.record(input=word, field=word, original=1, corrected=word, **where)
        scope.decisions.record_outcome(scope.decisions.log(word, **where).id, word)
        scope.patterns.record(word, word, **where)
        scope.procedures.record(word, [*CALLS, {"tool": word}], **where)
        scope.tool_memory.record(word, {word: word}, query=word, outcome="success", **where)
        for lifetime in ("session", "project", "longterm"):
            scope.values.set(f"{word}-{lifetime}", word, lifetime=lifetime, tags=[word], **where)
            scope.values.get(f"{word}-{lifetime}", **where)
        folder = "" if visibility == "user" else f"@{visibility}/"
        path = scope.files.write(f"{folder}{word}/{word}.md", word).path
        edit = {"command": "str_replace", "path": path, "old_str": word, "new_str": word * 2}
        assert not scope.tools().call("memory", edit).is_error
    scope.files.delete(f"{word}/{word}.md")
    load(scope, f"# {word}\n\n" + f"A long note on the {word}. " * 40, f"{word}.md")
    scope.patterns.apply(theirs[0], outcome="failure")
    scope.procedures.record_outcome(theirs[1], "success")
    scope.decisions.record_outcome(theirs[2], word)
    load(scope, f"text,{word}\nOwns a {word},1\n", f"{word}.csv")
    mem0.Memory(memory, tenant).add(word, user_id=word, infer=False)
    fields = place_of(scope._access.check, (word,), word) | {"text": word, "searchable": True}
    Items(scope._access).write([(fields, ItemPayload(key=word, value={word: word}, ttl=None))])
    memory.keys.create(tenant, user=word, name=word)
    assert memory.flush().ok
    assert scope.profile.get().name == word.title()
    memory.consolidate(tenant=tenant, user=word)
    chat.add(user(f"I am allergic to peanuts and {word}."))
    scope.statements.dismiss(scope.statements.list()[0].id)
    assert memory.flush().ok
    chat.add(user(f"A {word} that no job has seen yet"))
    scope.context(f"What about the {word}?", session=chat)
    memory._runtime.model.requests.clear()
    return scope


def rows_by_table(url):
    """Whatever tables the database has, by its own catalogue."""
    if url.startswith("postgresql"):
        import psycopg

        (schema,) = parse_qs(urlsplit(url).query)["schema"]
        connection, prefix = psycopg.connect(url.partition("?")[0]), f"{schema}."
        listing = f"SELECT tablename FROM pg_tables WHERE schemaname = '{schema}'"
    else:
        connection, prefix = sqlite3.connect(url), ""
        listing = "SELECT name FROM sqlite_schema WHERE type = 'table'"
    with closing(connection):
        names = [name for (name,) in connection.execute(listing).fetchall()]
        cursors = {name: connection.execute(f"SELECT * FROM {prefix}{name}") for name in names}
        return {
            name: [dict(zip((c[0] for c in one.description), row, strict=True)) for row in one]
            for name, one in cursors.items()
        }


def needles(word, before, after):
    """The word, and the ids, terms and vectors of the entries that came in between."""
    new = [one for one in after["entries"] if one["id"] not in {e["id"] for e in before["entries"]}]
    return {
        "text": {word.encode(), word.title().encode()},
        "ids": {one["id"].encode() for one in new},
        "terms": {one["terms"] for one in new if len(one["terms"]) >= 12},
        "vectors": {one["vectors"][-32:] for one in new if one["vectors"]},
    }


def found_in(content, wanted):
    return {kind for kind, some in wanted.items() if any(one in content for one in some)}


def file_bytes(folder):
    """In a process of its own: closing a file here would release SQLite's locks on it."""
    code = "import sys; [sys.stdout.buffer.write(open(p, 'rb').read()) for p in sys.argv[1:]]"
    files = [one for one in Path(folder).iterdir() if one.is_file()]
    return subprocess.check_output([sys.executable, "-S", "-c", code, *files])


def heap_bytes():
    """Every text, byte string and array that a Python object still refers to."""
    gc.collect()
    waiting, seen, pieces = gc.get_objects(), set(), []
    while waiting:
        one = waiting.pop()
        if id(one) in seen or one is pieces or one is seen:
            continue
        seen.add(id(one))
        if type(one) is str:
            pieces.append(one.encode(errors="replace"))
        elif type(one) is bytes:
            pieces.append(one)
        elif type(one) is np.ndarray:
            pieces.append(one.tobytes())
        else:
            waiting += [*one, *one.values()] if type(one) is dict else gc.get_referents(one)
    return b"\0".join(pieces)


def report_on_caches(url):
    """Run in a process of its own. `other` stands for another worker, and never erases."""
    memory, other = (Memory(url, settings=_QUIET, **options(odd_word(0))) for _ in range(2))
    theirs = neighbour(memory, "acme")
    before = rows_by_table(url)
    scope = leave_traces(memory, odd_word(0), "acme", theirs)
    memory.flush()
    memory._runtime.model.requests.clear()
    there = other.user(scope.user, "acme", scope.agent, "p")
    there.session("s").working.store("plan", odd_word(0))
    there.search(odd_word(0))
    hidden = {
        kind: [one.hex() for one in some]
        for kind, some in needles(odd_word(0), before, rows_by_table(url)).items()
    }

    def report():
        content = heap_bytes()
        wanted = {kind: map(bytes.fromhex, some) for kind, some in hidden.items()}
        print(json.dumps(sorted(found_in(content, wanted))))

    report()
    scope.erase()
    del scope, there
    time.sleep(ERASE_CHECK_INTERVAL)
    other.user("someone", "elsewhere").context("Anything new?")
    report()
