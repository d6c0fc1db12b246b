"""A context shows the corrections, the goal and the pinned rules that apply, and no others."""

import pytest

from tests.helpers import user
from wellkept import Grants

ACME = "Invoice from Acme for cloud hosting"


def shown(scope, message, **options):
    return [item.id for item in scope.context(message, **options).items]


def correct(scope, corrected, **changes):
    given = {"input": ACME, "field": "terms", "original": "Net 10", "corrected": corrected}
    return scope.corrections.record(**given | changes).id


@pytest.mark.parametrize("key", ["Acme", "vendor:acme", "vendor:17", None])
def test_only_the_later_correction_of_a_field_is_shown(alice, key):
    correct(alice, "Net 30", entity_key=key)
    correct(alice, "Net 45", entity_key=key)
    other_field = correct(alice, "EUR", field="currency", entity_key=key)
    latest = correct(alice, "Net 30", entity_key=key)
    assert set(shown(alice, ACME)) == {other_field, latest}
    assert len(alice.corrections.list()) == 4


def test_the_later_correction_is_shown_when_only_the_earlier_input_is_similar(memory):
    alice, bob = (memory.user(name, agent="books") for name in ("alice", "bob"))
    earlier = correct(alice, "Net 30", entity_key="vendor:17")
    later = correct(bob, "Net 60", entity_key="Vendor:17", field="Terms", input="A reminder")
    assert shown(alice, ACME) == [later]
    bob.forget(later)
    assert shown(alice, ACME) == [earlier]


def test_corrections_of_different_inputs_or_entities_both_stand(alice):
    first, second = correct(alice, "Net 30"), correct(alice, "Net 60", input=f"{ACME} and support")
    assert set(shown(alice, ACME)) == {first, second}
    keyed = {correct(alice, "Net 90", input="Paper", entity_key=key) for key in ("Umbra", "Globex")}
    assert set(shown(alice, "Compare Umbra with Globex")) == keyed


def test_a_person_replaces_a_models_correction_and_not_the_reverse(alice):
    def by_model(corrected):
        given = {"input": ACME, "field": "terms", "original": "Net 10", "entity_key": "Acme"}
        assert (
            not alice.tools().call("record_correction", given | {"corrected": corrected}).is_error
        )
        return alice.corrections.list()[0].id

    by_model("Net 20")
    by_person = correct(alice, "Net 30", entity_key="Acme")
    assert shown(alice, ACME) == [by_person]
    by_model("Net 40")
    latest = by_model("Net 50")
    assert shown(alice, ACME) == [by_person, latest]


@pytest.mark.parametrize("key", ["Acme", "vendor:acme", "vendor:17"])
@pytest.mark.parametrize(
    ("message", "applies"),
    [
        ("Invoice from Globex for cloud hosting", False),
        ("Globex invoice for cloud hosting", False),
        ("invoice from initech for cloud hosting", False),
        ("Please book the new Acme invoice for cloud hosting", True),
        ("The cloud hosting invoice", True),
    ],
)
def test_another_entitys_correction_stays_out(alice, key, message, applies):
    made = correct(alice, "Net 30", entity_key=key)
    assert shown(alice, message) == [made] * applies


def test_a_correction_whose_input_names_nobody_stays_out_only_for_another_name(alice):
    made = correct(alice, "Net 30", input="cloud hosting invoice", entity_key="vendor:17")
    assert shown(alice, "Book the cloud hosting invoice for March") == [made]
    assert shown(alice, "Book the cloud hosting invoice from Globex") == []


def test_a_correction_without_an_entity_applies_to_any(alice):
    made = correct(alice, "Net 30")
    assert shown(alice, "Invoice from Globex for cloud hosting") == [made]


ABOUT_THE_GOAL = [
    "what's left?",
    "continue",
    "where were we",
    "Sorry, my laptop crashed. Where were we?",
    "Let's pick up where we left off yesterday",
    "What's left to do today?",
    "Can you continue working on it please?",
    "What were we working on?",
    "Continue with the flights",
    "How is the Japan trip coming along?",
    "Any news on flights?",
]
ABOUT_SOMETHING_ELSE = [
    "What's left in the fridge?",
    "Continue the story about dragons",
    "Review my resume",
    "Should I go on a diet?",
    "Is my plan with Vodafone any good?",
    "Recommend a good book",
    "Plan my meals for the week",
    "I tripped on the stairs",
]


@pytest.mark.parametrize("embedder", [None, "local"])
def test_a_goal_is_shown_only_for_a_message_about_it(open_memory, embedder):
    alice = open_memory(embedder=embedder).user("alice")
    alice.goals.create("Plan the trip to Japan", ["Book flights", "Find a hotel in Kyoto"])
    messages = ABOUT_THE_GOAL + ABOUT_SOMETHING_ELSE
    assert [message for message in messages if shown(alice, message)] == ABOUT_THE_GOAL


def test_a_goal_named_in_words_that_fit_any_work_is_found(alice):
    goal = alice.goals.create("Project status update", ["Collect the figures"])
    assert shown(alice, "The project update, please") == [goal.id]


def test_a_goal_is_found_by_meaning(semantic):
    goal = semantic.goals.create("Plan the trip to Japan", ["Book flights"])
    assert shown(semantic, "When do I go to Tokyo?") == [goal.id]


@pytest.mark.parametrize("visibility", ["project", "agent", "tenant"])
def test_a_shared_pinned_rule_is_recalled_for_any_message(memory, visibility):
    where = {"project": "p", "agent": "a"}
    bob = memory.user("bob", grants=Grants(write={visibility}), **where)
    rule = bob.remember("Never deploy on Fridays", visibility=visibility, pinned=True)
    bob.remember("The office is in Leeds", visibility=visibility)
    alice = memory.user("alice", **where)
    context = alice.context("Ship the release")
    assert (context.core, [item.id for item in context.items]) == ("", [rule.id])
    assert shown(alice, "Can I deploy on Fridays?") == [rule.id]
    assert shown(memory.user("alice", "other", **where), "Ship the release") == []

    alice.session("s").add([user("Ship the release"), *context.messages()])
    assert shown(alice, "And the next one", session="s") == []  # the history shows it already
    bob.facts.retract(rule.id)
    assert shown(alice, "Ship the release") == []
