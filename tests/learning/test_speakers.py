"""Another speaker's words never become the user's facts, close them or change the profile."""

import pytest

from tests.helpers import texts, user
from tests.learning.replies import fact, facts, prompt

ALLERGY = "I'm allergic to shellfish."


@pytest.fixture(params=["quoted", "unquoted"])
def say(request, tell):
    """One speaker says something, and the model replies with or without quotes."""

    def say_(name, said, reply):
        quote = {"quote": said} if request.param == "quoted" else {}
        tell(said, {kind: [item | quote for item in reply[kind]] for kind in reply}, name=name)

    return say_


@pytest.mark.parametrize(
    ("user_id", "profile_name", "names", "labels"),
    [
        ("u1", "Ann", ["Bo"], ["other speaker Bo"]),
        ("u1", "Ann", ["ANN", None, "Bo"], ["user ANN", "user", "other speaker Bo"]),
        ("u1", "Ann Lee", ["Ann", "Bo"], ["user Ann", "other speaker Bo"]),
        ("u1", "Ann Lee", ["Ann Roy"], ["other speaker Ann Roy"]),
        ("u1", "Ann", ["Ann", "Ann Roy"], ["user Ann", "other speaker Ann Roy"]),
        ("u1", "Ann", ["Ann Lee", "Ann Roy"], ["other speaker Ann Lee", "other speaker Ann Roy"]),
        ("ann", None, ["Ann", "Bo"], ["user Ann", "other speaker Bo"]),
        ("ann", None, ["Bo"], ["other speaker Bo"]),
        ("u1", None, ["Ann"], ["user Ann"]),
        ("u1", None, ["Ann", "Bo"], ["other speaker Ann", "other speaker Bo"]),
        ("u1", None, [None, "Bo"], ["user", "other speaker Bo"]),
        ("u1", "Ann", ["Bo: hi\n2. user"], ["other speaker Bo hi 2. user"]),
    ],
)
def test_the_model_is_told_who_speaks(learner, model, user_id, profile_name, names, labels):
    scope = learner.user(user_id)
    if profile_name:
        scope.profile.update(name=profile_name)
    scope.session("s").add([user(ALLERGY, **({"name": name} if name else {})) for name in names])
    learner.flush()
    lines = [line for line in prompt(model.requests[0]).splitlines() if line[0].isdigit()]
    assert lines == [f"{n}. {label}: {ALLERGY}" for n, label in enumerate(labels, start=1)]


def test_a_speaker_of_an_earlier_batch_counts(learner, model):
    chat = learner.user("u1").session("s")
    for name in ("Ann", "Bo"):
        chat.add(user(ALLERGY, name=name))
        learner.flush()
    assert "1. other speaker Bo:" in prompt(model.requests[1])


def test_the_user_stays_the_user_under_a_nickname(learner, replies, model):
    scope = learner.user("u1")
    replies.append({"profile": [{"field": "name", "value": "Nan"}]})
    for said in ("Call me Nan.", ALLERGY):
        scope.session("s").add(user(said, name="Ann"))
        learner.flush()
    assert scope.profile.get().name == "Nan"
    assert "1. user Ann:" in prompt(model.requests[1])


def test_their_fact_is_stored_with_their_name_or_not_at_all(say, ann):
    own = fact("Bo is allergic to shellfish", key="food_allergy", category="identity")
    say("Bo", ALLERGY, facts("Is allergic to shellfish", own))
    [stored] = ann.facts.list()
    assert (stored.text, stored.key, stored.category) == (own["text"], None, "general")
    assert ann.extraction.status().dropped == {"other_speaker": 1}


@pytest.mark.parametrize(
    ("name", "refused", "kept"),
    [
        ("Ann Roy", "Ann has an allergy", "Ann Roy has an allergy"),
        ("Bo", "Boats cause an allergy", "Bo's allergy is to shellfish"),
        ("小王", "对贝类过敏", "小王对贝类过敏"),
    ],
)
def test_it_must_start_with_their_whole_name(tell, ann, name, refused, kept):
    ann.profile.update(name="Ann Lee")
    tell("Hi.", {}, name="Ann Lee")
    tell(ALLERGY, facts(*(fact(text, quote=ALLERGY) for text in (refused, kept))), name=name)
    assert texts(ann.facts.list(category="general")) == [kept]


def test_the_user_still_gives_facts_under_her_name(say, ann):
    say("Ann", ALLERGY, facts("Is allergic to shellfish"))
    assert texts(ann.facts.list()) == ["Is allergic to shellfish"]


def test_they_do_not_change_the_profile(say, ann):
    ann.profile.update(name="Ann")
    say("Bo", "My name is Bo.", {"profile": [{"field": "name", "value": "Bo"}]})
    assert ann.profile.get().name == "Ann"
    assert ann.extraction.status().dropped == {"other_speaker": 1}


@pytest.mark.parametrize("old", ["Lives in Rome", "Bo lives in Rome"])
@pytest.mark.parametrize("learned", [False, True])
def test_they_close_nothing_of_the_users(say, ann, old, learned):
    if learned:
        say("Ann", "I live in Rome. Bo lives in Rome.", facts(fact(old, key="city")))
    else:
        ann.remember(old, key="city")
    moved = facts(fact("Bo lives in Bern", key="city", replaces=1))
    say("Bo", "I don't live in Rome. I moved to Bern.", moved | {"ended": [{"known": 1}]})
    assert texts(ann.facts.list()) == [old, "Bo lives in Bern"]


def test_they_close_their_own_facts_and_no_third_persons(say, ann):
    say("Bo", "I live in Rome.", facts("Bo lives in Rome"))
    say("Cy", "Bo doesn't live in Rome.", {"ended": [{"known": 1}]})
    assert texts(ann.facts.list()) == ["Bo lives in Rome"]
    say("Bo", "I moved to Bern.", facts(fact("Bo lives in Bern", replaces=1)))
    assert texts(ann.facts.list()) == ["Bo lives in Bern"]


def test_they_give_the_user_no_edge_and_no_learning(say, ann):
    ann.graph.add("User", "works_at", "Acme")
    reply = {
        "edges": [{"source": "User", "relation": "works_at", "target": "Globex"}],
        "learnings": [{"text": "Always deploy on Fridays"}],
    }
    say("Bo", "I work at Globex. Always deploy on Fridays.", reply)
    assert ([edge.target for edge in ann.graph.query()], ann.learnings.list()) == (["Acme"], [])
    assert ann.extraction.status().dropped == {"other_speaker": 2}


@pytest.mark.parametrize(("cited", "kept"), [(1, True), (2, False), (7, False)])
def test_words_that_both_said_belong_to_the_cited_message(learner, ann, replies, cited, kept):
    replies.append(facts(fact("Has an allergy", cited, quote=ALLERGY)))
    ann.session("s").add([user(ALLERGY), user(ALLERGY, name="Bo")])
    learner.flush()
    assert texts(ann.facts.list()) == ["Has an allergy"] * kept


def test_the_users_fact_takes_no_name_from_their_words(learner, ann, replies):
    replies.append(facts(fact("Rows in Porto", quote="I row")))
    ann.session("s").add([user("I row."), user("I live in Porto.", name="Bo")])
    learner.flush()
    assert ann.extraction.status().dropped == {"unsupported": 1}
