"""A key has one history, whatever the writers' clocks and however its letters are encoded."""

from datetime import timedelta
from unicodedata import normalize

import pytest

from tests.helpers import Clock, day, texts
from tests.transfer.lives import exported
from tests.transfer.samples import load
from wellkept._memory import runtime_of

NFC, NFD = (normalize(form, "größe") for form in ("NFC", "NFD"))


@pytest.fixture
def late():
    return Clock()


@pytest.fixture
def behind(open_memory, alice, clock, late):
    """The same user through another worker, whose clock is two seconds behind."""
    clock.advance(seconds=2)
    return open_memory(clock=late).user("alice")


@pytest.mark.parametrize("seconds", [2, 3600])
def test_the_value_stated_last_is_current_after_the_clock_is_set_back(alice, clock, seconds):
    alice.remember("Plan is Free", key="plan", valid_from=day(1))
    for plan in ("Trial", "Basic", "Basic"):
        alice.remember(f"Plan is {plan}", key="plan")
    alice.remember("Plan is Gold", key="plan", valid_from=day(1, month=7))
    clock.advance(seconds=-seconds)
    alice.remember("Plan is Pro", key="plan")
    for _ in range(3):
        assert texts(alice.facts.list()) == texts(alice.search("plan")) == ["Plan is Pro"]
        clock.advance(seconds=seconds * 0.75)
    history = [fact.text.split()[-1] for fact in alice.facts.history("plan")]
    assert history == ["Free", "Trial", "Basic", "Pro", "Gold"]
    assert texts(alice.facts.list(as_of=day(2, month=7))) == ["Plan is Gold"]


def test_a_small_step_back_hides_nothing_and_a_large_one_is_followed(alice, clock):
    alice.remember("Keeps bees")
    alice.learnings.save("Bees like clover")
    clock.advance(seconds=-30)
    assert len(alice.search("bees")) == 2
    clock.advance(days=-1)
    assert abs(alice.remember("Rows").recorded_at - clock.now) < timedelta(seconds=1)


def test_a_worker_whose_clock_is_behind_still_has_the_last_word(alice, behind, late):
    alice.remember("Plan is Basic", key="plan", valid_from=day(1))
    alice.remember("Plan is Basic", key="plan")
    alice.profile.update(company="Acme", role="Cook")
    corrected, retracted = alice.remember("Lives in Oslo"), alice.remember("Smokes")
    alice.facts.retract(alice.remember("Rows", valid_from=day(1)).id)
    alice.entities.add_fact("Acme", "Has 10 staff", key="staff")
    alice.entities.upsert("Bolt")

    behind.remember("Plan is Pro", key="plan")
    behind.profile.update(company="Globex", role=None)
    behind.facts.correct(corrected.id, "Lives in Bergen")
    behind.facts.retract(retracted.id)
    behind.remember("Rows")
    behind.entities.add_fact("Acme", "Has 20 staff", key="staff")
    expected = {"Plan is Pro", "Company: Globex", "Lives in Bergen", "Rows"}
    for scope in (behind, alice, behind):
        assert set(texts(scope.facts.list())) == expected
        assert texts(scope.entities.facts("Acme")) == ["Has 20 staff"]
        late.advance(seconds=3)


@pytest.mark.parametrize(("first", "second"), [(NFC, NFD), (NFD, NFC)], ids=["NFC", "NFD"])
def test_both_spellings_are_one_key(memory, alice, first, second):
    for key, size in ((first, "M"), (second, "L")):
        alice.remember(f"Wears {size}", key=key)
        alice.profile.update(**{key: size})
        alice.entities.add_fact("Bo", f"Wears {size}", key=key)
    assert texts(alice.facts.list()) == ["Wears L", "Größe: L"]
    assert texts(alice.entities.facts("Bo")) == ["Wears L"]
    assert alice.profile.get().custom == {NFC: "L"}
    for key in (first, second):
        assert texts(alice.facts.history(key)) == ["Wears M", "Wears L"]
        assert len(alice.profile.history(key)) == 2
    assert alice.profile.update(**{first: None}).custom == {}
    memory.user(first).remember("Is someone else")
    assert memory.user(second).facts.list() == []


def test_keys_that_an_earlier_release_stored_apart_join_one_history(memory, alice, bob):
    for number, (size, key) in enumerate([("S", "old"), ("M", NFC), ("L", "old")], 1):
        alice.remember(f"Wears {size}", key=key, valid_from=day(number))
    alice.entities.add_fact("Bo", "Wears S", key="old")
    with runtime_of(memory).backend.write() as tables:
        for column in ("key", "state"):
            tables.connection.run(f"UPDATE records SET {column} = ? WHERE {column} = 'old'", [NFD])
    assert texts(alice.facts.history(NFC)) == ["Wears S", "Wears M", "Wears L"]
    bob.remember("Wears XXL", key=NFC)
    load(bob, exported(alice))
    assert texts(bob.facts.list()) == ["Wears XXL"]

    alice.remember("Wears XL", key=NFC)
    held = [texts(alice.facts.list(as_of=day(number))) for number in (1, 2, 3)]
    assert held == [["Wears S"], ["Wears M"], ["Wears L"]]
    assert texts(alice.facts.list()) == ["Wears XL"]
    assert {fact.key for fact in alice.facts.history(NFD)} == {NFC}
    alice.entities.add_fact("Bo", "Wears M", key=NFC)
    assert texts(alice.entities.facts("Bo")) == ["Wears M"]
