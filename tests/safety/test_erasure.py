"""When `erase()` returns, nothing of the user is left: in tables, files, Redis or the process."""

import json
import subprocess
from pathlib import Path

import pytest
from starlette.testclient import TestClient

from tests.backends import require
from tests.helpers import assistant, python, user
from tests.postgres_server import PostgresServer
from tests.safety import traces
from tests.safety.traces import found_in, leave_traces, needles, neighbour, rows_by_table
from wellkept import Memory, Settings
from wellkept._core.kinds import RECORD_KINDS
from wellkept._storage.contract import AUDIENCE_TABLES
from wellkept.errors import StorageError
from wellkept.server import create_app
from wellkept.testing import HashEmbedder, ScriptedModel

WORD = traces.odd_word(0)
NOBODYS_TABLES = {"meta", "migrations", "made_by_wellkept", "mirrors"}
MARKS = {"recent_erasures", "last_erase", "unscrubbed"}


@pytest.fixture
def opened(open_memory):
    quiet = {"background_jobs": False, "summary_after_messages": 6}
    return lambda **more: open_memory(**traces.options(WORD), **quiet, **more)


def lasting(tables):
    """Without counters, which only tell that something was written and removed."""
    kept = {name: rows for name, rows in tables.items() if name not in ("removals", "meta")}
    kept["audiences"] = [{**row, "seq": 0, "epoch": ""} for row in tables["audiences"]]
    kept["meta"] = [row for row in tables["meta"] if row["name"] not in MARKS]
    return {name: sorted(map(str, rows)) for name, rows in kept.items()}


@pytest.mark.parametrize("whom", ["user", "tenant"])
def test_every_table_is_as_if_they_had_never_been(opened, url, redis_server, whom):
    memory = opened(redis=redis_server.url)
    tenant = "acme" if whom == "user" else f"{WORD}-inc"
    theirs = neighbour(memory, "acme")
    memory.flush()
    before = rows_by_table(url)
    scope = leave_traces(memory, WORD, tenant, theirs)
    with TestClient(create_app(memory), base_url="http://localhost") as client:
        key = memory.keys.create(tenant, user=WORD)[0]
        headers = {"authorization": f"Bearer {key}", "idempotency-key": WORD}
        assert client.post("/v1/facts", json={"text": WORD}, headers=headers).status_code == 200
        full = rows_by_table(url)
        wanted = needles(WORD, before, full)

        # A new table or kind fails here, until `leave_traces` puts something in it.
        assert full.keys() - NOBODYS_TABLES == set(AUDIENCE_TABLES)
        assert all(WORD in str(full[table]) for table in AUDIENCE_TABLES)
        assert {row["kind"] for row in full["records"]} == set(RECORD_KINDS)
        assert WORD in str(redis_server.contents())
        if is_file := not url.startswith("postgresql"):
            assert found_in(traces.file_bytes(Path(url).parent), wanted) == set(wanted)

        scope.erase() if whom == "user" else memory.erase_tenant(tenant)
        assert client.get("/v1/facts", headers=headers).status_code == 401
    assert memory.flush().ok
    after = rows_by_table(url)
    assert lasting(after) == lasting(before)
    assert WORD not in str(after)
    assert [key for key in redis_server.contents() if ":limit:" not in key] == []
    if is_file:
        assert found_in(traces.file_bytes(Path(url).parent), wanted) == set()


def test_what_is_kept_for_others_neither_names_its_author_nor_holds_their_inputs(memory, url):
    scope = memory.user(WORD, project="p", grants=traces.ALL)
    (said,) = scope.session(WORD).add(user(f"Ship on Friday, says {WORD}"))
    for visibility in ("project", "tenant", "global"):
        where = {"visibility": visibility}
        cited = {"source": said.id, **where}
        scope.remember("Ship on Friday", **cited)
        scope.learnings.save("Test first", **where)
        scope.corrections.record(input=WORD, field="day", original=1, corrected=2, **where)
        scope.decisions.record_outcome(scope.decisions.log("Ship", **where).id, "Shipped")
        scope.patterns.record("ship", "By sea", **where)
        scope.procedures.record(WORD, traces.CALLS, **cited)
        scope.tool_memory.record("look", {"n": 1}, query=WORD, outcome="success", **cited)
        scope.values.set("day", "Friday", **where)
        for text in ("one", "two"):
            scope.files.write(f"@{visibility}/plan.md", text)
    bob = memory.user("bob", project="p")
    bob.session("s").add(bob.context("When do we ship?").messages())
    shared = {one.id for one in bob._access.find(None) if one.audience.visibility != "user"}
    assert WORD in str(bob.session("s").history())
    scope.erase(keep_shared=True)
    assert shared <= {one.id for one in bob._access.find(None)}
    assert WORD not in str(rows_by_table(url))


def test_no_object_in_either_process_keeps_anything(url):
    code = "import sys; from tests.safety.traces import *; report_on_caches(sys.argv[1])"
    with python(code, url, cwd=Path(__file__).parents[2]) as child:
        before, after = map(json.loads, child.stdout)
    assert {"text", "ids", "vectors"} <= set(before)
    assert after == []


class Interrupting(HashEmbedder):
    """An embedder and a chat model that call `meanwhile` once, in the middle of their work."""

    def __init__(self, answer):
        super().__init__()
        self.meanwhile = None
        self.model = ScriptedModel(default=lambda request: self._answer(answer, request))

    def embed(self, texts, *, query=False):
        self._interrupt("embedder")
        return super().embed(texts, query=query)

    def _answer(self, answer, request):
        self._interrupt(
            "summary" if not request.schema else next(iter(request.schema["properties"]))
        )
        return answer(request)

    def _interrupt(self, step):
        if self.meanwhile and self.meanwhile[0] == step:
            action, self.meanwhile = self.meanwhile[1], None
            action()


@pytest.mark.parametrize("comes_back", [False, True])
@pytest.mark.parametrize(
    ("work", "step"),
    [
        *(("flush", step) for step in ("embedder", "facts", "summary")),
        *(("consolidate", step) for step in ("embedder", "verdicts")),
    ],
)
def test_work_in_progress_brings_nothing_back(open_memory, url, work, step, comes_back):
    def answer(request):
        reply = {"facts": [{"message": 1, "text": f"Keeps a {WORD}"}]}
        reply["verdicts"] = [{"pair": 1, "keep": "a"}]
        return reply if request.schema else f"All about the {WORD}."

    def erase():
        eraser.user("ann").erase()
        if comes_back:  # under the same names and serials, which a stale result must not take
            eraser.user("ann").session("s").add([user("Hello again"), assistant("Hello")] * 3)

    parts = Interrupting(answer)
    options = {"background_jobs": False, "summary_after_messages": 4}
    memory, eraser = open_memory(embedder=parts, model=parts.model, **options), open_memory()
    ann = memory.user("ann")
    ann.session("s").add([user(f"I keep a {WORD}."), assistant(f"A fine {WORD}.")] * 3)
    for ending in ("every day", "every single day", "at dawn"):
        ann.remember(f"Walks the {WORD} in the old park {ending}")
    parts.meanwhile = step, erase
    memory.flush() if work == "flush" else memory.consolidate(use_model=True)
    assert parts.meanwhile is None
    assert memory.flush().ok
    tables = rows_by_table(url)
    assert WORD not in str(tables)
    if comes_back:
        assert {row["kind"] for row in tables["records"]} == {"session", "message"}
        assert len({row["vectors"] for row in tables["entries"]}) == 2
    else:
        assert [name for name in AUDIENCE_TABLES if tables[name]] == []


def test_an_answer_that_an_erase_overtook_is_not_kept_for_a_repeat(memory, url):
    author = memory.user(WORD, project="p")
    decision = author.decisions.log(WORD, visibility="project")
    memory.events.subscribe(lambda _: author.erase(), "memory_created")  # once the outcome is in
    key = memory.keys.create("default", user="bob", projects=["p"])[0]
    headers = {"authorization": f"Bearer {key}", "idempotency-key": "1"}
    client = TestClient(create_app(memory), base_url="http://localhost", headers=headers)
    path = f"/v1/decisions/{decision.id}/outcomes?project=p"
    assert client.post(path, json={"outcome": "Fine"}).json()["decision"] == WORD
    assert WORD not in str(rows_by_table(url))
    assert client.post(path, json={"outcome": "Fine"}).json()["error"]["code"] == "already_done"


READER = """
import sqlite3, sys
connection = sqlite3.connect(sys.argv[1], isolation_level=None)
connection.execute("BEGIN")
print(connection.execute("SELECT count(*) FROM records").fetchone(), flush=True)
sys.stdin.read()
"""


def test_it_does_not_return_while_another_process_reads_the_old_pages(tmp_path):
    with Memory(tmp_path / "a.db", embedder=None, settings=Settings(lock_timeout=0.2)) as memory:
        ann = memory.user("ann")
        ann.remember(WORD)
        with python(READER, tmp_path / "a.db", stdin=subprocess.PIPE) as reader:
            assert reader.stdout.readline() == "(1,)\n"
            with pytest.raises(StorageError, match="Erase again"):
                ann.erase()
            assert ann.facts.list() == []
            assert WORD.encode() in traces.file_bytes(tmp_path)
        assert ann.erase() == {}
        assert WORD.encode() not in traces.file_bytes(tmp_path)


def test_a_shared_mirror_loses_their_rows_and_stays_in_use(postgres, postgres_url):
    require(postgres.sql("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"), "pgvector")
    settings = Settings(background_jobs=False, pgvector_above=20)
    with Memory(postgres_url, embedder=HashEmbedder(), settings=settings) as memory:
        ann, bob = (memory.user(name, project="p") for name in ("ann", "bob"))
        hers = [ann.remember(f"{WORD} {n}", visibility="project").id for n in range(30)]
        for number in range(60):
            bob.remember(f"Hay {number}", visibility="project")
        memory.flush()
        before = rows_by_table(postgres_url)
        mirror = before["mirrors"][0]["name"]
        assert set(hers) <= {row["id"] for row in before[f"{mirror}_rows"]}
        ann.erase()
        after = rows_by_table(postgres_url)
        assert [one for one in hers if one in str(after)] == []
        assert len(after[f"{mirror}_passages"]) == 60
        counted = {next(iter(row.values())) for row in after[f"{mirror}_counts"]}
        assert counted == {term for row in after[f"{mirror}_rows"] for term in row["terms"]}
        assert bob.search("Hay 7")[0].text == "Hay 7"
        assert memory._runtime.index.nbytes == 0


def test_postgresql_keeps_the_bytes_until_a_full_vacuum_and_in_its_log(postgres_programs):
    def holders(server):
        server.sql("CHECKPOINT")
        files = (one for one in server.data.rglob("*") if one.is_file())
        holding = (one for one in files if WORD.encode() in one.read_bytes())
        return {one.relative_to(server.data).parts[0] for one in holding}

    with (
        PostgresServer(postgres_programs[0]) as server,
        Memory(server.url, embedder=None) as memory,
    ):
        memory.user("bob").remember("Stays")
        memory.user(WORD).remember(WORD)
        server.sql("ANALYZE")
        memory.user(WORD).erase()
        assert holders(server) == {"base", "pg_wal"}
        tables = server.sql("SELECT schemaname || '.' || relname FROM pg_stat_user_tables")
        server.sql(f"VACUUM FULL {', '.join(name for (name,) in tables)}")
        assert holders(server) == {"pg_wal"}
