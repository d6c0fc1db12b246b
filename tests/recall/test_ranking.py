"""What ranks first, and what counts as relevant."""

import json
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import assistant, day, texts, user
from wellkept._recall.signals import SIGNALS
from wellkept._recall.weights import MODES, WEIGHTS_FILE, Weights
from wellkept.errors import WellkeptError

FACTS = [
    "Allergic to peanuts",
    "Prefers window seats on flights",
    "Works as a nurse at a children's hospital",
    "Likes jazz",
    "Has a daughter named Ines",
]
CHATS = [
    [
        user("Hi!"),
        assistant("Hello! How can I help?"),
        user("We adopted a beagle puppy last week."),
        assistant("Congratulations! Do you need training tips?"),
        user("Not now. My order ORD-88123 never arrived."),
        assistant("Sorry to hear that. Contact the courier and ask for a refund."),
    ],
    [
        user("I moved to Lisbon in March and I love it here."),
        assistant("Lisbon is wonderful."),
        user("I need somewhere to keep the data of my side project."),
        assistant("I recommend PostgreSQL: it is free and reliable."),
        user("thanks"),
    ],
    [user("I ride my bicycle to the office every day.")],
    [user("My knee has been sore since the half marathon."), assistant("Rest it, and use ice.")],
]
ANSWERS = {
    "What kind of dog do I have?": "beagle",
    "Which city do I live in?": "I moved to Lisbon",
    "Any news on ORD-88123?": "ORD-88123",
    "Which database did you recommend?": "PostgreSQL",
    "How do I commute?": "bicycle",
    "What's my job?": "nurse",
    "What music do I enjoy?": "jazz",
    "Do I have any injuries from running?": "knee",
    "Is there a food I must avoid?": "peanuts",
    "Where do I like to sit on a plane?": "window",
}


def filler(count):
    chance = random.Random(0)
    who = ["The committee", "A neighbour", "The author", "Our landlord", "The mayor", "A critic"]
    did = ["praised", "postponed", "painted", "measured", "sold", "described", "inspected"]
    what = ["the bridge", "a sonnet", "the budget", "an old clock", "the fence", "a mural"]
    return [user(" ".join(map(chance.choice, (who, did, what))) + ".") for _ in range(count)]


@pytest.fixture
def known(semantic):
    for fact in FACTS:
        semantic.remember(fact)
    for number, chat in enumerate(CHATS):
        semantic.session(f"s{number}").add(chat)
    return semantic


def test_paraphrases_find_facts_and_messages_alike(known):
    best = {question: known.search(question)[0].text for question in ANSWERS}
    assert {q: text for q, text in best.items() if ANSWERS[q] not in text} == {}
    assert [q for q, answer in ANSWERS.items() if answer not in known.context(q).text] == []


def test_nothing_is_relevant_to_small_talk_gibberish_or_other_subjects(known):
    requests = ["thanks!", "ok", "How are you today?", "asdf qwer zxcv", "🙂", "???"]
    requests += ["What is the capital of Mongolia?", "Prove that there is no largest prime."]
    assert [request for request in requests if known.context(request).recalled] == []


def test_one_record_is_enough_for_the_gate(semantic):
    semantic.remember("Allergic to peanuts")
    assert "peanuts" in semantic.context("Which snacks should I avoid?").recalled
    assert not semantic.context("How does a jet engine work?").recalled


def test_the_signals_add_up_to_the_score(known):
    hit = known.search("What kind of dog do I have?")[0]
    assert hit.signals["meaning"] > 0
    assert hit.score == pytest.approx(1 / (1 + math.exp(-sum(hit.signals.values()))), abs=0.005)


def test_every_shipped_weight_belongs_to_a_signal_and_has_its_sign():
    table, signs = json.loads(WEIGHTS_FILE.read_bytes()), {s.name: s.sign for s in SIGNALS}
    for mode in MODES:
        assert all(w * signs[name] >= 0 for name, row in table[mode].items() for w in row)


def test_the_end_of_a_long_message_counts_by_meaning_and_by_keywords(semantic):
    start = " ".join(message["content"] for message in filler(100))
    long = f"{start}\nMy cat is diabetic and needs insulin."
    semantic.session("a").add(user(long))
    semantic.session("b").add(user(f"{start}\nMy shed is rotten and needs paint."))
    assert semantic.search("Which of my pets is on medication?")[0].text == long
    assert semantic.search("insulin")[0].text == long


def test_an_identifier_beats_records_with_all_the_other_words(alice):
    others = [user(f"What is the delivery status of my order {n}?") for n in range(70_000, 70_400)]
    alice.session("s").add([*others[:200], assistant("88123 went out."), *others[200:]])
    assert alice.search("What is the delivery status of order 88123?")[0].text == "88123 went out."


def test_an_answer_is_found_by_its_question_across_a_burst(alice):
    asked = [user("what's your sister called?", name="Bo")]
    burst = [user("oh", name="Ann"), user("Marguerite", name="Ann")]
    alice.session("s").add([*filler(200), *asked, *burst, *filler(200)])
    assert "Marguerite" in texts(alice.search("sister", limit=3))


def test_a_missing_neighbour_lends_no_words_from_elsewhere(alice):
    alice.session("many").add([user(f"Violin lesson {number}.") for number in range(400)])
    for text in ("A kettle.", "A kettle and a violin."):
        alice.session(text).add(user(text))
    one, both = (
        next(hit.signals for hit in alice.search("violin kettle") if hit.text == text)
        for text in ("A kettle.", "A kettle and a violin.")
    )
    assert one["words_nearby"] < both["words_nearby"]


def test_a_forgotten_message_lends_nothing_to_its_neighbours(alice):
    asked, _ = alice.session("s").add([assistant("What is the vault code?"), user("4471")])
    assert "4471" in texts(alice.search("vault"))
    alice.forget(asked.id)
    assert alice.search("vault") == []


@pytest.mark.parametrize("name", ["Ann", "Will"])
def test_the_named_speaker_comes_first(alice, name):
    for speaker in ("Ann", "Will"):
        alice.session(speaker).add(user(f"I play the cello, {len(speaker)} hours", name=speaker))
    assert f"{len(name)} hours" in alice.search(f"Does {name} play the cello?")[0].text


@pytest.mark.parametrize(
    ("when", "where"),
    [
        ("on 3 March 2024", "Oslo"),
        ("in April", "Rome"),
        ("yesterday", "Bern"),
        ("on May 9", "Riga"),
    ],
)
def test_a_date_in_the_question_picks_the_message(alice, when, where):
    trips = {"Oslo": day(3, 3), "Rome": day(15, 4), "Bern": day(31), "Riga": day(10)}
    for city, at in trips.items():
        alice.session(city).add(user(f"I flew to {city}" + " yesterday" * (city == "Riga"), at=at))
    assert where in alice.search(f"Where did I fly {when}?")[0].text


def test_a_day_alone_finds_what_was_said_on_it(alice):
    alice.session("old").add([{**message, "at": day(1)} for message in filler(400)])
    alice.session("new").add(user("The boiler broke.", at=day(31)))
    assert texts(alice.search("What did we discuss yesterday?")) == ["The boiler broke."]


def test_a_slip_of_the_finger_is_forgiven_but_not_in_names(alice):
    alice.remember("Booked a restaurant with Tigrana")
    assert alice.search("resturant")
    assert not alice.search("Tigran")


def test_related_words_order_matches_but_make_none(alice):
    for text in ("Walks the puppy daily", "Walks the bridge daily"):
        alice.remember(text)
    assert alice.search("walks dog")[0].text == "Walks the puppy daily"
    assert alice.search("dog") == []


def test_importance_breaks_a_tie_but_does_not_beat_a_better_match(alice):
    alice.remember("Green tea daily", importance=1)
    alice.remember("Black tea daily", importance=0)
    assert alice.search("tea")[0].text == "Green tea daily"
    assert alice.search("black tea")[0].text == "Black tea daily"


def test_any_query_is_safe(alice):
    alice.session("s").add([*filler(200), user("", name="Bo"), user("😀", name="Bo")])
    alice.remember("x")
    parts = ["Bo", "'s", " ", "in May", "999 years ago", "29 Feb", "ſ", "İ", "the", '"', "mural"]

    @given(st.text() | st.lists(st.sampled_from(parts)).map(" ".join))
    def check(query):
        scores = [hit.score for hit in alice.search(query or " ")]
        assert scores == sorted(scores, reverse=True)
        assert all(0 <= score <= 1 for score in scores)

    check()


def test_advice_goes_by_its_subject_and_not_by_being_a_request(semantic):
    semantic.remember("I love trying new things and getting recommendations")
    semantic.remember("I have a bad knee")
    assert "knee" in semantic.search("What are some good workouts I should try?")[0].text


def test_a_signal_without_a_fitted_weight_is_an_error():
    table = json.loads(WEIGHTS_FILE.read_bytes())
    del table["hybrid"]["meaning"]
    with pytest.raises(WellkeptError, match="'meaning' has no fitted weight for hybrid"):
        Weights(table)


@pytest.mark.parametrize("amounts", [(100, 200, 300), (300, 100, 200), (200, 300, 100)])
def test_of_facts_that_match_alike_the_newest_comes_first(semantic, amounts):
    semantic.remember("The monthly rent is 900 euros")
    stated = [f"The monthly budget is {amount} euros" for amount in amounts]
    for month, text in enumerate(stated, start=1):
        semantic.remember(text, valid_from=day(1, month))
    hits = semantic.search("What is the monthly budget?")
    assert texts(hits)[:3] == stated[::-1]
    assert texts(semantic.search("What is the monthly budget?", limit=1)) == stated[-1:]
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    for hit in hits:
        assert hit.score == pytest.approx(1 / (1 + math.exp(-sum(hit.signals.values()))), abs=0.005)


def test_a_newer_fact_does_not_pass_one_that_means_what_is_asked(semantic):
    semantic.remember("My son's birthday is in May", valid_from=day(1, 1))
    semantic.remember("My wife's birthday is in June", valid_from=day(1, 2))
    assert "son" in semantic.search("When is my boy's birthday?")[0].text
