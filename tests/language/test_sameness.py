"""One definition of the same statement, on every path that stores or merges statements."""

import json

import pytest

from tests.helpers import texts, user
from tests.learning.replies import fact, facts
from wellkept._language.sameness import may_merge, same_statement
from wellkept.testing import ScriptedModel

# The known fact, what the user then says, and the fact that this states.
UPDATES = [
    ("Takes insulin before dinner", "I take insulin after dinner.", "Takes insulin after dinner"),
    ("Takes tablets with food", "I take tablets without food.", "Takes tablets without food"),
    ("Takes tablets without food", "I take tablets with food.", "Takes tablets with food"),
    ("Keeps bids above cost", "I keep bids below cost.", "Keeps bids below cost"),
    ("Keeps runs over an hour", "I keep runs under an hour.", "Keeps runs under an hour"),
    ("Commutes to the coast", "I commute from the coast.", "Commutes from the coast"),
    ("Votes for the merger", "I vote against the merger.", "Votes against the merger"),
    ("Keeps the heating on", "I keep the heating off.", "Keeps the heating off"),
    ("Takes 10 units of insulin", "I take 12 units of insulin.", "Takes 12 units of insulin"),
    ("Has 2 cats and 3 dogs", "I have 3 cats and 2 dogs.", "Has 3 cats and 2 dogs"),
    ("Mia reports to Bo", "Bo reports to Mia.", "Bo reports to Mia"),
    ("Prefers tea to coffee", "I prefer coffee to tea.", "Prefers coffee to tea"),
]
each_update = pytest.mark.parametrize(("old", "said", "new"), UPDATES)


@pytest.fixture
def extract(open_memory):
    def extract_(known, said, reply):
        memory = open_memory(model=ScriptedModel(default=reply), background_jobs=False)
        ann = memory.user("ann")
        for text in known:
            ann.remember(text)
        ann.session("s").add(user(said))
        assert memory.flush().ok
        return ann.facts.list()

    return extract_


@pytest.mark.parametrize(
    "again",
    [
        "takes insulin before dinner.",
        "I take insulin before dinner",
        "Takes the insulin before dinner!",
    ],
)
def test_form_alone_makes_no_difference(extract, again):
    known = "Takes insulin before dinner"
    assert same_statement(known, again)
    assert texts(extract([known], "I take insulin before dinner.", facts(again))) == [known]


@each_update
def test_extraction_stores_the_update_in_place_of_the_old_fact(extract, old, said, new):
    [current] = extract([old], said, facts(fact(new, replaces=1)))
    assert current.text == new and current.replaces


@each_update
def test_extraction_stores_it_even_if_the_model_names_no_old_fact(extract, old, said, new):
    assert new in texts(extract([old], said, facts(new)))


@pytest.mark.parametrize(("old", "said", "new"), UPDATES[:9])
def test_the_old_wording_finds_no_support_in_the_new_words(extract, old, said, new):
    assert extract([], said, facts(old)) == []


def test_denying_the_opposite_contradicts_nothing(extract):
    known, new = "Takes insulin after dinner", "Does not take insulin before dinner"
    current = extract([known], "I don't take insulin before dinner.", facts(new))
    assert set(texts(current)) == {known, new}


@each_update
def test_a_key_takes_the_update(alice, old, said, new):
    before = alice.remember(old, key="habit")
    assert alice.remember(new, key="habit").replaces == before.id
    assert texts(alice.facts.list()) == [new]


@each_update
def test_no_store_and_no_consolidation_takes_it_for_a_repeat(memory, alice, old, said, new):
    for text in (old, new):
        alice.remember(text)
        alice.learnings.save(text)
        alice.entities.add_fact("Zed", text)
    assert memory.consolidate().merged == 0
    for stored in (alice.facts.list(), alice.learnings.list(), alice.entities.facts("Zed")):
        assert set(texts(stored)) == {old, new}


@each_update
def test_not_even_a_willing_model_merges_it(open_memory, old, said, new):
    def keep_the_first(request):
        pairs = json.loads(request.messages[0]["content"])
        return {"verdicts": [{"pair": pair["pair"], "keep": "a"} for pair in pairs]}

    memory = open_memory(model=ScriptedModel(default=keep_the_first))
    for text in (old, new):
        memory.user("ann").remember(text)
    assert memory.consolidate(use_model=True).merged == 0
    assert not may_merge(new, old)
