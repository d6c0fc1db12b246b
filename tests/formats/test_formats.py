"""What every earlier release stored still opens. `python -m tests.formats` adds a specimen."""

import json
import shutil

import pytest

from tests.backends import empty_database
from tests.formats.specimen import FOLDER, KEY, PARROT, SCHEMA, open_specimen, scripted_model
from tests.helpers import texts, user
from tests.transfer.lives import scope_of, view
from tests.upkeep.patients import sql
from wellkept._core.kinds import RECORD_KINDS
from wellkept._doctor.examination import Examination
from wellkept._memory import runtime_of
from wellkept._storage.migrations import FORMAT_VERSION
from wellkept._storage.query import Query
from wellkept._stores.keys import verify_key
from wellkept._transfer.lines import VERSION

SPECIMENS = sorted(FOLDER.glob("database-*-export-*"))
NOT_EXPORTED = {"file_passage", "api_key", "receipt"}

each_specimen = pytest.mark.parametrize("specimen", SPECIMENS, ids=lambda one: one.name)


def exported(specimen):
    lines = (specimen / "export.jsonl").read_bytes().split(b"\n")[1:-2]
    return {one["id"]: (one["kind"], one.get("text", "")) for one in map(json.loads, lines)}


def stored(memory):
    with memory._runtime.backend.read() as tables:
        records = tables.records.find(Query(tables.audiences.list(), {}))
    return {one.id: (one.kind, one.text) for one in records if one.kind not in NOT_EXPORTED}


def load(specimen, url):
    if schema := url.partition("?schema=")[2]:
        sql(url, (specimen / "postgres.sql").read_bytes().decode().replace(SCHEMA, schema))
    else:
        shutil.copyfile(specimen / "memory.sqlite", url)


def layout(url):
    if not (schema := url.partition("?schema=")[2]):
        return sql(url, "SELECT name, sql FROM sqlite_master ORDER BY name")
    columns = "table_name, column_name, data_type, is_nullable, generation_expression"
    ours = f"information_schema.columns WHERE table_schema = '{schema}'"
    rows = sql(url, f"SELECT {columns} FROM {ours}")
    indexes = sql(url, f"SELECT indexdef FROM pg_indexes WHERE schemaname = '{schema}'")
    return set(rows), {definition.replace(schema, "") for (definition,) in indexes}


def test_every_version_has_a_specimen():
    databases, exports = zip(*(one.name.split("-")[1::2] for one in SPECIMENS), strict=True)
    assert set(map(int, databases)) == set(range(1, FORMAT_VERSION + 1))
    assert set(map(int, exports)) == set(range(1, VERSION + 1))


def test_the_newest_has_every_kind_of_record():
    newest = FOLDER / f"database-{FORMAT_VERSION}-export-{VERSION}"
    kinds = {kind for kind, _ in exported(newest).values()}
    assert kinds | NOT_EXPORTED == set(RECORD_KINDS)


@each_specimen
def test_its_database_opens_whole(specimen, url):
    load(specimen, url)
    with open_specimen(url, model=scripted_model()) as memory:
        assert stored(memory) == exported(specimen)
        assert verify_key(runtime_of(memory), KEY).user == "bob"
        assert [job.kind for job in memory.jobs.list()] == ["extraction"]
        findings = Examination(url=url, repair=False).run()
        assert [one for one in findings if one.status == "problem"] == []

        alice = scope_of(memory)
        for query in ("Kiwi", "Which bird is my pet?"):  # by its terms, and by its vectors
            assert PARROT in texts(alice.search(query, limit=2))
        alice.session("pets").add(user("It eats walnuts."))
        assert memory.flush().ok
        assert texts(alice.search("walnuts", limit=1)) == ["It eats walnuts."]


@each_specimen
def test_its_messages_gain_their_statements_in_the_background(specimen, url):
    load(specimen, url)
    with open_specimen(url, model=scripted_model()) as memory:
        assert memory.flush().ok
        with runtime_of(memory).backend.read() as tables:
            assert tables.statements.unread(1) == []
        assert PARROT in texts(scope_of(memory).statements.list())


@each_specimen
def test_its_export_restores_to_what_its_database_holds(specimen, url, tmp_path):
    load(specimen, original := str(tmp_path / "original.db"))
    with open_specimen(original, embedder=None) as old, open_specimen(url, embedder=None) as new:
        assert new.import_tenant("default", specimen / "export.jsonl").broken == 0
        assert stored(new) == exported(specimen)
        assert view(scope_of(new)) == view(scope_of(old))


@each_specimen
def test_its_tables_become_those_of_a_new_database(request, specimen, url, tmp_path):
    """So that a migration cannot be edited, where one should be added."""
    load(specimen, url)
    with empty_database(request, "postgres" if "://" in url else "sqlite") as other:
        fresh = other if "://" in url else str(tmp_path / "fresh.db")
        for one in (url, fresh):
            open_specimen(one, embedder=None).close()
        assert layout(url) == layout(fresh)
