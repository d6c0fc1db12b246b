"""Editing learnings, corrections and metadata."""

import pytest

from tests.helpers import user
from wellkept import Grants
from wellkept._stores.learnings.store import save_text
from wellkept.errors import Conflict, InvalidInput, PermissionDenied

FIX = {
    "input": "Invoice from Nimbus",
    "field": "terms",
    "original": "Net 30",
    "corrected": "Net 45",
}


def test_a_learning_keeps_its_id_and_loses_its_old_words(alice):
    old = alice.learnings.save("The exporter needs a quokka")
    chat = alice.session("s")
    chat.add(alice.context("What does the exporter need?", session=chat).messages())
    assert "quokka" in str(chat.history())
    new = alice.learnings.update(old.id, "The exporter needs a wombat", origin="person")
    assert (new.id, new.origin) == (old.id, "person")
    assert alice.learnings.list() == alice.learnings.search("wombat") == [new]
    assert alice.search("quokka") == [] and "quokka" not in str(chat.history())
    assert "wombat" in alice.context("What does the exporter need?", session=chat).recalled
    assert alice.learnings.save("the exporter needs a WOMBAT").id == old.id


def test_an_edit_makes_no_duplicate_and_revives_nothing(alice):
    first, second = (alice.learnings.save(text) for text in ("One", "Two"))
    with pytest.raises(Conflict, match="Another learning"):
        alice.learnings.update(first.id, "two")
    with pytest.raises(InvalidInput):
        alice.learnings.update(first.id, " ")
    alice.learnings.retire(second.id)
    with pytest.raises(Conflict, match="retired"):
        alice.learnings.update(second.id, "Three")
    assert alice.learnings.list() == [first]


def test_only_its_sole_author_edits_a_shared_record(memory):
    alice = memory.user("alice", project="p")
    bob = memory.user("bob", project="p", grants=Grants(moderate=True))
    learning = alice.learnings.save("Retry twice", visibility="project")
    correction = alice.corrections.record(**FIX, visibility="project")
    alice.learnings.update(learning.id, "Retry thrice")
    bob.learnings.save("Retry thrice", visibility="project")
    for refused in (
        lambda: bob.corrections.update(correction.id, reason="Mine"),
        lambda: bob.learnings.update(learning.id, "Mine"),
        lambda: alice.learnings.update(learning.id, "Mine"),
    ):
        with pytest.raises(PermissionDenied):
            refused()
    alice.corrections.update(correction.id, reason="Hers")
    assert alice.erase()["correction"] == 1


def test_a_correction_changes_in_the_parts_that_are_given(alice):
    old = alice.corrections.record(**FIX, reason="Contract", entity_key="vendor:nimbus")
    new = alice.corrections.update(old.id, corrected="Net 60", entity_key="vendor:cirrus")
    assert (new.id, new.input, new.original, new.reason) == (
        old.id,
        old.input,
        "Net 30",
        "Contract",
    )
    assert "Net 60" in new.text and alice.corrections.list(entity_key="vendor:cirrus") == [new]
    assert alice.corrections.list(entity_key="vendor:nimbus") == []
    cleared = alice.corrections.update(old.id, reason="", entity_key="")
    assert (cleared.reason, cleared.entity_key, cleared.corrected) == (None, None, "Net 60")
    with pytest.raises(InvalidInput, match="nothing was corrected"):
        alice.corrections.update(old.id, corrected="Net 30")


def test_metadata_is_replaced_and_filters_follow(alice):
    fact = alice.remember("Likes tea", metadata={"from": "form", "n": 1})
    (said,) = alice.session("s").add(user("More tea, please", metadata={"from": "form"}))
    assert len(alice.search("tea", metadata={"from": "form"})) == 2
    assert alice.facts.update(fact.id, metadata={"from": "call"}).metadata == {"from": "call"}
    edited = alice.sessions.update_message(said.id, metadata={"from": "call"})
    assert (edited.metadata, edited.raw) == ({"from": "call"}, said.raw)
    assert alice.search("tea", metadata={"from": "form"}) == []
    assert len(alice.search("tea", metadata={"from": "call"})) == 2
    assert alice.facts.update(fact.id, pinned=True).metadata == {"from": "call"}
    assert alice.facts.update(fact.id, metadata={}).metadata == {}


def test_an_edited_correction_retires_what_it_now_contradicts(alice):
    learning = save_text(
        alice._access, "Nimbus invoices have terms of Net 15", "user", "extraction"
    )
    correction = alice.corrections.record(**FIX)
    assert alice.learnings.get(learning.id).retired_at is None
    alice.corrections.update(correction.id, original="Net 15")
    assert alice.learnings.get(learning.id).retired_at is not None


def test_new_metadata_does_not_bring_back_a_message_that_was_edited_away(alice):
    (said,) = alice.session("s").add(user("I keep a quokka"))
    with alice._access.edit("message", said.id) as (writer, record):
        writer.update(record, searchable=False)
    alice.sessions.update_message(said.id, metadata={"seen": True})
    assert alice.search("quokka") == []
