from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import day, texts, together, user
from wellkept import Memory
from wellkept.errors import Conflict, InvalidInput, NotFound, PermissionDenied


def test_a_key_closes_the_fact_before_and_links_to_it(alice):
    for amount in (100, 200, 300):
        alice.remember(f"Budget is {amount}", key="budget")
    assert texts(alice.facts.list()) == texts(alice.search("budget")) == ["Budget is 300"]
    first, second, third = alice.facts.history("budget")
    assert (first.replaced_by, second.replaces) == (second.id, first.id)
    assert (second.replaced_by, third.replaces) == (third.id, second.id)
    assert (first.invalidated_at, third.invalidated_at) == (second.valid_from, None)


@pytest.mark.parametrize("order", [*permutations([("Drinks tea", 21), ("Drinks coffee", 23)])])
def test_valid_time_decides_and_not_arrival(alice, order):
    for text, since in order:
        alice.remember(text, key="drink", valid_from=day(since))
    assert texts(alice.facts.list()) == ["Drinks coffee"]
    assert texts(alice.facts.list(as_of=day(22))) == ["Drinks tea"]
    assert texts(alice.search("drinks", as_of=day(22))) == ["Drinks tea"]
    assert texts(alice.facts.list(as_of=day(23))) == ["Drinks coffee"]
    assert alice.facts.list(as_of=day(20)) == []


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(1, 8)), min_size=1, max_size=9))
def test_any_order_of_arrival_gives_the_value_last_stated_for_each_day(statements):
    with Memory(":memory:", embedder=None) as memory:
        alice = memory.user("alice")
        for text, since in statements:
            alice.remember(text, key="k", valid_from=day(since))
        stated = {since: text for text, since in statements}
        for today in range(1, 10):
            latest = max((since for since in stated if since <= today), default=None)
            expected = [stated[latest]] if latest else []
            assert texts(alice.facts.list(as_of=day(today))) == expected


def test_what_was_known_at_a_time(alice, clock):
    alice.remember("Lives in Leeds", key="home", valid_from=day(1))
    before_the_news = clock()
    clock.advance(days=1)
    alice.remember("Lives in York", key="home", valid_from=day(10))
    (believed,) = alice.facts.list(as_of=day(15), known_at=before_the_news)
    assert (believed.text, believed.invalidated_at, believed.replaced_by) == (
        "Lives in Leeds",
        None,
        None,
    )
    assert texts(alice.facts.list(as_of=day(15), known_at=clock())) == ["Lives in York"]
    assert alice.facts.list(known_at=day(15)) == []


def test_a_future_fact_waits_for_its_time(alice, clock):
    alice.remember("Desk is on floor 2", key="desk")
    alice.remember("Desk is on floor 5", key="desk", valid_from=day(10, month=6))
    assert texts(alice.search("desk")) == ["Desk is on floor 2"]
    clock.advance(days=10)
    assert texts(alice.search("desk")) == texts(alice.facts.list()) == ["Desk is on floor 5"]


def test_facts_without_a_shared_key_all_hold(alice):
    for text, key in (
        ("Knows Ann", None),
        ("Knows Bo", None),
        ("Paris", "born"),
        ("Paris", "home"),
    ):
        alice.remember(text, key=key)
    assert len(alice.facts.list()) == 4


@pytest.mark.parametrize("key", [None, "k"])
def test_the_same_fact_again_is_one_record(alice, key):
    spellings = ["Likes Straße food", "  likes  STRASSE\tfood "] * 4
    assert (
        len({fact.id for fact in together(8, lambda n: alice.remember(spellings[n], key=key))}) == 1
    )
    assert len(alice.facts.list()) == 1


def test_stating_a_fact_again_keeps_and_adds_to_its_filing(alice):
    first = alice.remember("Is vegan", category="preference", pinned=True)
    again = alice.remember("is vegan", topic="Food", key="diet")
    assert (again.id, again.category, again.pinned, again.topic) == (
        first.id,
        "preference",
        True,
        "Food",
    )
    alice.remember("Eats fish", key="diet")
    assert texts(alice.facts.list()) == ["Eats fish"]


def test_a_known_fact_that_takes_over_a_key_is_not_listed_twice(alice):
    alice.remember("Lives in Leeds", key="home")
    alice.remember("Lives in York")
    alice.remember("Lives in York", key="home")
    assert texts(alice.facts.list()) == ["Lives in York"]


def test_restating_a_closed_value_makes_it_current_again(alice):
    for drink in ("tea", "coffee", "tea"):
        alice.remember(drink, key="drink")
    assert texts(alice.facts.list()) == ["tea"]
    assert texts(alice.facts.history("drink")) == ["tea", "coffee", "tea"]


def test_racing_values_leave_one_current(alice):
    together(8, lambda number: alice.remember(f"Budget is {number}", key="budget"))
    assert (len(alice.facts.list()), len(alice.facts.history("budget"))) == (1, 8)


def test_correct_and_retract_keep_the_history(alice, clock):
    wrong = alice.remember("Has two cats", topic="Pets", category="user")
    right = alice.facts.correct(wrong.id, "Has three cats")
    assert (right.replaces, right.topic, right.category) == (wrong.id, "Pets", "user")
    assert texts(alice.facts.list()) == ["Has three cats"]
    held = clock()
    alice.facts.retract(right.id)
    assert alice.facts.list() == alice.search("cats") == []
    assert texts(alice.facts.list(as_of=held)) == ["Has three cats"]
    with pytest.raises(Conflict):
        alice.facts.retract(right.id)


def test_update_refiles_a_fact(alice):
    fact = alice.remember("Is left-handed")
    alice.facts.update(fact.id, pinned=True, category="user", importance=0.9)
    assert alice.facts.list(category="general") == alice.search("handed", category="general") == []
    assert alice.facts.list(category="user")[0].importance == 0.9
    assert "left-handed" in alice.context("hello").core


def test_only_the_author_refiles_a_shared_fact(memory):
    alice, bob = (memory.user(name, project="p") for name in ("alice", "bob"))
    fact = alice.remember("Deploy on Fridays", visibility="project")
    with pytest.raises(PermissionDenied):
        bob.facts.update(fact.id, importance=0)
    assert bob.remember("Deploy on Fridays", visibility="project", ttl=1).expires_at is None


def test_a_source_is_the_users_own_message_and_sets_the_time(memory):
    alice, bob = (memory.user(name, project="p") for name in ("alice", "bob"))
    (said,) = alice.session("s").add(user("We ship on Fridays", at=day(3)))
    fact = alice.remember("Ships on Fridays", source=said.id, visibility="project")
    assert (fact.source, fact.valid_from) == (said.id, day(3))
    assert bob.facts.get(fact.id).source is None
    with pytest.raises(NotFound):
        bob.remember("x", source=said.id)


def test_topics_group_current_facts(alice):
    alice.remember("Flies on Monday", topic="Japan trip", key="flight")
    alice.remember("Stays in Kyoto", topic="japan  TRIP")
    alice.remember("Flies on Friday", topic="Japan trip", key="flight")
    alice.remember("Has a cat", topic="Pets")
    alice.remember("Has no topic")
    trip, pets = alice.topics.list()
    assert (trip.name, trip.count, pets.count) == ("Japan trip", 2, 1)
    assert texts(trip.entries) == ["Flies on Friday", "Stays in Kyoto"]
    assert alice.topics.get("JAPAN TRIP") == trip
    assert [(t.count, len(t.entries)) for t in alice.topics.list(entries=1, limit=1)] == [(2, 1)]
    with pytest.raises(NotFound):
        alice.topics.get("Work")


def test_a_profile_field_has_one_value_and_a_history(alice):
    alice.profile.update(name="alice", timezone="asia/kolkata", shoe_size=38, role="Chef")
    profile = alice.profile.update(name="Alice", role=None)
    assert (profile.name, profile.timezone, profile.role) == ("Alice", "Asia/Kolkata", None)
    assert profile.custom == {"shoe_size": 38}
    assert texts(alice.profile.history("name")) == ["Name: alice", "Name: Alice"]


@pytest.mark.parametrize(
    "bad", [{"timezone": "Mars/Olympus"}, {"timezone": "../etc"}, {"name": " "}, {"x": object()}]
)
def test_a_bad_profile_field_changes_nothing(alice, bad):
    with pytest.raises(InvalidInput):
        alice.profile.update(company="Acme", **bad)
    assert alice.facts.list() == []


@pytest.mark.parametrize(
    "bad",
    [
        {"key": ""},
        {"category": None},
        {"topic": " "},
        {"valid_from": "soon"},
        {"valid_from": 5},
        {"importance": 2},
        {"importance": float("nan")},
        {"pinned": "yes"},
        {"ttl": 0},
        {"ttl": 1e30},
        {"metadata": [1]},
        {"metadata": {1: 2}},
        {"visibility": "team"},
    ],
)
def test_bad_arguments_are_refused(alice, bad):
    with pytest.raises(InvalidInput):
        alice.remember("x", **bad)
    assert alice.facts.list() == []


def test_a_fact_under_a_profile_key_sets_that_field(alice):
    alice.profile.update(name="Alice")
    alice.remember("Name: Alicia", key="profile.name")
    alice.remember("Europe/Oslo", key="profile.timezone")
    with pytest.raises(InvalidInput, match="IANA"):
        alice.remember("somewhere north", key="profile.timezone")
    assert (alice.profile.get().name, alice.profile.get().timezone) == ("Alicia", "Europe/Oslo")


def test_the_end_of_an_old_value_does_not_close_a_backdated_new_one(alice):
    alice.facts.retract(alice.remember("Paris", key="city", valid_from=day(1)).id)
    alice.remember("Berlin", key="city", valid_from=day(9))
    assert texts(alice.facts.list()) == ["Berlin"]


def test_stating_a_fact_again_never_shortens_its_life(alice, clock):
    for ttl in (None, 60):
        alice.remember("Allergic to nuts", ttl=ttl)
    clock.advance(hours=1)
    assert len(alice.facts.list()) == 1


def test_an_old_fact_takes_no_key_that_had_another_value_meanwhile(alice):
    alice.remember("York", valid_from=day(1))
    leeds = alice.remember("Leeds", key="home", valid_from=day(2))
    alice.facts.retract(leeds.id, at=day(4))
    alice.remember("York", key="home")
    assert [fact.text for fact in alice.facts.list(as_of=day(3)) if fact.key] == ["Leeds"]
    alice.remember("Hull", key="home", valid_from=day(3))
    alice.remember("Bath", key="home")
    assert texts(alice.facts.list()) == ["Bath"]
