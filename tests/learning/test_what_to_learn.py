"""An application's instructions, categories and excluded subjects, and the assistant's actions."""

import json

import pytest

from tests.helpers import assistant, texts, user
from tests.learning.replies import ended, fact, facts, prompt, quoted
from wellkept import Settings
from wellkept.errors import InvalidInput

BOOKED = [user("I need to be in Leeds."), assistant("Done. I booked the 9:40 train.")]
ACTION = {"message": 2, "quote": "I booked the 9:40 train", "text": "Booked the 9:40 train"}


@pytest.fixture(params=[False, True], ids=["quotes", "strict"])
def learn(request, open_memory, model, replies):
    def learn_(messages, reply, known=(), **settings):
        settings |= {"background_jobs": False, "extraction_strict": request.param}
        memory = open_memory(model=model, **settings)
        ann = memory.user("ann")
        for text in known:
            ann.remember(text)
        replies.append(reply)
        ann.session("s").add(messages)
        assert memory.flush().ok
        return ann

    return learn_


def test_the_model_is_told_what_to_learn(learn, model):
    learn(
        user("I love jazz."),
        {},
        extraction_instructions="Only {dietary} needs.",
        extraction_categories={"diet"},
        extraction_never_store={"home_address", "health"},
    )
    [request] = model.requests
    for words in ("Only {dietary} needs.", "category: diet, or other", "health, home address."):
        assert words in request.system
    shape = request.schema["properties"]["facts"]["items"]["properties"]
    assert shape["category"]["enum"] == ["diet", "other"]
    examples = [json.loads(turn["content"]) for turn in request.messages[1::2]]
    shown = [item for example in examples for item in example["facts"]]
    assert {(item["category"], *item) for item in shown} == {("other", *shape)}


def test_only_facts_of_the_given_categories_are_kept(learn):
    said = "I avoid gluten. I love jazz. I play chess."
    reply = facts(
        fact("Avoids gluten", quote=said, category="diet"),
        fact("Loves jazz", quote=said, category="other"),
        fact("Plays chess", quote=said, category=None),
    )
    ann = learn(user(said), reply, extraction_categories={"Diet"})
    assert [(f.text, f.category) for f in ann.facts.list()] == [("Avoids gluten", "Diet")]
    assert ann.extraction.status().dropped == {"excluded": 2}


def test_an_excluded_subject_is_refused_in_any_field_of_any_item(learn):
    said = "I take insulin. My credit scores are low. I work at Nordic Health. I love jazz."
    reply = facts(
        fact("Takes insulin", quote=said, topic="Health"),
        fact("Credit scores are low", quote=said),
        fact("Loves jazz", quote=said),
    )
    reply["entities"] = [{"quote": said, "name": "Nordic Health"}]
    ann = learn(user(said), reply, extraction_never_store={"health", "credit_score"})
    assert (texts(ann.facts.list()), ann.entities.list()) == (["Loves jazz"], [])
    assert ann.extraction.status().dropped == {"excluded": 3}


@pytest.mark.parametrize("name", ["extraction_categories", "extraction_never_store"])
@pytest.mark.parametrize("bad", ["health", {""}, {"a\nb"}, {"x" * 101}, {3}])
def test_a_bad_list_is_refused(name, bad):
    with pytest.raises(InvalidInput, match=name):
        Settings(**{name: bad})


def test_actions_are_not_learned_unless_asked_for(learn, model):
    ann = learn([user("I row."), *BOOKED], {"facts": [], "actions": [ACTION]})
    assert (ann.facts.list(), ann.extraction.status().dropped) == ([], {"disabled": 1})
    assert "9:40 train" not in prompt(model.requests[0])


def test_an_action_is_marked_and_goes_with_its_message(learn, model):
    ann = learn([*BOOKED, user("I row.")], {"actions": [ACTION]}, extraction_actions=True)
    assert prompt(model.requests[0]).splitlines()[2:] == [
        "2. assistant: Done. I booked the 9:40 train.",
        "3. user: I row.",
    ]
    [stored] = ann.facts.list()
    assert (stored.text, stored.category) == ("Assistant: Booked the 9:40 train", "action")
    assert stored.metadata == {"said_by": "assistant"}
    ann.forget(stored.source)
    assert ann.facts.list() == []


def test_the_assistants_words_give_nothing_but_actions(learn):
    said = "I quit coffee. I work at Acme."
    reply = quoted("Works at Acme", said, message=2) | ended(said, message=2)
    reply["profile"] = [{"message": 2, "quote": said, "field": "company", "value": "Acme"}]
    reply["actions"] = [
        {"message": 1, "quote": "I booked a hotel", "text": "Booked a hotel"},
        ACTION | {"text": "Booked the 11:15 train"},
    ]
    messages = [user("I booked a hotel."), assistant(f"{said} I booked the 9:40 train.")]
    ann = learn(messages, reply, known=["Drinks coffee"], extraction_actions=True)
    assert texts(ann.facts.list()) == ["Drinks coffee"]
    assert ann.extraction.status().dropped == {"unsupported": 5}
