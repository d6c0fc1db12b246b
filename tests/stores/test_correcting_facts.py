"""A correction changes the one fact, and a new value of a key becomes its current one."""

from datetime import date

import pytest

from tests.helpers import day, texts
from tests.transfer.lives import exported
from tests.transfer.samples import load
from wellkept.errors import InvalidInput


@pytest.mark.parametrize("key", [None, "pet"])
def test_a_fact_that_already_says_it_is_left_alone(memory, alice, key):
    cat = alice.remember("Has a cat", pinned=True, metadata={"name": "Tom"})
    dog = alice.remember("Has a dog", key=key)
    successor = alice.facts.correct(dog.id, "Has a cat")
    assert alice.facts.get(cat.id) == cat
    assert alice.facts.get(dog.id).replaced_by == successor.id
    assert [(fact.text, fact.key) for fact in alice.facts.list()] == [
        ("Has a cat", name) for name in dict.fromkeys([None, key])
    ]
    assert load(memory.user("bob"), exported(alice)).broken == 0


def test_a_pin_passes_to_the_fact_that_already_says_it(alice):
    cat = alice.remember("Has a cat")
    successor = alice.facts.correct(alice.remember("Has a dog", pinned=True).id, "Has a cat")
    assert (successor.id, successor.pinned) == (cat.id, True)


@pytest.mark.parametrize(
    ("before", "text", "after"),
    [
        (38, "Size: 39.5", 39.5),
        (38, "39", 39),
        (["a"], 'Size: ["a", "b"]', ["a", "b"]),
        ({"eu": 38}, '{"eu": 39}', {"eu": 39}),
        (True, "false", False),
        ("38", "39", "39"),
        ("nasa", "NASA", "NASA"),
    ],
)
def test_a_profile_field_keeps_its_type(alice, bob, before, text, after):
    for scope in (alice, bob):
        scope.profile.update(size=before)
    alice.facts.correct(alice.facts.list()[0].id, text)
    bob.remember(text, key="profile.size")
    assert alice.profile.get().custom == bob.profile.get().custom == {"size": after}


@pytest.mark.parametrize("text", ["large", "true", "null", "NaN", "[38]"])
def test_a_correction_to_another_type_is_refused(alice, text):
    alice.profile.update(size=38)
    with pytest.raises(InvalidInput):
        alice.facts.correct(alice.facts.list()[0].id, text)
    assert alice.profile.get().custom == {"size": 38}


def test_the_current_and_the_upcoming_value_are_both_corrected(alice):
    now = alice.remember("Lives in Leds", key="home")
    later = alice.remember("Lives in Yrok", key="home", valid_from=day(1, 9))
    assert alice.facts.correct(later.id, "Lives in York").valid_from == day(1, 9)
    assert alice.facts.correct(now.id, "Lives in Leeds").invalidated_at == day(1, 9)
    assert texts(alice.facts.list()) == ["Lives in Leeds"]
    assert texts(alice.facts.list(as_of=day(2, 9))) == ["Lives in York"]


def test_since_today_follows_a_value_of_earlier_today(alice, clock):
    clock.advance(hours=3)
    alice.profile.update(timezone="Pacific/Auckland")  # where it is 2 June already
    alice.remember("Drinks tea", key="drink")
    alice.remember("Drinks water", key="drink", valid_from=date(2024, 6, 1))
    assert alice.facts.history("drink")[-1].text == "Drinks tea"
    alice.remember("Drinks coffee", key="drink", valid_from="2024-06-02")
    assert alice.facts.history("drink")[-1].text == "Drinks coffee"


def test_spaces_around_a_key_do_not_make_another(alice):
    alice.remember("Drinks tea", key="drink")
    assert alice.remember("Drinks coffee", key=" drink ").key == "drink"
    assert texts(alice.facts.list()) == ["Drinks coffee"]
    assert texts(alice.facts.history("drink ")) == ["Drinks tea", "Drinks coffee"]


def test_spaces_around_the_key_of_an_entity_s_fact_do_not_make_another(alice):
    alice.entities.add_fact("Acme", "Has 80 staff", key="staff")
    assert alice.entities.add_fact("Acme", "Has 90 staff", key=" staff ").key == "staff"
    assert texts(alice.entities.facts("Acme")) == ["Has 90 staff"]
