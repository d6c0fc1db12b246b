"""A message is read in its conversation, and gets what it needs and no more."""

import pytest

from tests.context.chatting import tell
from tests.helpers import assistant, day, user
from wellkept.errors import InvalidInput

FATHER = "My father collects old fountain pens."
BIKE = "My bike's rear brake squeals in the rain."
TURNS = [user("My dad turns 70 soon."), assistant("Shall I suggest a present for him?")]


@pytest.mark.parametrize(
    ("said", "message"),
    [
        ("Peanuts put me in hospital.", "Book a Thai place for Friday."),
        ("I use a wheelchair.", "Find me a hotel in Rome."),
        ("I can't stand horror films.", "What should we watch tonight?"),
    ],
)
def test_a_constraint_comes_without_a_shared_word(open_memory, clock, said, message):
    alice = open_memory(embedder="local", core_statements=False).user("alice")
    tell(alice, clock, said, BIKE, FATHER)
    recalled = alice.context(message).recalled
    assert said in recalled and BIKE not in recalled


@pytest.mark.parametrize("message", ["What should I get for him?", "yes please"])
def test_the_last_turns_say_what_a_follow_up_is_about(semantic, clock, message):
    tell(semantic, clock, FATHER, BIKE)
    recalled = semantic.context(message, recent=TURNS).recalled
    assert FATHER in recalled and BIKE not in recalled
    chat = semantic.session("now")
    chat.add(TURNS)
    assert FATHER in semantic.context(message, session=chat).recalled
    chat.add(user(message))
    assert FATHER in semantic.context(message, session=chat).recalled


def test_a_change_of_subject_is_followed_and_thanks_ask_for_nothing(semantic, clock):
    tell(semantic, clock, FATHER, BIKE)
    recalled = semantic.context("How do I fix the brake on my bike?", recent=TURNS).recalled
    assert BIKE in recalled and FATHER not in recalled
    assert semantic.context("No, thanks!", recent=TURNS).recalled == ""


@pytest.mark.parametrize("recent", ["my dad", [{"content": "x"}], [5], {"role": "user"}])
def test_recent_must_be_messages(alice, recent):
    with pytest.raises(InvalidInput, match="recent"):
        alice.context("yes", recent=recent)


def test_a_count_gets_every_one(semantic, clock):
    pets = (
        "I have a beagle called Rufus.",
        "We adopted a kitten, Mochi.",
        "My parrot Kiwi is twelve.",
    )
    tell(semantic, clock, *pets, BIKE)
    text = semantic.context("How many pets do I have?").text
    assert all(pet in text for pet in pets) and "outdated" not in text


def test_a_narrow_question_gets_few_lines_and_a_general_one_none(semantic, clock):
    money = [
        f"How does a {thing} work?" for thing in ("pension", "mortgage", "tax refund", "bonus")
    ]
    tell(semantic, clock, *money, "My salary is 52,000 a year.", "I ran 17 km in 23 degrees.")
    items = semantic.context("What's my salary?").items
    assert "52,000" in items[0].text and len(items) <= 2
    assert semantic.context("What is 17 times 23?").recalled == ""


def test_only_the_sentences_that_matter_are_shown(semantic, clock):
    tell(semantic, clock, "Ha, that's a good one! Anyway, my locker code is 9931. Thanks again.")
    (item,) = semantic.context("What's my locker code?").items
    assert item.text.endswith("user: my locker code is 9931.")


@pytest.mark.parametrize("when", ["on Tuesday", "4 days ago", "on May twenty-eighth"])
def test_a_question_about_a_time_shows_that_time_and_all_its_subjects(semantic, when):
    semantic.session("before").add(user("How do I prune roses?", at=day(27)))
    semantic.session("a").add(
        [user(f"How do I solve Sudoku number {n}?", at=day(28)) for n in range(30)]
    )
    semantic.session("b").add(user("Which trains run to Inverness?", at=day(28)))
    semantic.session("after").add(user("We discussed the boiler.", at=day(29)))
    recalled = semantic.context(f"What did we discuss {when}?", budget=300).recalled
    assert "Sudoku" in recalled and "Inverness" in recalled
    assert "roses" not in recalled and "boiler" not in recalled


@pytest.mark.parametrize(
    ("filters", "shown"),
    [
        ({}, {"moss", "teal", "rust", "plum"}),
        ({"kinds": ["fact"]}, {"moss", "teal"}),
        ({"kinds": ["message"]}, {"rust", "plum"}),
        ({"category": "garden"}, {"moss"}),
        ({"metadata": {"site": "north"}}, {"rust"}),
        ({"visibility": "project"}, {"teal"}),
        ({"since": day(3), "until": day(5)}, {"teal", "rust"}),
        ({"as_of": day(3)}, {"moss", "teal"}),
    ],
)
def test_a_context_takes_the_filters_of_a_search(memory, filters, shown):
    alice = memory.user("alice", project="p")
    alice.remember("Shed paint: moss", category="garden", valid_from=day(1))
    alice.remember("Shed paint for doors: teal", visibility="project", valid_from=day(3))
    alice.session("s").add(user("Some shed paint is rust", at=day(5), metadata={"site": "north"}))
    alice.session("t").add(user("Some shed paint is plum", at=day(7)))
    context = alice.context("shed paint", **filters)
    assert {item.text.split()[-1] for item in context.items} == shown
    assert {item.id for item in context.items} == {
        hit.id for hit in alice.search("shed paint", **filters)
    }


@pytest.mark.parametrize("bad", [{"kinds": ["nonsense"]}, {"since": "soon"}, {"visibility": "all"}])
def test_a_bad_filter_is_refused(alice, bad):
    with pytest.raises(InvalidInput):
        alice.context("hi", **bad)


def test_a_follow_up_about_one_relative_leaves_out_the_others(semantic, clock):
    tell(semantic, clock, FATHER, "My sister is mad about pottery.")
    recent = [user("I need a present for my sister."), assistant("Want some ideas?")]
    recalled = semantic.context("sure, why not", recent=recent).recalled
    assert "pottery" in recalled and "fountain pens" not in recalled


def test_what_was_said_next_of_the_same_person_comes_too(semantic):
    said = ["My mum turns 88 in the autumn.", "shes never without her Jim Reeves records"]
    semantic.session("s").add([user(said[0]), assistant("How lovely."), user(said[1])])
    assert "Jim Reeves" in semantic.context("What could I get my mum?").recalled


def test_a_goal_stays_out_beside_another_vendors_correction(semantic):
    semantic.goals.create("Publish the report", steps=["Fetch sales"])
    fix = {"field": "category", "original": "Misc", "corrected": "IT", "entity_key": "Nimbus"}
    semantic.corrections.record(input="Nimbus invoice 44 for March", **fix)
    assert semantic.context("Book the new Zenith invoice").recalled == ""
