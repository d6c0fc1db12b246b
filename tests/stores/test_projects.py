"""Records that are private to one user and one project."""

import pytest

from wellkept import Grants
from wellkept.errors import Conflict, InvalidInput, NotFound, PermissionDenied


@pytest.fixture
def shop(memory):
    return memory.user("alice", project="shop", private_to_project=True)


@pytest.fixture
def blog(memory):
    return memory.user("alice", project="blog", private_to_project=True)


def texts(records):
    return [record.text for record in records]


def test_it_needs_a_project_and_the_users_grant(memory):
    with pytest.raises(InvalidInput, match="project is named"):
        memory.user("alice", private_to_project=True).remember("Lost")
    with pytest.raises(InvalidInput, match="private_to_project"):
        memory.user("alice", project="shop", private_to_project="yes").remember("Lost")
    grants = Grants(write={"project"})
    scope = memory.user("alice", project="shop", grants=grants, private_to_project=True)
    for refused in (lambda: scope.remember("Lost"), scope.erase_project):
        with pytest.raises(PermissionDenied):
            refused()


def test_each_project_has_its_own_keys(memory, alice, shop, blog):
    postgres = shop.remember("Uses PostgreSQL", key="database")
    blog.remember("Uses SQLite", key="database")
    assert (postgres.visibility, postgres.private_to_project) == ("user", True)
    assert texts(shop.facts.list()) == ["Uses PostgreSQL"]
    assert texts(blog.facts.list()) == ["Uses SQLite"]
    assert texts(memory.user("alice", project="shop").facts.list()) == ["Uses PostgreSQL"]
    assert alice.facts.list() == memory.user("bob", project="shop").facts.list() == []
    assert shop.remember("Uses MySQL", key="database").replaces == postgres.id


def test_naming_a_project_alone_still_writes_for_the_person(memory, blog):
    fact = memory.user("alice", project="shop").remember("Likes tea")
    assert not fact.private_to_project
    assert texts(blog.facts.list()) == ["Likes tea"]


@pytest.mark.parametrize("pinned", [False, True])
def test_a_context_shows_the_projects_value_of_a_key(alice, shop, blog, pinned):
    alice.remember("The database is PostgreSQL", key="database", pinned=pinned)
    shop.remember("The database is SQLite", key="database", pinned=pinned)
    here, elsewhere = (scope.context("Which database is it?").text for scope in (shop, blog))
    assert "SQLite" in here and "PostgreSQL" not in here
    assert "PostgreSQL" in elsewhere and "SQLite" not in elsewhere


def test_the_profile_is_the_persons(alice, shop, blog):
    shop.profile.update(name="Alice", role="Engineer")
    shop.remember("Asia/Kolkata", key="profile.timezone")
    blog.profile.update(role=None)
    profile = alice.profile.get()
    assert (profile.name, profile.role, profile.timezone) == ("Alice", None, "Asia/Kolkata")
    assert shop.profile.get() == profile


def test_a_record_is_changed_where_it_lies(memory, alice, shop):
    personal, kept = alice.remember("Lives in Rome"), shop.remember("Deploys on Friday")
    reader = memory.user("alice", project="shop")
    assert not shop.facts.correct(personal.id, "Lives in Bern").private_to_project
    corrected = reader.facts.correct(kept.id, "Deploys on Monday")
    assert texts(alice.facts.list()) == ["Lives in Bern"]
    with pytest.raises(NotFound):
        alice.forget(corrected.id)
    reader.forget(corrected.id)
    assert texts(shop.facts.list()) == ["Lives in Bern"]


def test_sessions_and_their_notes_of_one_id_stay_apart(alice, shop, blog):
    scopes = {"person": alice, "shop": shop, "blog": blog}
    for name, scope in scopes.items():
        scope.session("s").add({"role": "user", "content": name})
        scope.session("s").working.store("plan", name)
    blog.session("s").delete()
    del scopes["blog"]
    for name, scope in scopes.items():
        assert scope.session("s").history() == [{"role": "user", "content": name}]
        assert [note.content for note in scope.session("s").working.recall()] == [name]
        assert [session.messages for session in scope.sessions.list()] == [1]


def test_a_projects_file_stands_in_for_the_persons(memory, alice, shop, blog):
    alice.files.write("notes.md", "general")
    alice.files.write("other.md", "other")
    edit = {"path": "/memories/notes.md", "old_str": "general", "new_str": "for the shop"}
    assert not shop.tools().call("memory", {"command": "str_replace", **edit}).is_error
    with pytest.raises(Conflict):
        blog.files.write("notes.md", "for the blog", expected_version=0)
    blog.files.write("notes.md", "for the blog", expected_version=1)
    memory.user("alice", project="blog").files.write("notes.md", "still for the blog")
    found = [scope.files.read("notes.md").text for scope in (alice, shop, blog)]
    assert found == ["general", "for the shop", "still for the blog"]
    listed = [(file.path, file.private_to_project) for file in shop.files.list()]
    assert listed == [("/memories/notes.md", True), ("/memories/other.md", False)]
    assert shop.files.delete("notes.md") == 1
    assert shop.files.read("notes.md").text == "general"


def test_a_goal_is_worked_on_from_any_scope_that_reads_it(memory, alice, shop, blog):
    goal = shop.goals.create("Ship it", steps=[{"id": "a", "description": "Build"}])
    same = memory.user("alice", project="shop").goals.get(goal.id)
    same.complete(same.claim().id)
    assert shop.goals.get(goal.id).status == "completed"
    assert alice.goals.list() == blog.goals.list() == []


def test_values_are_read_from_the_narrowest_place(alice, shop, blog):
    alice.values.set("port", 80)
    shop.values.set("port", 8080)
    assert [scope.values.get("port") for scope in (alice, shop, blog)] == [80, 8080, 80]
    assert shop.values.delete("port")
    assert shop.values.get("port") == 80


def test_lists_page_through_both_places(alice, shop):
    for number in range(5):
        alice.entities.upsert(f"Person {number}")
        shop.entities.upsert(f"Service {number}")
    records, entities, cursors = [], [], [None, None]
    for _ in range(4):
        page = shop.records.list(limit=3, cursor=cursors[0])
        graph = shop.graph.snapshot(limit=3, cursor=cursors[1])
        records += page.items
        entities += graph.entities
        cursors = [page.next_cursor, graph.next_cursor]
    assert cursors == [None, None]
    assert len(records) == len(entities) == 10
    assert len({record.id for record in records} & {entity.id for entity in entities}) == 10


def test_forgetting_a_personal_fact_hides_its_passage_in_the_project(memory, alice, shop):
    (said,) = shop.session("s").add({"role": "user", "content": "The quokka sleeps in a drawer."})
    fact = memory.user("alice", project="shop").remember("Keeps a quokka", source=said.id)
    alice.forget(fact.id)
    assert shop.search("quokka") == []


@pytest.mark.parametrize(
    ("first", "second"),
    [(("a/b", "c"), ("a", "b/c")), (("a", "1:a"), ("a/1", "a")), (("ü", ":"), ("ü/:", "/"))],
)
def test_names_cannot_run_together(memory, first, second):
    scopes = [memory.user(u, project=p, private_to_project=True) for u, p in (first, second)]
    for number, scope in enumerate(scopes):
        scope.remember(f"Fact {number}")
    assert memory.user(first[0]).erase() == {"fact": 1}
    assert [texts(scope.facts.list()) for scope in scopes] == [[], ["Fact 1"]]


def test_the_remember_tool_can_write_for_the_person(shop, blog):
    shop.tools().call("memory_remember", {"text": "Tests run with tox"})
    shop.tools().call("memory_remember", {"text": "Likes short answers", "everywhere": True})
    assert texts(blog.facts.list()) == ["Likes short answers"]
    assert len(shop.facts.list()) == 2


def test_entities_are_merged_only_within_one_place(memory, alice, shop):
    alice.entities.upsert("Tom")
    shop.entities.upsert("Billing")
    shop.entities.add_fact("Invoices", "Runs nightly")
    with pytest.raises(InvalidInput, match="private to the project"):
        shop.entities.merge("Billing", "Tom")
    memory.user("alice", project="shop").entities.merge("Invoices", "Billing")
    assert texts(shop.entities.facts("Billing")) == ["Runs nightly"]
    assert [entity.name for entity in alice.entities.list()] == ["Tom"]
