import html
import json
import textwrap

import pytest

from tests.helpers import assistant, day, texts, user
from tests.transfer.lives import exported
from tests.transfer.samples import load
from wellkept import Grants, Memory
from wellkept._memory import runtime_of
from wellkept._runtime.access import access_of
from wellkept._storage import records
from wellkept.errors import NotFound, PermissionDenied

THOUGHT = {"type": "thinking", "thinking": "The code is zebra.", "signature": "sig"}
EVERYWHERE = Grants(write={"user", "project", "agent", "tenant", "global"})


def everything_in(chat):
    return json.dumps([message.raw for message in chat.messages()])


def test_a_forgotten_fact_leaves_every_read_and_reopens_nothing(alice, clock):
    alice.remember("Budget is 100", key="budget")
    fact = alice.remember("Budget is 200", key="budget", topic="Money", pinned=True)
    then = clock()
    assert alice.search("budget")
    alice.forget(fact.id)
    assert alice.facts.list() == alice.facts.list(as_of=then) == alice.search("budget") == []
    assert alice.topics.list() == []
    assert alice.context("budget").text == ""
    assert texts(alice.facts.history("budget")) == ["Budget is 100"]
    with pytest.raises(NotFound):
        alice.forget(fact.id)


def test_a_forgotten_facts_source_is_no_longer_recalled(open_memory):
    alice = open_memory(summary_after_messages=4).user("alice")
    chat = alice.session("s")
    (said,) = chat.add(user("My diagnosis is zebra syndrome."))
    fact = alice.remember("Has zebra syndrome", source=said.id)
    chat.add([user(f"Filler about gardens number {number}") for number in range(40)])
    assert "zebra" in chat.summaries.list()[0].text
    alice.forget(fact.id)
    assert alice.search("zebra") == []
    assert "zebra" not in str(chat.summaries.list()) + str(chat.history(budget=500))
    assert chat.history()[0]["content"] == "My diagnosis is zebra syndrome."


def test_a_forgotten_message_takes_its_facts_and_is_not_imported_again(alice):
    chat = alice.session("s")
    messages = [user("I keep a zebra", external_id="1"), assistant("Nice", external_id="2")]
    said, _ = chat.add(messages)
    alice.remember("Keeps a zebra", source=said.id)
    alice.forget(said.id)
    assert len(chat.add(messages)) == 2
    assert alice.facts.list() == alice.search("zebra") == []
    assert chat.history() == [assistant("Nice")]
    assert alice.sessions.list()[0].messages == 1


def test_only_the_author_or_a_moderator_forgets_a_shared_record(memory):
    fact = memory.user("alice", project="p").remember("Ship Fridays", visibility="project")
    with pytest.raises(PermissionDenied):
        memory.user("bob", project="p").forget(fact.id)
    moderator = memory.user("bob", project="p", grants=Grants(moderate=True))
    with pytest.raises(NotFound):
        moderator.forget(memory.user("alice").remember("Private").id)
    moderator.forget(fact.id)
    assert moderator.facts.list() == []


@pytest.mark.parametrize("visibility", ["project", "global"])
@pytest.mark.parametrize("how", ["forget", "erase"])
@pytest.mark.parametrize("form", ["tool", "text", "json"])
def test_other_users_stored_blocks_are_rewritten(memory, visibility, how, form):
    alice = memory.user("alice", project="p", grants=EVERYWHERE)
    bob = memory.user("bob", "default" if visibility == "project" else "other", project="p")
    fact = alice.remember("The gate code is zebra", visibility=visibility)
    bob.remember("The gate is green")
    chat, context = bob.session("s"), bob.context("gate code")
    injected = {
        "tool": context.messages(format="anthropic"),
        "text": context.messages(as_tool=False),
        "json": [user(json.dumps({"memory": context.recalled}))],
    }[form]
    chat.add(
        [user("gate code?"), *injected, assistant([THOUGHT, {"type": "text", "text": "Sent."}])]
    )
    assert everything_in(chat).count("zebra") == 2
    alice.forget(fact.id) if how == "forget" else alice.erase()
    assert "zebra" not in everything_in(chat)
    assert "The gate is green" in everything_in(chat)
    assert chat.history(format="anthropic")[-1] == assistant([{"type": "text", "text": "Sent."}])


REFORMATTED = {
    "indented": lambda text: textwrap.indent(text, "    "),
    "quoted": lambda text: textwrap.indent(text, "> "),
    "on one line": lambda text: " ".join(text.split()),
    "wrapped": lambda text: textwrap.fill(text, 24, break_long_words=False),
    "in HTML": lambda text: html.escape(text).replace("\n", "<br>"),
    "in JSON twice": lambda text: json.dumps(json.dumps(text)),
    "in Go's JSON": lambda text: json.dumps(text).replace("<", r"\u003c").replace(">", r"\u003e"),
}


@pytest.mark.parametrize("how", REFORMATTED)
def test_a_block_that_comes_back_reformatted_is_still_ours(memory, how):
    alice, bob = (memory.user(name, project="p") for name in ("alice", "bob"))
    alice.remember("The code word is walrus", visibility="project")
    bob.remember("My code word is heron")
    chat = bob.session("s")
    chat.add(user(f"Look: {REFORMATTED[how](bob.context('The code word?').text)} Thanks, Zoe"))
    assert bob.search("walrus heron", kinds=["message"]) == []
    assert len(bob.search("Zoe", kinds=["message"])) == 1
    assert "walrus" in str(chat.history())
    alice.erase()
    assert ("walrus" in str(chat.history()), "heron" in str(chat.history())) == (False, True)
    assert len(bob.search("Zoe", kinds=["message"])) == 1


def test_a_forget_reads_no_later_message_but_those_with_thinking(alice, monkeypatch):
    chat = alice.session("s")
    first, *_ = chat.add([user("The code is zebra."), *(user(f"Line {n}") for n in range(300))])
    chat.add(assistant([THOUGHT, {"type": "text", "text": "Noted."}]))
    read, decode = [], records._decoded
    monkeypatch.setattr(records, "_decoded", lambda *row: read.append(row) or decode(*row))
    alice.forget(first.id)
    assert len(read) < 100
    assert "zebra" not in str(chat.messages())


def test_thinking_that_an_earlier_release_stored_goes_too(open_memory, bob):
    memory = open_memory()
    chat = memory.user("alice").session("s")
    said = [assistant([THOUGHT, {"type": "text", "text": "Noted."}]), user("Hm")]
    first, *_ = chat.add([user("The code is zebra."), *said, assistant("<think>zebra</think>Yes")])
    with runtime_of(memory).backend.write() as tables:
        tables.connection.run("UPDATE records SET state = '' WHERE kind = 'message'")
        tables.set_meta("analyzer", "1")
    load(bob, exported(memory.user("alice")))
    open_memory().user("alice").forget(first.id)
    bob.forget(bob.session("s").messages()[0].id)
    for left in (chat.messages(), bob.session("s").messages()):
        assert len(left) == 3 and "zebra" not in str(left)


def test_thinking_between_tags_is_not_searched_and_goes_with_what_it_saw(alice):
    fact, chat = alice.remember("Keeps a walrus"), alice.session("s")
    reply = assistant("<think>So, a walrus.</think>\nFeed it clams.")
    chat.add([user("My pet?"), *alice.context("walrus").messages(), reply])
    assert alice.search("walrus", kinds=["message"]) == []
    assert chat.history()[-1] == reply
    alice.forget(fact.id)
    assert chat.history()[-1] == assistant("Feed it clams.")


def test_a_frozen_core_is_rewritten(alice):
    fact = alice.remember("Is a zebra keeper", category="identity")
    alice.profile.update(name="Alice")
    assert "zebra" in alice.context("hi", session="s").core
    alice.forget(fact.id)
    assert "zebra" not in str(access_of(alice).find("session"))
    assert "Alice" in alice.context("hi", session="s").core


def test_a_block_stored_after_the_forget_does_not_bring_it_back(alice):
    fact = alice.remember("The gate code is zebra")
    context = alice.context("gate code")
    alice.forget(fact.id)
    alice.session("s").add([user("gate code?"), *context.messages()])
    assert "zebra" not in everything_in(alice.session("s"))


def test_deleting_a_session_leaves_the_others(alice):
    for name in ("a", "b"):
        alice.session(name).add([user(f"zebra {name} {number}") for number in range(60)])
    alice.session("a").delete()
    assert [session.id for session in alice.sessions.list()] == ["b"]
    assert {hit.session for hit in alice.search("zebra", limit=200)} == {"b"}
    assert alice.session("a").summaries.list() == []


def test_erase_counts_by_kind_and_is_seen_by_another_memory(open_memory):
    here, there = open_memory(), open_memory()
    alice = here.user("alice", project="p")
    alice.remember("zebra private")
    alice.remember("zebra shared", visibility="project")
    alice.session("s").add([user("zebra said"), assistant("ok")])
    here.user("bob").remember("zebra of bob")
    assert len(there.user("alice", project="p").search("zebra")) == 3
    assert here.user("alice").erase() == {"fact": 2, "message": 2, "session": 1}
    alice.remember("a new start")
    assert there.user("alice", project="p").search("zebra") == []
    assert texts(there.user("alice").search("start")) == ["a new start"]
    assert texts(there.user("bob", project="p").search("zebra")) == ["zebra of bob"]


def test_shared_records_can_be_kept_without_their_author(memory):
    alice, bob = (memory.user(name, project="p") for name in ("alice", "bob"))
    alice.remember("Ship on Fridays", visibility="project")
    bob.session("s").add(bob.context("when to ship").messages(as_tool=False))
    assert alice.erase(keep_shared=True) == {}
    assert [(fact.text, fact.author) for fact in bob.facts.list()] == [("Ship on Fridays", None)]
    assert "alice" not in str(access_of(bob).find(None))


def test_a_shared_fact_that_two_people_stated_outlives_one(memory):
    alice, bob = (memory.user(name, project="p") for name in ("alice", "bob"))
    for scope in (alice, bob):
        scope.remember("Ship on Fridays", visibility="project")
    alice.erase()
    assert [fact.author for fact in bob.facts.list()] == ["bob"]
    assert bob.erase() == {"fact": 1}


def test_erasing_a_tenant_spares_the_others(memory):
    for tenant in ("acme", "other"):
        scope = memory.user("alice", tenant, project="p", grants=EVERYWHERE)
        for visibility in ("user", "project", "global"):
            scope.remember(f"{tenant} {visibility}", visibility=visibility)
    assert memory.erase_tenant("acme") == {"fact": 3}
    assert texts(memory.user("alice", "acme", project="p").facts.list()) == ["other global"]
    assert len(memory.user("alice", "other", project="p").facts.list()) == 3


def test_erase_leaves_no_byte_in_the_files(tmp_path):
    with Memory(tmp_path / "memory.db") as memory, Memory(tmp_path / "memory.db") as other:
        alice, bob = memory.user("quokka-user", project="p"), memory.user("bob", project="p")
        for number in range(40):
            alice.session("quokka-session").add(user(f"quokka said {number} " * (number + 1)))
            bob.remember(f"bob's fact {number}")
        alice.remember("quokka shared", key="quokka-key", visibility="project")
        memory.flush()
        other.user("bob").search("fact")
        with runtime_of(memory).backend.read() as tables:
            entries = next(tables.entries.changed(access_of(alice).own, 0))
        traces = [
            b"quokka",
            *(blob for entry in entries for blob in (entry.terms, entry.vectors[-64:])),
        ]

        def found():
            stored = b"".join(
                file.read_bytes() for file in tmp_path.iterdir() if "shm" not in file.name
            )
            return [trace for trace in traces if trace in stored]

        assert b"quokka" in found()
        alice.erase()
        assert found() == []
        assert len(bob.facts.list()) == 40


def test_a_fact_goes_only_with_its_last_support(memory):
    alice, bob = (memory.user(name, project="p") for name in ("alice", "bob"))
    (gone,) = alice.session("gone").add(user("Several things"))
    (kept,) = alice.session("kept").add(user("I am vegan. My locker is 4417."))
    alice.remember("Stated")
    alice.remember("Vegan", source=kept.id)
    for text in ("Stated", "Vegan", "Only here"):
        alice.remember(text, source=gone.id)
    alice.remember("Shared", source=gone.id, visibility="project")
    bob.remember("Shared", visibility="project")
    alice.session("gone").delete()
    sources = {fact.text: fact.source for fact in alice.facts.list()}
    assert sources == {"Stated": None, "Vegan": kept.id, "Shared": None}
    assert alice.search("locker")[0].id == kept.id
    alice.forget(kept.id)
    assert texts(alice.facts.list()) == ["Stated", "Shared"]


def test_an_heir_gets_the_text_and_not_the_erased_authors_filing(memory):
    alice, bob = (memory.user(name, project="p") for name in ("alice", "bob"))
    alice.remember("Ships Tuesday", visibility="project", metadata={"by": "zebra"}, topic="zebra")
    bob.remember("Ships Tuesday", visibility="project")
    alice.erase()
    assert "zebra" not in str(access_of(bob).find(None))


def test_an_expired_fact_can_be_taken_out_of_a_history(alice, clock):
    fact = alice.remember("The gate code is zebra", ttl=60)
    alice.session("s").add(alice.context("gate code").messages(as_tool=False))
    clock.advance(hours=1)
    alice.forget(fact.id)
    assert "zebra" not in everything_in(alice.session("s"))


def test_a_fact_that_a_backdated_value_split_is_forgotten_whole(alice):
    tea = alice.remember("Tea", key="k", valid_from=day(1))
    alice.remember("Tea", key="k")
    alice.remember("Coffee", key="k", valid_from=day(9))
    alice.forget(tea.id)
    assert texts(alice.facts.history("k")) == ["Coffee"]
