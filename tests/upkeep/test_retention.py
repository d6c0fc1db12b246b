"""Keeping each kind of record only for so long."""

import subprocess
import sys
from datetime import timedelta

import pytest

from tests.cli.in_process import cli, cli_json
from tests.filling import fill
from tests.helpers import assistant, day, user
from tests.redis_server import eventually
from tests.safety.traces import rows_by_table
from tests.storage.test_workers import running
from wellkept._learning import retention
from wellkept._stores.entities.writing import add_entity_fact
from wellkept.errors import InvalidInput

DAYS_90 = timedelta(days=90)


def test_messages_go_and_their_facts_stay(open_memory, clock, url, monkeypatch):
    monkeypatch.setattr(retention, "_BATCH", 3)
    memory = open_memory(summary_after_messages=4)
    alice = memory.user("alice", project="shop", private_to_project=True)
    turn = [user("I keep a quokka."), assistant("A fine quokka.")]
    said, *_ = alice.session("old").add(turn * 4)
    alice.session("mixed").add(turn)
    fact = alice.remember("Has a pet", source=said.id)
    clock.advance(days=89)
    alice.session("mixed").add(user("Still here."))
    alice.session("mixed").add(alice.context("The quokka?").messages())
    memory.retention.set({"message": DAYS_90})
    assert memory.retention.apply() == {}
    clock.advance(days=2)
    before = rows_by_table(url)
    assert memory.retention.apply(dry_run=True) == {"default": {"message": 10}}
    assert rows_by_table(url) == before
    assert memory.retention.apply() == {"default": {"message": 10}}
    assert "a quokka" not in str(rows_by_table(url)) and "fine" not in str(rows_by_table(url))
    assert [session.id for session in alice.sessions.list()] == ["mixed"]
    assert alice.session("mixed").history()[0] == user("Still here.")
    assert [(kept.id, kept.source) for kept in alice.facts.list()] == [(fact.id, None)]


def test_a_fact_goes_by_its_last_change_and_leaves_its_message(memory, alice, clock):
    (said,) = alice.session("s").add(user("I keep a quokka."))
    alice.remember("Keeps a quokka", source=said.id)
    touched = alice.remember("Likes tea")
    clock.advance(days=60)
    alice.facts.update(touched.id, pinned=True)
    clock.advance(days=60)
    memory.retention.set({"fact": DAYS_90})
    assert memory.retention.apply() == {"default": {"fact": 1}}
    assert [hit.id for hit in alice.search("quokka")] == [said.id]


def test_being_recalled_or_fading_is_no_change(memory, alice, clock):
    fact = alice.remember("Keeps a quokka")
    alice.patterns.record("feed", "Give it hay")
    clock.advance(days=89)
    alice.mark_used([fact.id])
    assert memory.consolidate().decayed == 1
    clock.advance(days=2)
    memory.retention.set({"fact": DAYS_90, "pattern": DAYS_90})
    assert memory.retention.apply() == {"default": {"fact": 1, "pattern": 1}}


def test_procedures_and_tool_memory_outlive_their_messages(memory, alice, clock):
    (said,) = alice.session("s").add(user("Feed the quokka"))
    calls = [{"tool": name, "arguments": {}, "success": True} for name in ("buy", "feed")]
    procedure = alice.procedures.record("Feed the quokka", calls, source=said.id)
    alice.tool_memory.record("buy", {"n": 2}, query="hay", outcome="success", source=said.id)
    clock.advance(days=91)
    memory.retention.set({"message": DAYS_90})
    assert memory.retention.apply() == {"default": {"message": 1}}
    assert [kept.id for kept in alice.procedures.list()] == [procedure.id]
    assert alice.tool_memory.best("buy", query="hay").parameters == {"n": 2}
    memory.retention.set({"procedure": DAYS_90, "tool_entry": DAYS_90})
    assert memory.retention.apply() == {"default": {"procedure": 1, "tool_entry": 1}}


def test_a_record_stays_while_one_of_its_parts_must(memory, alice, clock, monkeypatch):
    monkeypatch.setattr(retention, "_BATCH", 2)
    (said,) = alice.session("s").add(user("Dune breeds quokkas."))
    for name in ("Acme", "Bolt", "Crux"):
        alice.entities.upsert(name)
    with alice._access.write("user") as writer:
        add_entity_fact(writer, "Dune", "Breeds quokkas", sources={said.id: "breeds quokkas"})
    alice.graph.add("Bolt", "owns", "Crux")
    followed_up, _ = alice.decisions.log("Buy hay"), alice.decisions.log("Buy oats")
    clock.advance(days=91)
    alice.entities.add_fact("Acme", "Has moved")
    alice.decisions.record_outcome(followed_up.id, "They ate it")

    for rules, gone, names in [
        (("entity", "decision"), {"entity": 1, "decision": 1}, {"Acme", "Bolt", "Crux"}),
        (("entity", "edge"), {"entity": 2, "edge": 1}, {"Acme"}),
    ]:
        memory.retention.set(dict.fromkeys(rules, DAYS_90))
        assert memory.retention.apply(dry_run=True) == memory.retention.apply() == {"default": gone}
        assert {entity.name for entity in alice.entities.list()} == names
    assert [kept.id for kept in alice.decisions.list()] == [followed_up.id]
    assert [hit.id for hit in alice.search("quokkas")] == [said.id]


def test_every_kind_goes_with_its_parts(memory, alice, clock):
    fill(alice, "quokka")
    clock.advance(days=91)
    memory.retention.set(dict.fromkeys(retention._kinds(), DAYS_90))
    memory.retention.apply()
    left = {record.kind for record in alice._access.find(None)}
    assert left == {"value", "tool_totals"}


def test_a_tenants_rule_goes_before_the_general_one(memory, clock, url):
    for tenant in ("acme", "bolt", "crux"):
        memory.user("alice", tenant).session("s").add(user("Hello"))
    memory.retention.set({"message": DAYS_90, "file": 60})
    memory.retention.set({"message": None}, tenant="bolt")
    clock.advance(days=91)
    assert memory.retention.get(tenant="bolt") == {"message": None, "file": timedelta(minutes=1)}
    assert memory.retention.apply(tenant="crux") == {"crux": {"message": 1}}
    assert memory.retention.apply() == {"acme": {"message": 1}}
    memory.erase_tenant("bolt")
    assert "bolt" not in str(rows_by_table(url))


@pytest.mark.parametrize("tenant", ["a\0b", "\1%'", "🐝" * 512], ids=["nul", "signs", "long"])
def test_any_tenant_can_have_rules(memory, tenant):
    memory.retention.set({"fact": DAYS_90}, tenant=tenant)
    assert memory.retention.tenants() == [tenant]
    assert memory.retention.get(tenant=tenant) == {"fact": DAYS_90}
    memory.erase_tenant(tenant)
    assert memory.retention.tenants() == []


@pytest.mark.parametrize(
    "rules", [{"messages": 1}, {"summary": 1}, {"fact": 0}, {"fact": "9d"}, []]
)
def test_a_bad_rule_changes_nothing(memory, rules):
    memory.retention.set({"message": DAYS_90})
    with pytest.raises(InvalidInput):
        memory.retention.set(rules)
    assert memory.retention.get() == {"message": DAYS_90}


def test_the_commands_and_the_worker(url, alice):
    alice.session("s").add(user("Long ago", at=day(1)))
    for wrong in ((), ("message=90",), ("message=90d", "--clear")):
        assert "message=90d" in cli("retention", "set", *wrong, "--db", url).stderr
    rules = cli_json("retention", "set", "message=90d", "fact=forever", "--db", url)
    assert rules == cli_json("retention", "show", "--db", url)
    assert [[*rule.values()] for rule in rules] == [[None, "message", 90], [None, "fact", None]]
    assert cli_json("retention", "apply", "--dry-run", "--db", url) == {"default": {"message": 1}}
    assert alice.sessions.list()
    command = [sys.executable, "-m", "wellkept", "worker", "--db", url, "--embedder", "none"]
    with running(subprocess.Popen(command, stderr=subprocess.DEVNULL)):
        eventually(lambda: alice.sessions.list() == [], seconds=60)
    assert cli_json("retention", "set", "--clear", "--db", url) == []
    own = cli_json("retention", "set", "file=7d", "--tenant", "Ærø 100%", "--db", url)
    assert own == cli_json("retention", "show", "--db", url)
    assert own == [{"tenant": "Ærø 100%", "kind": "file", "days": 7}]
