"""What the writers do, and what must hold after they are killed. Each has a tenant of its own."""

import io
import json
import re
import time
from collections import Counter
from contextlib import closing
from datetime import timedelta
from functools import cache
from unittest.mock import patch

from tests.filling import fill
from tests.helpers import assistant, day, texts, user
from tests.transfer.lives import scope_of
from tests.upkeep.patients import sql
from wellkept import Memory, Settings
from wellkept._storage.copying import copy_database
from wellkept._storage.migrations import Migration
from wellkept._storage.opening import open_backend
from wellkept._storage.postgres import backend as postgres
from wellkept._storage.query import Query
from wellkept._storage.sqlite import backend as sqlite
from wellkept._storage.sqlite.drafts import new_database
from wellkept.testing import HashEmbedder, ScriptedModel

ANIMALS = ["otter", "heron", "gecko", "llama", "bison", "moose", "finch", "shrew", "tapir", "zebu"]


class Workload:
    """By default, a kill leaves exactly the records of before the call in flight, or of after."""

    aims = None  # the calls in which to kill; None for all but the opening
    background = False
    may_be_watched = True  # by a process that has the database open throughout

    def __init__(self, url, tenant, folder):
        self.url, self.tenant, self.folder = url, tenant, folder
        self.now = day(1)

    def prepare(self):
        """Runs once for all the writers of a database, before they start."""

    def calls(self):
        yield "open"
        self.memory = self.open(background=self.background)
        for name in self.script(self.memory, scope_of(self.memory, tenant=self.tenant)):
            yield name
            self.now += timedelta(seconds=1)
        yield "end"

    def open(self, *, background=False, **options):
        settings = Settings(
            background_jobs=background,
            summary_after_messages=6,
            extraction_batch=2,
            job_lease=0.3,
            job_backoff=0,
            job_attempts=50,  # on a busy machine so short a lease also runs out in the living
        )
        options = {"embedder": HashEmbedder(32), **options}
        return Memory(self.url, settings=settings, clock=lambda: self.now, **options)

    def stored(self, memory):
        """Without serials, which depend on when the vectors were stored."""
        with memory._runtime.backend.read() as tables:
            return [
                {name: getattr(record, name) for name in record.__slots__ if name != "serial"}
                for audience in tables.audiences.list(self.tenant)
                for record in tables.records.find(Query([audience], {}))
            ]

    def check_remains(self):
        """Before anything opens the database again."""

    def check(self, memory, before, after):
        """Returns how much of the call in flight was kept."""
        found = self.stored(memory)
        assert found in (before, after), "A write is lost or half-applied."
        return "none" if found == before else "all"

    def check_recovered(self, memory, final):
        """After the jobs have run."""


class Writes(Workload):
    background = True

    def script(self, memory, alice):
        chat, calls = alice.session("s"), [{"tool": name, "success": True} for name in "ab"]
        for animal in ANIMALS[:2]:
            yield "add"
            said = chat.add([(user, assistant)[n % 2](f"My {animal}, {n}") for n in range(8)])
            yield "remember"
            fact = alice.remember(f"Keeps a {animal}", key="pet", source=said[0].id)
            yield "remember"
            alice.remember(f"We have a {animal}", key="pet", visibility="project")
            yield "profile"
            alice.profile.update(name=animal, timezone="Asia/Kolkata", shoes=40)
            yield "entity"
            alice.entities.add_fact(f"{animal} Ltd", f"Breeds {animal}")
            yield "edge"
            alice.graph.add("Ann", "works_at", f"{animal} Farm")
            yield "file"
            alice.files.write("pets/notes/today.md", animal * 2000)
            yield "value"
            alice.values.set("pet", animal, tags=["pets"])
            yield "correction"
            alice.corrections.record(input=animal, field="pet", original="cat", corrected=animal)
            yield "tool"
            alice.tool_memory.record("feed", {"diet": animal}, query=animal, outcome="success")
            yield "procedure"
            alice.procedures.record(f"Feed the {animal}", [{**c, "arguments": {}} for c in calls])
            yield "goal"
            goal = alice.goals.create(f"House the {animal}", steps=[*ANIMALS])
            yield "claim"
            step = goal.claim()
            yield "complete"
            goal.complete(step.id, token=step.token)
            yield "retract"
            alice.facts.retract(fact.id)


class Creation(Writes):
    """Both writers race to make the tables."""

    aims = ("open",)
    may_be_watched = False


class Erases(Workload):
    aims = ("forget", "delete session", "erase", "erase tenant")

    def script(self, memory, alice):
        yield "fill"
        bob = scope_of(memory, "bob", self.tenant)
        ids = fill(alice, "otter")
        for scope in (alice, bob):
            scope.remember(f"{scope.user} shares an otter", visibility="project")
            scope.learnings.save("An otter bites", visibility="tenant")
        for scope in (alice, bob):  # so that each one's messages quote the other's records
            scope.session("s").add(user(f"Otters?\n{scope.context('otter').recalled}"))
        for kind in ("entity", "goal", "message"):
            yield "forget"
            alice.forget(ids[kind])
        yield "delete session"
        alice.session("otter-chat").delete()
        yield "erase"
        alice.erase()
        yield "erase tenant"
        memory.erase_tenant(self.tenant)


class Jobs(Workload):
    """Each message states one fact. Each writer also runs the other's jobs."""

    aims = ("flush",)

    def open(self, **options):
        def answer(request):
            time.sleep(0.002)
            said = re.findall(r"(\d+)\. user: I own a (\w+)", request.messages[-1]["content"])
            facts = [{"message": int(n), "text": f"Owns a {animal}"} for n, animal in said]
            return {"facts": facts} if request.schema else "They listed their animals."

        return super().open(model=ScriptedModel(default=answer), **options)

    def script(self, memory, alice):
        for some in (ANIMALS[:4], ANIMALS[4:8], ANIMALS[8:]):
            yield "add"
            alice.session("s").add([user(f"I own a {animal}.") for animal in some])
            yield "flush"
            memory.flush()

    def check(self, memory, before, after):
        alice = scope_of(memory, tenant=self.tenant)
        said = [[one["text"] for one in s if one["kind"] == "message"] for s in (before, after)]
        assert texts(alice.session("s").messages()) in said, "A write is lost or half-applied."
        status, facts = alice.extraction.status(), len(alice.facts.list())
        assert status.done == status.kept == facts, "A job's result is half-applied."
        claimed = "SELECT count(*) FROM jobs WHERE token IS NOT NULL AND tenant = "
        return "a claimed job" if sql(self.url, f"{claimed}'{self.tenant}'")[0][0] else "no claim"

    def check_recovered(self, memory, final):
        alice = scope_of(memory, tenant=self.tenant)
        owned = ANIMALS[: len(alice.session("s").messages())]
        assert sorted(texts(alice.facts.list())) == sorted(f"Owns a {one}" for one in owned)
        assert alice.extraction.status().kept == len(owned), "A message was learned from twice."
        assert {one.method for one in alice.session("s").summaries.list()} <= {"model"}


class Imports(Workload):
    """A restore is one transaction. Other imports keep whole parts, and go on when run again."""

    def script(self, memory, alice):
        for name, content in _files(self.tenant).items():
            yield name
            alice.import_(io.BytesIO(content.encode()), name=name)

    def stored(self, memory):
        return Counter((one["kind"], one["text"]) for one in super().stored(memory))

    def check(self, memory, before, after):
        found, alice = self.stored(memory), scope_of(memory, tenant=self.tenant)
        assert before <= found <= after, "A write is lost."
        for session in alice.sessions.list():
            assert session.messages == len(alice.session(session.id).messages()) in (2, 8)
        if found in (before, after):
            return "none" if found == before else "all"
        assert ("goal", "House the stoat") not in after - before, "A restore is half-applied."
        return "whole parts"

    def check_recovered(self, memory, final):
        list(self.script(memory, scope_of(memory, tenant=self.tenant)))
        assert self.stored(memory) == final, "Importing again gave another result."


class Upgrades(Workload):
    """An old database meets a release with one more migration and a new analyzer and embedder."""

    aims = ("open", "flush")
    may_be_watched = False
    step = Migration(
        1,
        "archive",
        (
            "CREATE TABLE archive (id TEXT, text TEXT)",
            *["INSERT INTO archive SELECT id, text FROM records"] * 40,
            "CREATE INDEX archive_by_id ON archive (id)",
        ),
    )

    def prepare(self):
        with closing(open_backend(self.url, Settings(durable=False))) as backend:
            copy_database(_old_database()._runtime.backend, backend, lambda *_: None)

    def open(self, **options):
        with (
            patch.object(sqlite, "MIGRATIONS", (*sqlite.MIGRATIONS, self.step)),
            patch.object(postgres, "MIGRATIONS", (*postgres.MIGRATIONS, self.step)),
        ):
            return super().open(reembed=True, **options)

    def script(self, memory, alice):
        yield "flush"
        memory.flush()

    def check_remains(self):
        self.migrated = bool(sql(self.url, "SELECT 1 FROM migrations WHERE name = 'archive'"))

    def check(self, memory, before, after):
        # Opening would have failed on a table that its migration's record does not account for.
        [(copies, records)] = sql(
            self.url, "SELECT count(*), (SELECT count(*) FROM records) FROM archive"
        )
        assert copies == 40 * records, "The migration did not run exactly once."
        assert self.stored(memory) == after, "A record changed."
        return "the migration" if self.migrated else "none"

    def check_recovered(self, memory, final):
        assert scope_of(memory, tenant=self.tenant).search("otter")


class Backups(Workload):
    aims = ("backup",)

    def script(self, memory, alice):
        yield "fill"
        fill(alice, "otter")
        for _ in range(3):
            yield "backup"
            with new_database(self.folder / self.tenant, replace=True) as target:
                copy_database(memory._runtime.backend, target, lambda *_: None)

    def check(self, memory, before, after):
        super().check(memory, before, after)
        if not (file := self.folder / self.tenant).exists():
            return "no file"
        assert sql(file, "PRAGMA integrity_check") == [("ok",)]
        with Memory(file, embedder=None) as backup:
            assert self.stored(backup) == after, "The backup is not whole."
        return "a whole file"


@cache
def _files(tenant):
    with Memory(":memory:", embedder=None, clock=lambda: day(1)) as memory:
        fill(alice := scope_of(memory, tenant=tenant), "stoat")
        export = "".join(alice.export())
    messages = [user(f"{one} {n}", session=one) for one in ANIMALS[:6] for n in range(8)]
    facts = [f"Owns a {one},pet,2024-01-{n + 10}" for n, one in enumerate(ANIMALS)]
    return {
        "chats.jsonl": "\n".join(map(json.dumps, messages)),
        "export.jsonl": export,
        "facts.csv": "\n".join(["text,key,date", *facts]),
    }


@cache
def _old_database():
    settings = Settings(background_jobs=False)
    memory = Memory(":memory:", embedder=HashEmbedder(16), settings=settings, clock=lambda: day(1))
    for tenant in TENANTS:
        fill(scope_of(memory, tenant=tenant), "otter")
    memory.flush()
    with memory._runtime.backend.write() as tables:
        tables.set_meta("analyzer", "0")
        tables.connection.run("UPDATE entries SET terms = x''")
    return memory


TENANTS = ("one", "two")
WORKLOADS = {
    "writes": Writes,
    "jobs": Jobs,
    "imports": Imports,
    "erases": Erases,
    "creation": Creation,
    "upgrades": Upgrades,
    "backups": Backups,
}


def warm_up():
    """Do once in the parent what every child would do."""
    for tenant in TENANTS:
        _files(tenant)
    for kind in (Imports, Jobs):
        work = kind(":memory:", TENANTS[0], None)
        list(work.calls())
        work.memory.close()
