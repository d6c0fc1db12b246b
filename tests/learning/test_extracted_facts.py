"""An extracted fact is filed as a fact written in any other way is."""

import pytest

from tests.learning.replies import fact, facts


@pytest.mark.parametrize("link", [{"key": "city"}, {"replaces": 1}])
def test_a_new_value_keeps_the_pin_and_the_topic(tell, ann, link):
    ann.remember("Lives in Rome", key="city", pinned=True, topic="Home")
    tell("I moved to Bern.", facts(fact("Lives in Bern", **link)))
    [new] = ann.facts.list()
    assert (new.text, new.key, new.pinned, new.topic) == ("Lives in Bern", "city", True, "Home")


def test_a_new_value_of_a_profile_field_keeps_the_pin(tell, ann):
    ann.remember("Acme", key="profile.company", pinned=True)
    tell("I work at Globex.", {"profile": [{"message": 1, "field": "company", "value": "Globex"}]})
    assert ann.profile.get().company == "Globex"
    assert [(new.text, new.pinned) for new in ann.facts.list()] == [("Company: Globex", True)]
