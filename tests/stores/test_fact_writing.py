"""A fact comes out the same, whichever way it is written."""

import pytest

from tests.helpers import day, texts
from tests.transfer.lives import exported
from tests.transfer.samples import load
from wellkept import Grants
from wellkept.errors import InvalidInput


def import_rows(scope, *rows):
    return load(scope, "\n".join(rows), "facts.csv")


def by_remember(scope, text, key):
    scope.remember(text, key=key)


def by_tool(scope, text, key):
    scope.tools().call("memory_remember", {"text": text, "key": key})


def by_import(scope, text, key):
    assert import_rows(scope, "text,key", f"{text},{key}").broken == 0


def by_correct(scope, text, key):
    scope.facts.correct(scope.facts.history(key)[-1].id, text)


@pytest.mark.parametrize("write", [by_remember, by_tool, by_import])
@pytest.mark.parametrize("text", ["Globex", "Company: Globex"])
def test_a_profile_key_sets_the_field(alice, write, text):
    alice.profile.update(company="Acme")
    write(alice, text, "profile.company")
    write(alice, text, "profile.company")
    assert alice.profile.get().company == "Globex"
    assert texts(alice.profile.history("company")) == ["Company: Acme", "Company: Globex"]


def test_an_imported_time_zone_is_checked_and_costs_only_its_row(alice):
    rows = ["asia/tokyo,profile.timezone", "Nowhere,profile.timezone", "Drinks tea,drink"]
    report = import_rows(alice, "text,key", *rows)
    assert (report.broken, alice.profile.get().timezone) == (1, "Asia/Tokyo")
    assert texts(alice.facts.list()) == ["Timezone: Asia/Tokyo", "Drinks tea"]


@pytest.mark.parametrize("write", [by_remember, by_tool, by_import, by_correct])
def test_a_new_value_is_filed_like_the_last(alice, write):
    filing = {"pinned": True, "category": "health", "topic": "Diet", "importance": 0.9}
    alice.remember("Avoids nuts", key="allergy", **filing)
    write(alice, "Avoids shellfish", "allergy")
    [fact] = alice.facts.list()
    assert fact.text == "Avoids shellfish"
    assert {name: getattr(fact, name) for name in filing} == filing
    assert "Avoids shellfish" in alice.context("Hello").text


def by_profile(scope, text, key):
    scope.profile.update(**{key.removeprefix("profile."): text})


@pytest.mark.parametrize("write", [by_remember, by_tool, by_import, by_profile])
def test_a_new_value_of_a_profile_field_keeps_its_pin(alice, write):
    alice.remember("Acme", key="profile.company", pinned=True)
    write(alice, "Globex", "profile.company")
    assert [(fact.text, fact.pinned) for fact in alice.facts.list()] == [("Company: Globex", True)]


def test_a_fact_that_ended_does_not_resume_when_it_was_restated(memory, alice):
    alice.remember("Lives in Rome", key="city", valid_from=day(1))
    rome = alice.remember("Lives in Rome", key="city", valid_from=day(10))
    alice.facts.retract(rome.id, at=day(8))
    alice.remember("Lives in Oslo", key="city", valid_from=day(5))
    periods = [(fact.text, fact.invalidated_at) for fact in alice.facts.history("city")]
    assert periods == [("Lives in Rome", day(5)), ("Lives in Oslo", None)]
    assert load(memory.user("bob"), exported(alice)).added == {"fact": 2}


def test_what_a_new_value_names_wins(alice):
    alice.remember("Avoids nuts", key="allergy", pinned=True, category="health", metadata={"a": 1})
    fact = alice.remember("Avoids shellfish", key="allergy", category="food")
    assert (fact.category, fact.pinned, fact.metadata) == ("food", True, {})


def test_a_new_value_loses_the_pin_if_the_caller_says_so(alice):
    alice.remember("Avoids nuts", key="allergy", pinned=True)
    assert not alice.remember("Avoids shellfish", key="allergy", pinned=False).pinned


def test_a_pin_passes_from_the_same_text_without_a_key(alice):
    alice.remember("Lives in Rome", key="city")
    alice.remember("Lives in Oslo", pinned=True)
    alice.remember("Lives in Oslo", key="city")
    assert [(fact.text, fact.pinned) for fact in alice.facts.list()] == [("Lives in Oslo", True)]


def test_one_authors_filing_does_not_pass_to_another(memory):
    grants = Grants(write=("user", "tenant"))
    ann, ben = (memory.user(name, grants=grants) for name in ("ann", "ben"))
    ann.remember("Ships on Monday", key="day", topic="Gripes", visibility="tenant")
    assert ben.remember("Ships on Friday", key="day", visibility="tenant").topic is None


def test_the_default_category_in_a_row_does_not_undo_a_filing(alice):
    alice.remember("Avoids nuts", category="health", valid_from=day(20))
    import_rows(alice, "text,category,valid_from", "Avoids nuts,general,2020-01-01")
    [fact] = alice.facts.list()
    assert (fact.category, fact.valid_from.year) == ("health", 2020)


@pytest.mark.parametrize("key", ["", "city"])
def test_an_imported_period_that_ended_is_not_joined_to_a_later_one(alice, key):
    now = alice.remember("Lives in Oslo", key=key or None, valid_from=day(20))
    import_rows(alice, "text,key,valid_from,valid_to", f"Lives in Oslo,{key},2010-01-01,2012-01-01")
    [then] = alice.facts.list(as_of=day(1).replace(year=2011))
    assert then.invalidated_at.year == 2012
    assert alice.facts.list(as_of=day(19)) == []
    assert alice.facts.get(now.id).valid_from == day(20)


def test_a_correction_of_case_alone_is_a_change(alice):
    fact = alice.remember("Works at acme")
    assert alice.facts.correct(fact.id, "Works at ACME").replaces == fact.id
    assert texts(alice.facts.list()) == ["Works at ACME"]


def test_the_profile_stores_no_recalled_block(alice):
    alice.remember("Avoids nuts", pinned=True)
    block = alice.context("Hello").text
    profile = alice.profile.update(role=f"Cook {block}", notes=[f"Tall {block}"])
    assert (profile.role, list(profile.custom["notes"])) == ("Cook", ["Tall"])
    with pytest.raises(InvalidInput):
        alice.profile.update(name="Alice", company=block)
    assert alice.profile.get().name is None


def test_a_history_at_the_edge_of_the_calendar_can_be_read(alice):
    alice.remember("First", key="era", valid_from="0002-01-01T00:00+05:00")
    alice.remember("Second", key="era", valid_from="9998-12-31T23:00-05:00")
    alice.remember("Between", key="era")
    assert texts(alice.facts.history("era")) == ["First", "Between", "Second"]
