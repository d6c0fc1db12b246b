"""What is private to a project reaches no other, and is exported, restored and erased whole."""

import io
import json

import pytest
from starlette.testclient import TestClient

from tests.cli.in_process import cli_json
from tests.filling import fill
from tests.helpers import Clock, user
from tests.safety import calls
from tests.safety.traces import rows_by_table
from tests.safety.world import attempt
from wellkept import Memory
from wellkept.server import create_app
from wellkept.testing import ScriptedModel

WORD = "quokka"


def kept(memory, project="shop", name="alice"):
    return memory.user(name, project=project, private_to_project=True)


def filled(memory, project="shop", name="alice", word=WORD):
    scope = kept(memory, project, name)
    fill(scope, word)
    scope.session("s").add(user(f"The thing is a {word}."))
    scope.session("s").working.store("plan", word)
    # The profile is the person's, so it is meant to leave the project.
    for fact in scope.profile.history("name"):
        scope.forget(fact.id)
    return scope


def all_that_is_seen(scope):
    reads = [*calls.LISTS.values(), *calls.READS, lambda s: s.search(WORD)]
    reads.append(lambda s: s.context(f"What about the {WORD}?"))
    return [attempt(read, scope) for read in reads if read is not calls.exports]


def exported(scope):
    lines = [json.loads(line) for line in scope.export()][1:-1]
    return sorted((line.get("project", ""), line["kind"], line["id"]) for line in lines)


def test_no_other_scope_sees_or_hears_of_it(open_memory):
    memory = open_memory(clock=Clock(tick=0))
    others = [
        kept(memory, "blog"),
        memory.user("alice", project="blog", agent="shop"),
        kept(memory, name="bob"),
        memory.user("alice", "acme", project="shop", private_to_project=True),
    ]
    before, events = [*map(all_that_is_seen, others)], []
    memory.events.subscribe(events.append)
    filled(memory)
    memory.flush()
    assert [*map(all_that_is_seen, others)] == before
    assert {event.project for event in events if event.kind != "fact"} == {"shop"}
    assert WORD not in str(all_that_is_seen(memory.user("alice"))[:-1])
    # An export is of the whole user, as an erase is.
    assert [WORD in "".join(other.export()) for other in others] == [True, True, False, False]
    assert sum(WORD in str(seen) for seen in all_that_is_seen(kept(memory))) > 25


def test_a_models_findings_stay_but_for_the_profile(open_memory):
    found = {
        "profile": [{"message": 1, "quote": "My name is Alice", "field": "name", "value": "Alice"}],
        "facts": [{"message": 1, "quote": "I keep a quokka", "text": "Keeps a quokka"}],
    }
    memory = open_memory(model=ScriptedModel(default=lambda _: found), background_jobs=False)
    memory.user("alice").remember("Keeps a diary")
    kept(memory).session("s").add(user("My name is Alice. I keep a quokka."))
    assert memory.flush().ok
    facts = {fact.text: fact.private_to_project for fact in kept(memory).facts.list()}
    assert facts == {"Keeps a diary": False, "Name: Alice": False, "Keeps a quokka": True}


def test_an_export_keeps_each_records_project(memory):
    shop, blog, alice = filled(memory), filled(memory, "blog", word="wombat"), memory.user("alice")
    shop.session("s").add(user("I am allergic to peanuts."))
    memory.flush()
    assert {project for project, *_ in exported(shop)} == {"", "shop", "blog"}
    assert exported(alice) == exported(shop) == exported(blog)
    markdown = "".join(alice.export(format="markdown"))
    assert "Private to alice, in the project blog" in markdown and markdown.count("peanuts") == 2
    file = "".join(alice.export()).encode()
    with Memory(":memory:", embedder=None) as other:
        report = kept(other).import_(io.BytesIO(file))
        assert "private to the project 'blog'" in str(report.problems[0]).replace('"', "'")
        assert not other.user("alice").import_(io.BytesIO(file)).problems
        other.flush()
        assert exported(other.user("alice")) == exported(alice)
        assert "peanuts" in kept(other, "blog").context("Hello").core


@pytest.mark.parametrize("what", ["user", "user's project", "project", "tenant"])
def test_an_erase_leaves_nothing(open_memory, url, redis_server, what):
    memory = open_memory(redis=redis_server.url, background_jobs=False)
    project, alice = f"{WORD}-shop", memory.user("alice")
    shop, blog = filled(memory, project), filled(memory, "blog", word="wombat")
    bobs = filled(memory, project, "bob", "numbat")
    alice.remember("Likes tea")
    shop.remember(f"The {WORD} is shared", visibility="project")
    shop.values.set("lock", WORD, lifetime="session")
    shop.session("s").add(user(f"I am allergic to peanuts and {WORD}."))
    memory.flush()
    # A conversation of the person's was shown the project's records.
    reader = memory.user("alice", project=project)
    reader.session("p").add(reader.context(f"The {WORD}?", session="p").messages())
    assert WORD in str(alice.session("p").history()) and WORD in str(redis_server.contents())

    counts = {
        "user": alice.erase,
        "user's project": shop.erase_project,
        "project": lambda: memory.erase_project(project),
        "tenant": lambda: memory.erase_tenant("default"),
    }[what]()

    left = f"{rows_by_table(url)}{redis_server.contents()}"
    assert WORD not in left.replace(f"bob/{project}", "")
    assert counts["goal"] == {"user": 2, "user's project": 1, "project": 2, "tenant": 3}[what]
    assert shop.session("s").working.recall() == []
    for scope, stays in ((blog, "project" in what), (bobs, "user" in what)):
        assert bool(scope.goals.list()) == bool(scope.session("s").working.recall()) == stays
    assert ("Likes tea" in left) == ("project" in what)


def test_an_erase_of_a_project_reaches_the_notes_of_other_workers(open_memory):
    first, second = open_memory(), open_memory()
    for project in ("shop", "blog"):
        kept(second, project).session("s").working.store("plan", WORD)
    kept(first).erase_project()
    kept(second).context("Anything?", session="s")
    found = [kept(second, project).session("s").working.recall() for project in ("shop", "blog")]
    assert [*map(len, found)] == [0, 1]


def test_a_key_reaches_only_its_own_projects(memory):
    kept(memory, "blog").remember(f"The blog has a {WORD}")
    secret, _ = memory.keys.create("default", user="alice", projects=["shop"])
    headers, here = {"authorization": f"Bearer {secret}"}, "project=shop&private_to_project=true"
    with TestClient(create_app(memory), base_url="http://localhost", headers=headers) as client:
        fact = client.post(f"/v1/facts?{here}", json={"text": "Uses pnpm"}).json()
        assert fact["private_to_project"] and client.get("/v1/facts").json()["items"] == []
        assert client.get("/v1/facts?project=shop").json()["items"] == [fact]
        assert client.get("/v1/facts?project=blog").status_code == 404
        assert client.get("/v1/facts?private_to_project=true").status_code == 422
        assert client.get("/v1/projects").json()["items"] == ["shop"]
        export = client.get("/v1/export").text
        assert "pnpm" in export and WORD not in export
        whole = "".join(memory.user("alice").export())
        assert WORD not in client.get("/v1/export?project=shop").text
        for query in ("", "?all_shared=true"):
            assert client.post(f"/v1/import{query}", content=whole).json()["broken"] == 1
        assert client.post("/v1/project/erase?project=shop").json() == {"fact": 1}
    assert len(kept(memory, "blog").facts.list()) == 1


def test_the_command_line(url, tmp_path):
    where = ("--db", url, "--embedder", "none", "--user", "alice")
    for project, database in (("shop", "PostgreSQL"), ("blog", "SQLite")):
        options = ("--key", "database", "--project", project, "--private-to-project", *where)
        cli_json("remember", f"Uses {database}", *options)
    assert cli_json("erase", "--project", "blog", "--project-only", *where) == {"fact": 1}
    assert [hit["text"] for hit in cli_json("search", "uses", "--project", "shop", *where)] == [
        "Uses PostgreSQL"
    ]
    cli_json("backup", str(copy := tmp_path / "copy.db"), "--db", url)
    with Memory(copy, embedder=None) as copied:
        assert [fact.private_to_project for fact in kept(copied).facts.list()] == [True]
