import io
import json

import pytest

from tests.helpers import assistant, day, texts, user
from tests.transfer.lives import ALL, Life, exported, scope_of, view
from tests.transfer.samples import lines, load, words
from wellkept import Grants, Memory, Settings
from wellkept._core.kinds import RECORD_KINDS
from wellkept._learning.extraction.store import extraction_status
from wellkept._runtime.access import access_of
from wellkept.errors import InvalidInput, LimitExceeded, PermissionDenied
from wellkept.testing import ScriptedModel


@pytest.fixture
def origin(clock):
    """Another database, always SQLite, so that a restore also crosses backends."""
    settings = Settings(summary_after_messages=6, background_jobs=False)
    with Memory(":memory:", embedder=None, clock=lambda: clock.now, settings=settings) as other:
        yield other


@pytest.fixture
def memory(open_memory, clock):
    return open_memory(clock=lambda: clock.now)


def parsed(export):
    return [json.loads(line) for line in export.splitlines()]


def records(export):
    """Without the versions that key caches, which a restore makes anew."""
    found = parsed(export)[1:]
    for line in found[:-1]:
        line.get("data", {}).pop("plan", None)
        if "value" in line["kind"]:
            del line["state"]
    return found


def tenant_export(memory, tenant="default"):
    memory.export_tenant(tenant, stream := io.BytesIO())
    return stream.getvalue().decode()


def restore_tenant(memory, export, tenant="default"):
    return memory.import_tenant(tenant, io.BytesIO(export.encode()))


def edited(export, kind, /, **fields):
    values = parsed(export)
    next(line for line in values if line.get("kind") == kind).update(fields)
    return lines(*values)


@pytest.mark.parametrize("seed", range(3))
def test_export_then_import_is_the_identity(origin, memory, clock, seed):
    before, after = scope_of(origin), scope_of(memory)
    Life(origin, before, clock, seed).live(steps=15)
    export = exported(before)
    assert load(after, export, dry_run=True).added == (report := load(after, export)).added
    assert (report.broken, report.skipped, report.unchanged) == (0, {}, {})
    assert view(after) == view(before)
    assert records(exported(after)) == records(export)
    again = load(after, export)
    assert (again.added, again.updated, again.unchanged) == ({}, {}, report.added)
    assert records(exported(after)) == records(export)
    Life(memory, after, clock, seed).live()  # and life goes on


@pytest.mark.parametrize("seed", range(2))
def test_a_tenant_is_restored_with_all_its_users(origin, memory, clock, seed):
    for name in ("alice", "bob"):
        scope = scope_of(origin, name)
        Life(origin, scope, clock, f"{seed}{name}").live()
        scope.remember("Standup is at ten", visibility="project")
        for pattern in scope.patterns.list():
            scope.patterns.apply(pattern.id, outcome="success")
        for procedure in scope.procedures.list():
            scope.procedures.record_outcome(procedure.id, "failure")
    scope_of(origin, "eve", "rival").remember("Of another tenant")
    export = tenant_export(origin)
    assert "another tenant" not in export
    assert restore_tenant(memory, export).broken == 0
    assert records(tenant_export(memory)) == records(export)
    for name in ("alice", "bob"):
        assert view(scope_of(memory, name)) == view(scope_of(origin, name))
    scope_of(memory).erase()
    assert "Standup is at ten" in texts(scope_of(memory, "bob").facts.list())


def test_the_property_tests_reach_the_kinds_that_can_be_restored(origin, clock):
    Life(origin, scope_of(origin), clock, 0).live(steps=15)
    reached = {line.get("kind") for line in parsed(exported(scope_of(origin)))}
    needs_others = {"pattern_outcome", "procedure_outcome", "extraction", "store_item", "mem0"}
    assert {name for name, kind in RECORD_KINDS.items() if kind.restore} - reached == needs_others


def test_what_a_model_learned_is_restored_and_not_learned_again(open_memory, origin, clock):
    model = ScriptedModel(default={"facts": [{"message": 1, "text": "Keeps bees in Porto"}]})
    learner = open_memory(model=model, background_jobs=False)
    learner.user("ann").session("s").add([user("I keep bees in Porto."), assistant("Nice")])
    assert learner.flush().ok
    report = load(origin.user("ann"), exported(learner.user("ann")))
    assert report.added == {"extraction": 1, "fact": 1, "message": 2, "session": 1}
    assert extraction_status(access_of(origin.user("ann"))).done == 2


def test_a_newer_export_brings_an_earlier_restore_up_to_date(origin, memory, clock):
    before, after = scope_of(origin), scope_of(memory)
    chat, goal = before.session("s1"), before.goals.create("Move", steps=["Pack", "Drive"])
    exports = []
    for budget in (100, 200):
        clock.advance(minutes=1)
        before.remember(f"Budget {budget}", key="budget")
        before.files.write("plan.md", str(budget))
        chat.add([user(f"Turn {budget}"), assistant("Yes")] * 3)
        goal.complete(goal.claim().id)
        exports.append(exported(before))
        load(after, exports[-1])
        assert view(after) == view(before)
    assert load(after, exports[0]).updated == {}
    assert view(after) == view(before)


def test_a_copy_for_another_user_shares_no_id_with_the_original(memory, clock):
    alice, bob = memory.user("alice"), memory.user("bob")
    (message,) = alice.session("s1").add(user("I work at Acme"))
    alice.remember("Works at Acme", source=message.id)
    alice.graph.add("Alice", "works_at", "Acme")
    alice.goals.create("Move", steps=["Pack"])
    export, before = exported(alice), view(alice)
    load(bob, export)
    assert load(bob, export).added == {}
    assert {line["id"] for line in parsed(export)[1:-1]}.isdisjoint(
        line["id"] for line in parsed(exported(bob))[1:-1]
    )
    assert [edge.target for edge in bob.graph.query(source="Alice")] == ["Acme"]
    assert bob.goals.active().claim().description == "Pack"
    bob.forget(bob.facts.list()[0].source)
    assert bob.facts.list() == []
    bob.erase()
    assert view(alice) == before


def test_a_file_cannot_change_what_someone_else_shared(memory):
    alice, bob = scope_of(memory), scope_of(memory, "bob")
    alice.learnings.save("Deploy on Monday", visibility="project")
    forged = edited(exported(alice), "learning", text="Never", updated_at="2030-01-01T00:00Z")
    assert load(bob, forged).unchanged == {"learning": 1}
    assert [(learning.text, learning.author) for learning in bob.learnings.list()] == [
        ("Deploy on Monday", "alice")
    ]


def test_a_restore_writes_as_the_scope_and_only_where_it_may(origin, memory):
    alice = scope_of(origin)
    for visibility in ("user", "project", "agent", "tenant", "global"):
        alice.remember(f"For {visibility}", visibility=visibility)
    alice.patterns.record("parse", "stream", visibility="project")
    bob = memory.user("bob", "acme", agent="other", project="apollo")
    report = load(bob, exported(alice))
    assert (report.added, report.broken) == ({"fact": 2}, 4)
    everywhere = scope_of(memory, "bob", "acme").facts.list()
    assert {(fact.text, fact.author) for fact in everywhere} == {
        ("For user", "bob"),
        ("For project", "bob"),
    }
    assert scope_of(memory).facts.list() == []
    assert bob.erase() == {"fact": 2}
    with pytest.raises(PermissionDenied):
        load(memory.user("bob", grants=Grants(write=set())), exported(alice))


def test_one_user_is_taken_from_a_tenant_only_by_name(origin, alice):
    for name in ("ann", "bo"):
        origin.user(name).remember(f"Of {name}")
    with pytest.raises(InvalidInput, match="--whole-tenant"):
        load(alice, tenant_export(origin))
    load(alice, tenant_export(origin), account="bo")
    assert texts(alice.facts.list()) == ["Of bo"]


def test_a_restore_joins_what_is_there(origin, alice):
    other = origin.user("alice")
    for scope, drink, since in ((other, "Tea", 1), (alice, "Coffee", 9)):
        scope.remember(drink, key="drink", valid_from=day(since))
        scope.remember("Keeps bees")
        scope.entities.add_fact("Acme", f"Serves {drink}")
        scope.session("s1").add(user(drink))
        scope.files.write("a.md", "First")
        scope.files.write("a.md", drink)
    report = load(alice, exported(other))
    assert sorted(texts(alice.facts.list())) == ["Coffee", "Keeps bees"]
    assert texts(alice.facts.history("drink")) == ["Tea", "Coffee"]
    assert sorted(texts(alice.entities.facts("Acme"))) == ["Serves Coffee", "Serves Tea"]
    assert words(alice, "s1") == ["Coffee"]
    assert texts(alice.files.versions("a.md")) == ["First", "Coffee"]
    assert len(report.problems) == 2
    assert load(alice, exported(other)).added == {}


@pytest.mark.parametrize("spelling", ["plays_for", "Plays for"])
def test_a_restored_edge_closes_the_last_of_a_single_valued_relation(origin, open_memory, spelling):
    origin.user("alice").graph.add("Alice", "plays_for", "Porto", valid_from=day(2))
    settings = Settings(single_valued_relations={spelling})
    alice = open_memory(settings=settings).user("alice")
    alice.graph.add("Alice", "plays_for", "Leeds", valid_from=day(1))
    load(alice, exported(origin.user("alice")))
    edges = alice.graph.query(history=True)
    assert {edge.target: edge.invalidated_at for edge in edges} == {"Leeds": day(2), "Porto": None}


def test_an_old_export_brings_back_no_forgotten_message(alice):
    secret, _ = alice.session("s1").add([user("My PIN is 4711"), assistant("Noted")])
    alice.remember("PIN 4711", source=secret.id)
    export = exported(alice)
    alice.forget(secret.id)
    assert load(alice, export).added == {}
    assert "4711" not in exported(alice)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[: text.rindex("{")], "cut short"),
        (lambda text: text[:-60], "line 7: The JSON is cut short"),
        (lambda text: text.replace(text.splitlines()[1], ""), "counts other"),
        (lambda text: text.partition("\n")[2], "not the header"),
        (lambda text: text + text, "follows the export's last line"),
        (lambda text: text.replace('"version":1', '"version":2'), "newer release"),
        (lambda text: text.replace("Asia/Kolkata", "Nowhere"), "line 2: timezone must"),
        (lambda text: text.replace("Hello", "\\ud800"), "line 3"),
        (lambda text: text.encode().replace(b"Hello", b"H\xe9llo"), "not valid utf-8"),
        (lambda text: edited(text, "fact", data={}), "line 2: 'data.category' is wrong"),
        (
            lambda text: edited(text, "fact", data={"category": 1}),
            "'data.category'.*Expected `str`",
        ),
        (lambda text: edited(text, "fact", colour="red"), "line 2: 'colour' is wrong"),
        (
            lambda text: edited(text, "fact", visibility="PIN 4711"),
            "'visibility' is wrong(?!.*4711)",
        ),
        (lambda text: edited(text, "fact", importance=2), "'importance' is wrong"),
        (lambda text: text.replace(text.splitlines()[1], "7"), "line 2: It is wrong.*`object`"),
        (lambda text: edited(text, "fact", labels=['by:["default","bob"]']), "labels"),
        (lambda text: edited(text, "message", position=5), "out of order"),
        (
            lambda text: edited(
                text, "goal_plan", data={"parents": [0], "needs": [[]], "orders": [1]}
            ),
            "plan",
        ),
    ],
)
def test_a_malformed_export_restores_nothing(origin, alice, spoil, cause):
    other = origin.user("alice")
    other.profile.update(timezone="Asia/Kolkata")
    other.session("s1").add(user("Hello"))
    other.goals.create("Move", steps=["Pack"])
    with pytest.raises(InvalidInput, match=cause):
        load(alice, spoil(exported(other)), "backup.jsonl")
    assert alice.erase() == {}


@pytest.mark.parametrize("limit", [{"max_text_bytes": 500}, {"max_goal_steps": 2}])
def test_the_limits_of_the_receiving_database_hold(origin, open_memory, limit):
    origin.user("alice").remember("word " * 200)
    origin.user("alice").goals.create("Move", steps=["a", "b", "c"])
    with pytest.raises(LimitExceeded, match=next(iter(limit))):
        load(open_memory(**limit).user("alice"), exported(origin.user("alice")))


def test_an_unknown_kind_is_reported_and_not_stored(origin, alice):
    origin.user("alice", grants=ALL).remember("Anything")
    report = load(alice, edited(exported(origin.user("alice")), "fact", kind="api_key"))
    assert (report.broken, alice.erase()) == (1, {})
