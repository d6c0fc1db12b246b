import io
import json
import os
import stat

import pytest
from fastapi.testclient import TestClient

from tests.helpers import assistant, user
from tests.transfer.lives import Life, exported, scope_of
from wellkept import Grants
from wellkept._memory import runtime_of
from wellkept._transfer import exporting, markdown
from wellkept.errors import InvalidInput, StorageError
from wellkept.server import create_app


def test_the_format(alice):
    fact = alice.remember("Keeps bees\u2028", key="hobby")
    header, record, end = map(json.loads, exported(alice).splitlines())
    assert header.pop("exported_at").startswith("2024-06-01T12:00:00")
    assert header == {"format": "wellkept", "version": 1, "tenant": "default", "user": "alice"}
    assert (record["id"], record["text"], record["key"]) == (fact.id, fact.text, "hobby")
    assert record["recorded_at"] == fact.recorded_at.isoformat()
    assert end == {"end": True, "records": 1}


@pytest.mark.parametrize("format", ["jsonl", "markdown"])
def test_it_holds_nothing_of_others_and_nothing_unreadable(memory, clock, format):
    alice, bob = scope_of(memory), scope_of(memory, "bob")
    (source,) = bob.session("s").add(user("Whispered"))
    bob.remember("Standup at ten", visibility="project", source=source.id)
    bob.corrections.record(input="Whispered", field="f", original=1, corrected=2)
    alice.remember("Standup at ten", visibility="project")
    alice.remember("For the agent", visibility="agent")
    alice.remember("Fleeting", ttl=1)
    clock.advance(seconds=2)
    text = exported(alice, format)
    assert "Standup at ten" in text
    assert "For the agent" in text
    assert [word for word in ("bob", "Whispered", source.id, "Fleeting") if word in text] == []
    blind = memory.user("alice", agent="helper", project="apollo", grants=Grants(read={"project"}))
    assert "For the agent" not in exported(blind, format)


@pytest.mark.parametrize("named", [{}, {"project": "apollo"}, {"project": "other", "agent": "x"}])
def test_it_holds_all_that_an_erase_deletes(memory, named):
    grants = Grants(write={"user", "project", "agent", "tenant", "global"})
    for user_name, name in (("alice", "apollo"), ("alice", "zeus"), ("bob", "apollo")):
        scope = memory.user(user_name, "default", name, name, grants, private_to_project=True)
        for visibility in grants.write:
            scope.remember(f"By {user_name} in {name} for {visibility}", visibility=visibility)
    alice = memory.user("alice", grants=grants, **named)
    before = exported(alice).splitlines()[1:]
    assert "bob" not in "".join(before)
    file = io.BytesIO()
    assert alice.export_to(file) == alice.erase() == {"fact": 10}
    careful = alice.import_(io.BytesIO(file.getvalue()), dry_run=True)
    assert careful.broken and all("all_shared" in found.reason for found in careful.problems)
    assert alice.import_(io.BytesIO(file.getvalue()), all_shared=True).added == {"fact": 10}
    ids = [json.loads(line).get("id") for line in exported(alice).splitlines()[1:]]
    assert ids == [json.loads(line).get("id") for line in before]


def test_over_http_it_reaches_the_projects_and_agents_of_the_key(memory):
    for name in ("apollo", "zeus"):
        for visibility in ("project", "agent"):
            scope = memory.user("alice", agent=name, project=name)
            scope.remember(f"For the {visibility} {name}", visibility=visibility)
    whole = exported(memory.user("alice"))
    secret, _ = memory.keys.create("default", projects=["apollo"], agents=["zeus"])
    headers = {"authorization": f"Bearer {secret}"}
    with TestClient(create_app(memory), base_url="http://localhost", headers=headers) as client:
        lines = client.get("/v1/export?user=alice").text.splitlines()[1:-1]
        found = [json.loads(line)["text"] for line in lines]
        assert found == ["For the project apollo", "For the agent zeus"]
        client.post("/v1/erase?user=alice", json={})
        assert client.post("/v1/import?user=alice", content=whole).json()["added"] == {}
        report = client.post("/v1/import?user=alice&all_shared=true", content=whole).json()
        assert (report["added"], report["broken"]) == ({"fact": 2}, 2)


def test_a_tenant_export_hides_the_private_parts_of_other_tenants(memory):
    eve = scope_of(memory, "eve", "rival")
    (source,) = eve.session("s").add(user("Whispered"))
    eve.remember("Water is wet", visibility="global", source=source.id)
    eve.remember("Hers alone", visibility="global")
    scope_of(memory).remember("Water is wet", visibility="global")
    text = "".join(exporting.as_lines(exporting.of_tenant(runtime_of(memory), "default"), "jsonl"))
    assert "Water is wet" in text
    assert [word for word in ('"eve"', "rival", source.id, "Hers alone") if word in text] == []


def test_api_keys_are_not_exported(memory, alice):
    memory.keys.create("default")
    alice.remember("Keeps bees")
    assert memory.export_tenant("default", io.BytesIO()) == {"fact": 1}


def test_lines_are_one_snapshot_and_block_no_write(alice):
    alice.remember("Before")
    lines = alice.export()
    alice.remember("After")
    assert [json.loads(line).get("text") for line in lines] == [None, "Before", None]


def test_more_records_than_a_page(alice):
    alice.session("s").add([user(f"Line {n}") for n in range(450)])
    found = [json.loads(line) for line in exported(alice).splitlines()]
    assert [line["text"] for line in found if line.get("kind") == "message"] == [
        f"Line {n}" for n in range(450)
    ]


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_a_file_is_for_its_owner_alone_even_if_it_replaces_one(alice, tmp_path):
    alice.remember("Private")
    (folder := tmp_path / "out").mkdir()
    (path := folder / "alice.jsonl").write_text("old")
    path.chmod(0o644)
    assert alice.export_to(path) == {"fact": 1}
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert [*folder.iterdir()] == [path]


def test_bad_destinations(alice, tmp_path):
    (tmp_path / "other.db").write_bytes(b"SQLite format 3\0")
    with pytest.raises(InvalidInput, match="is a database"):
        alice.export_to(tmp_path / "other.db")
    with pytest.raises(InvalidInput, match="binary"):
        alice.export_to(io.StringIO())
    for path in (tmp_path, tmp_path / "missing" / "a.jsonl"):
        with pytest.raises(StorageError, match="Cannot write"):
            alice.export_to(path)


def test_a_stream_that_takes_no_writes_is_refused(alice, tmp_path):
    (path := tmp_path / "a.jsonl").touch()
    with path.open("rb") as stream, pytest.raises(InvalidInput, match="'wb'"):
        alice.export_to(stream)
    with pytest.raises(InvalidInput, match="closed"):
        alice.export_to(stream)


def test_a_streams_own_failure_is_named(alice):
    class Stalled(io.BytesIO):
        def write(self, data):
            raise TimeoutError

    with pytest.raises(StorageError, match="TimeoutError"):
        alice.export_to(Stalled())


def test_markdown_shows_every_store(memory, clock):
    Life(memory, scope_of(memory), clock, 1).live()
    text = exported(scope_of(memory), "markdown")
    for title in ("Facts", "Relations", "Decisions", "Goals", "Files", "Values", "Conversations"):
        assert f"\n### {title}\n" in text
    assert "Calls look: {}" in text
    assert "\x1b" not in text


def test_markdown_keeps_text_as_text(alice):
    alice.remember("![x](http://example.com/a.png)\n# Big <b>bold</b>")
    alice.session("s").add(assistant("```\n<script>"))
    text = exported(alice, "markdown")
    assert r": !\[x\](http\://example.com/a.png) \# Big \<b\>bold\</b\>" in text
    assert "\n````text\n```\n<script>\n````\n" in text


def test_markdown_shows_a_searchable_kind_that_has_no_heading(alice, monkeypatch):
    monkeypatch.delitem(markdown._SECTIONS, "learning")
    alice.learnings.save("Bees dislike rain")
    assert "\n### Learning\n\n- " in (text := exported(alice, "markdown"))
    assert ": Bees dislike rain\n" in text
