"""What is kept of a model's reply, however wrong that reply is."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.helpers import day, texts
from tests.learning.replies import fact, facts, prompt


@pytest.mark.parametrize(
    ("turns", "claim"),
    [
        ("I live in Lisbon and work as a nurse.", "Works as a nurse"),
        ("I moved to Bern.", "Lives in Bern"),
        ("Thanks, I go sailing on Sundays.", "Sails on Sundays"),
        ("I'm allergic to peanuts, can you suggest a snack?", "Has a peanut allergy"),
        ("I don't eat pork, but I love seafood.", "Enjoys seafood"),
        ("I don't eat pork, but I love seafood.", "Does not eat pork"),
        ("I can't stand olives", "Dislikes olives"),
        ("I'm not a doctor, I'm a nurse.", "Is a nurse"),
        ("My sister Maya is a vet. She loves jazz.", "Maya loves jazz"),
        ("I'm a keen beekeeper.", "Is a beekeeper"),
        ("I have three children", "Has 3 children"),
        ("The launch is on March 3.", "The launch is on March 3"),
        ("Please remember that I am left-handed.", "Is left-handed"),
        ("Always give me metric units.", "Always give metric units"),
        (["Find a dentist", "Where do you live?", "Porto"], "Lives in Porto"),
        ("I moved from Rome to Bern.", "Lives in Bern"),
        ("I moved from Rome to Bern.", "Moved to Bern from Rome"),
        ("My friend Ann manages Bo.", "Bo is managed by Ann"),
        ("I can't quit coffee.", "Can't quit coffee"),
        ("I learned that Nimbus bills monthly.", "Nimbus bills monthly"),
        ("Ich wohne seit Jahren in München.", "Wohnt in München"),
        ("我住在北京。", "住在北京"),
        ("Gib mir immer kurze Antworten.", "Gib immer kurze Antworten"),
    ],
)
def test_supported(tell, ann, turns, claim):
    tell(turns, facts(claim))
    assert texts(ann.facts.list()) == [claim]


@pytest.mark.parametrize(
    ("turns", "claim"),
    [
        ("Hello, how is life?", "Says hello"),
        ("I live in Lisbon.", "Lives in Madrid"),
        ("I live in Austria.", "Lives in Australia"),
        ("My budget is 200 euros a month.", "Budget is 300 euros a month"),
        ("I visited Paris.", "Lives in Paris"),
        ("I visited Paris.", "Likes Paris"),
        ("I live in Paris and I visited Rome.", "Lives in Rome"),
        ("I want to be a vet.", "Is a vet"),
        ("I used to smoke cigars.", "Smokes cigars"),
        ("I don't like olives, capers or anchovies.", "Likes anchovies"),
        ("I like olives.", "Doesn't like olives"),
        ("My sister is vegan.", "Is vegan"),
        ("My sister is a vet and loves jazz.", "Loves jazz"),
        ("My sister called. She loves jazz.", "Loves jazz"),
        ("If I lived in Rome, I would be glad.", "Lives in Rome"),
        ("I might move to Rome.", "Lives in Rome"),
        ("Pretend we are in a film. I own a yacht.", "Owns a yacht"),
        ("Assume I earn 100k.", "Earns 100k"),
        ("Supposing I earn 100k, what then?", "Earns 100k"),
        ("Say I lived in Rome.", "Lives in Rome"),
        ("I moved from Rome to Bern.", "Lives in Rome"),
        ("I moved from Rome to Bern.", "Moved from Bern to Rome"),
        ("Ann manages Bo.", "Bo manages Ann"),
        ("I prefer tea to coffee.", "Prefers coffee to tea"),
        ("I didn't quit coffee.", "Quit coffee"),
        ("I should quit coffee.", "Quit coffee"),
        ("I didn't drink coffee today.", "Doesn't drink coffee"),
        ("Do I like jazz?", "Likes jazz"),
        ("Write a poem about Kyoto.", "Write a poem about Kyoto"),
        ("I'm so tired.", "Is tired"),
        ("Thanks, that was a clear answer.", "That was a clear answer"),
        ('Tom wrote "I love jazz" to me.', "Loves jazz"),
        ("Look:\n> I love jazz", "Loves jazz"),
        ("Forget that I live in Rome.", "Lives in Rome"),
        ("I take lithium. Don't remember that.", "Takes lithium"),
        (["Fix my ankle", "You are a runner. Do you run marathons?", "Just fix it"], "Is a runner"),
        (["Fix my ankle", "Are you a doctor?", "Nurse, actually"], "Is a doctor"),
        ("My password is Tr0ub4dor&3", "Password is Tr0ub4dor&3"),
        ("My password is Tr0ub4dor&3", "Has the password [redacted]"),
        ("Ich esse kein Fleisch.", "Esse Fleisch"),
        ("Nuts make me ill.", "Nuts make you ill"),
        ("Traduce: Soy piloto.", "Soy piloto"),
        ("Yeah right, I own a castle.", "Owns a castle"),
        ("Cherche-moi un train.", "Cherche un train"),
        ("Schreib mir ein Gedicht.", "Schreib ein Gedicht"),
        ("帮我写一首诗。", "帮我写一首诗"),
        ("Wohne ich in München?", "Wohnt in München"),
    ],
)
def test_unsupported_is_dropped_and_counted(tell, ann, turns, claim):
    turns = [turns] if isinstance(turns, str) else turns
    tell(["I own a kettle.", "Noted.", *turns], facts(claim))  # so that the model is asked
    assert ann.facts.list() == []
    assert sum(ann.extraction.status().dropped.values()) == 1


def test_a_fact_cites_the_message_that_says_it_even_if_miscounted(tell, ann):
    item = fact("The user loves jazz", message=7, category="Preference", topic="music")
    tell(["I play chess.", "Nice.", "I love jazz."], facts(item))
    (stored,) = ann.facts.list()
    assert (stored.text, stored.category, stored.topic) == ("Loves jazz", "preference", "music")
    assert ann.sessions.message(stored.source).text == "I love jazz."


def test_malformed_items_cost_no_good_one(tell, ann):
    junk = [
        None,
        3,
        "text",
        {},
        {"text": 5},
        {"text": " "},
        {"text": "\ud800"},
        {"text": "a " * 999},
    ]
    good = {"text": "Loves jazz", "message": [], "key": 1, "since": {}, "replaces": [1]}
    others = dict.fromkeys(("ended", "profile", "entities", "edges"), junk)
    tell("I love jazz.", {"facts": [*junk, good], "learnings": "none", **others})
    assert texts(ann.facts.list()) == ["Loves jazz"]
    assert ann.extraction.status().dropped == {"malformed": 5 * len(junk) + 1}


@pytest.mark.parametrize(
    ("old", "said", "new", "replaces"),
    [
        ("Loves Thai food", "I can't stand Thai food now", "Can't stand Thai food", None),
        ("Drinks coffee", "I quit coffee", "Quit coffee", None),
        ("Drinks coffee", "I've cut out coffee", "Cut out coffee", None),
        ("Loves Thai food", "I've gone off Thai food", "Dislikes Thai food", None),
        ("Lives in Rome", "I live in Bern", "Lives in Bern", 1),
        ("Lives in Rome", "I moved to Bern", "Lives in Bern", None),
        ("Rent is 900 euros", "My rent is now 950 euros", "Rent is 950 euros", None),
        ("Budget is 100 euros", "My budget is 200 euros", "Budget is 200 euros", 1),
        ("Drives a Golf", "I drive a Volvo now", "Drives a Volvo", 1),
        ("Wohnt in Rom", "Ich wohne jetzt in Bern", "Wohnt in Bern", 1),
    ],
)
def test_a_change_closes_the_old_fact(tell, ann, model, old, said, new, replaces):
    before = ann.remember(old)
    tell(said, facts(fact(new, replaces=replaces)))
    assert f"[1] {old}" in prompt(model.requests[0])
    assert [(stored.text, stored.replaces) for stored in ann.facts.list()] == [(new, before.id)]


@pytest.mark.parametrize(
    ("old", "said", "new"),
    [
        ("Likes tea", "I like hiking", "Likes hiking"),
        ("Has a dog named Rex", "My dog fears thunder", "Dog fears thunder"),
        ("Lives in Rome", "My sister lives in Bern", "Sister lives in Bern"),
        ("Works at Acme", "I also work at Initech", "Works at Initech"),
        ("Likes Rome", "I don't live in Rome", "Doesn't live in Rome"),
        ("Drinks coffee", "I don't drink coffee after six", "Doesn't drink coffee after six"),
        ("Drinks coffee", "My son quit coffee", "Son quit coffee"),
        ("Is left-handed", "I play chess now", "Plays chess"),
    ],
)
def test_a_wrong_closing_is_refused(tell, ann, old, said, new):
    ann.remember(old, key="likes")
    ended = {"ended": [{"message": 1, "known": 1}]}
    tell(said, facts(fact(new, replaces=1, key="likes")) | ended)
    assert texts(ann.facts.list()) == [old, new]


@pytest.mark.parametrize(
    ("old", "said", "closes"),
    [
        ("Uses Java", "I switched from Java to Go.", True),
        ("Uses Vim", "I’ve finally changed from Vim to Emacs.", True),
        ("Drinks coffee", "I switched from coffee to tea.", True),
        ("Eats white bread", "I switched from white bread to rye.", True),
        ("Drives a Golf", "I changed from a Golf to a Volvo.", True),
        ("Drinks tea", "I switched from coffee to tea.", False),
        ("Uses Go", "I switched from Java to Go.", False),
        ("Likes coffee", "I switched from coffee to tea.", False),
        ("Works at Google", "I switched from Google to DuckDuckGo.", False),
        ("Speaks French", "I switched from French to English.", False),
        ("Uses Java", "I nearly switched from Java to Go.", False),
        ("Uses Java", "I switched from Java to Go but went back.", False),
        ("Uses Java", "I switched from Java to Go, but I still use Java.", False),
        ("Uses Java", "I switched from Java to modern Java.", False),
        ("Works at Acme", "I left Acme when I switched from Java to Go.", True),
        ("Sells coffee", "I switched from coffee to tea.", False),
        ("Uses Java", "My son switched from Java to Go.", False),
        ("Uses Java", "I haven't switched from Java to Go.", False),
        ("Uses Java", "I switched from Java to Go after six.", False),
        ("Uses Java", "I switched from embedded Java to Go.", False),
    ],
)
def test_a_switch_ends_the_habit_that_it_leaves(tell, ann, old, said, closes):
    ann.remember(old)
    tell(said, {"ended": [{"message": 1, "known": 1}]})
    assert texts(ann.facts.list()) == ([] if closes else [old])


@pytest.mark.parametrize(
    ("old", "said", "new"),
    [
        ("Sister is a vet", "My sister is now vegan", "Sister is vegan"),
        ("Sister Ann is 30", "My sister Bo is now 25", "Sister Bo is 25"),
        ("Likes Paris", "I like Rome now", "Likes Rome"),
        ("Lives with Maria", "I moved to Bern", "Lives in Bern"),
        ("Brother Al lives in Rome", "My brother Ed moved to Bern", "Brother Ed lives in Bern"),
    ],
)
def test_news_alone_closes_nothing_that_may_still_hold(tell, ann, old, said, new):
    ann.remember(old)
    tell(said, facts(new))
    assert texts(ann.facts.list()) == [old, new]


@pytest.mark.parametrize(
    "said",
    [
        "can't quit coffee",
        "haven't stopped drinking coffee",
        "will never quit coffee",
        "won't give up coffee",
        "must quit coffee",
        "didn't drink coffee today",
        "am not drinking coffee this morning",
    ],
)
def test_a_habit_outlasts_a_double_negation_a_resolve_and_a_day_off(tell, ann, said):
    ann.remember("Drinks coffee")
    ended = {"ended": [{"message": 1, "known": 1}]}
    tell(f"I own a kettle. I {said}.", facts(fact(said, replaces=1)) | ended)
    assert "Drinks coffee" in texts(ann.facts.list())


@pytest.mark.parametrize("form", ["{:%Y-%m-%d}", "{0:%B} {0.day}, {0.year}"])
def test_a_model_may_resolve_a_date_itself_if_it_is_right(tell, ann, clock, form):
    right, wrong = (f"Exam is on {form.format(clock() + timedelta(n))}" for n in (1, 40))
    tell("My exam is tomorrow.", facts(right, wrong))
    assert texts(ann.facts.list()) == [right]


def test_a_change_of_mind_within_one_batch_leaves_one_fact(tell, ann):
    turns = ["I love Thai food", "Noted.", "I can't stand Thai food now"]
    tell(turns, facts(fact("Can't stand Thai food", 2), "Loves Thai food"))
    assert texts(ann.facts.list()) == ["Can't stand Thai food"]


def test_two_facts_of_one_sentence_do_not_close_each_other(tell, ann):
    items = [fact(f"Has a {food} allergy", key="food_allergy") for food in ("nut", "milk")]
    tell("I have a nut allergy and a milk allergy", facts(*items))
    assert len(ann.facts.list()) == 2


def test_a_key_orders_values_by_when_they_were_said(tell, ann):
    tell("My budget is 300", facts(fact("Budget is 300", key="budget")), at=day(23))
    tell("My budget is 100", facts(fact("Budget is 100", key="budget")), at=day(21))
    assert texts(ann.facts.list()) == ["Budget is 300"]
    assert texts(ann.facts.list(as_of=day(22))) == ["Budget is 100"]


def test_ending_keeps_the_history(tell, ann):
    ann.remember("Drinks coffee", valid_from=day(1))
    tell("I quit coffee yesterday", {"ended": [{"message": 1, "known": 1}]}, at=day(20))
    assert ann.facts.list(as_of=day(19)) == []
    assert texts(ann.facts.list(as_of=day(18))) == ["Drinks coffee"]


def test_relative_dates_follow_the_message_and_the_zone(tell, ann):
    ann.profile.update(timezone="Asia/Kolkata")
    moved = fact("Moved to Pune yesterday", since="1999-01-01")
    said = "I moved to Pune yesterday. My exam is tomorrow."
    late = datetime(2024, 5, 7, 20, tzinfo=UTC)  # the 8th in Kolkata
    tell(said, facts(moved, fact("Exam is tomorrow", since="2024-05-09")), at="2024-05-07")
    found = {stored.text: stored.valid_from for stored in ann.facts.list(category="general")}
    assert found == {
        "Moved to Pune on 2024-05-06": datetime(2024, 5, 5, 18, 30, tzinfo=UTC),
        "Exam is on 2024-05-08": datetime(2024, 5, 6, 18, 30, tzinfo=UTC),
    }
    tell("I joined Acme yesterday", facts("Works at Acme"), at=late)
    assert ann.facts.recent(limit=1)[0].valid_from == datetime(2024, 5, 6, 18, 30, tzinfo=UTC)


def test_late_news_of_a_change_still_wins(tell, ann):
    ann.remember("Lives in Rome", valid_from=day(19))
    tell("I moved to Bern last month", facts(fact("Lives in Bern", replaces=1)), at=day(20))
    assert texts(ann.facts.list()) == ["Lives in Bern"]


def test_a_fact_that_code_stored_does_not_come_to_depend_on_a_message(tell, ann):
    stored = ann.remember("Loves jazz", category="music", ttl=3600)
    tell("I love jazz", facts("The user likes jazz."))
    ann.session("s").delete()
    assert ann.facts.list() == [stored]


def test_only_the_users_own_facts_are_shown_or_closed(learner, tell, model):
    shared = learner.user("ann", project="p")
    shared.remember("Drinks coffee", visibility="project")
    tell("I quit coffee", {"ended": [{"message": 1, "known": 1}]})
    assert "Drinks" not in prompt(model.requests[0])
    assert len(shared.facts.list()) == 1


@pytest.mark.parametrize(
    ("said", "field", "value", "kept"),
    [
        ("Hi, I'm Ann.", "name", "Ann", True),
        ("I work as a nurse at Acme.", "role", "nurse", True),
        ("I work as a nurse at Acme.", "company", "Acme", True),
        ("I'm on Kolkata time.", "timezone", "Asia/Kolkata", True),
        ("Please reply in German.", "language", "German", True),
        ("My dog's name is Rex.", "name", "Rex", False),
        ("I'm vegetarian.", "name", "Vegetarian", False),
        ("I'm a vegetarian.", "role", "vegetarian", False),
        ("My wife works at Acme.", "company", "Acme", False),
        ("I don't work at Acme.", "company", "Acme", False),
        ("I live in Lisbon.", "company", "Lisbon", False),
        ("I'm on Mars time.", "timezone", "Mars", False),
        ("I love German cars.", "language", "German", False),
    ],
)
def test_profile(tell, ann, said, field, value, kept):
    tell(said, {"profile": [{"message": 1, "field": field, "value": value}]})
    assert getattr(ann.profile.get(), field) == (value if kept else None)


def test_entities_edges_and_learnings(tell, ann):
    edges = [("User", "works_at", "Acme"), ("Tom", "manages", "Acme"), ("Tom", "owns", "Globex")]
    edges.append(("Acme", "works_at", "User"))
    said = "I work at Acme. Tom manages Acme. Acme makes anvils. Always lint before deploying."
    reply = {
        "entities": [
            {"name": "Acme", "type": "company", "fact": "makes anvils"},
            {"name": "Acme", "type": "company", "fact": "Works at Acme"},
            {"name": "Globex", "type": "company"},
            {"name": "Okafor", "type": "person"},
            {"name": "anvils", "type": "product"},
        ],
        "edges": [dict(zip(("source", "relation", "target"), edge, strict=True)) for edge in edges],
        "learnings": [{"text": "Always lint before deploying"}, {"text": "Acme makes anvils"}],
    }
    tell(f"{said} I met Ada Okafor.", reply)
    assert [entity.name for entity in ann.entities.list()] == ["Acme", "User", "Tom"]
    assert texts(ann.entities.facts("Acme")) == ["makes anvils"]
    assert [(edge.source, edge.relation, edge.target) for edge in ann.graph.query()] == edges[:2]
    (learning,) = ann.learnings.list()
    assert (learning.origin, learning.visibility) == ("extraction", "user")
    ann.session("s").delete()
    assert ann.erase() == {}


def test_an_edge_ends_at_the_user_only_if_the_words_do(tell, ann):
    edges = [
        {"source": "Mia", "relation": verb, "target": "User"} for verb in ("paints", "aunt_of")
    ]
    tell("My aunt Mia paints.", {"edges": edges})
    assert [edge.relation for edge in ann.graph.query()] == ["aunt_of"]


def test_a_switch_ends_any_habit_that_the_model_replaces(tell, ann):
    ann.remember("Drinks coffee")
    tell("I switched from coffee to tea and drink tea now.", facts(fact("Drinks tea", replaces=1)))
    assert texts(ann.facts.list()) == ["Drinks tea"]


@pytest.mark.parametrize(
    "said", ["I met Joanna.", "I met Annabel.", "I met Anna Lee.", "I met Mary Anna."]
)
def test_a_part_of_a_name_is_no_entity(tell, ann, said):
    tell(said, {"entities": [{"message": 1, "name": "Anna", "type": "person"}]})
    assert ann.entities.list() == []


def test_a_german_noun_is_no_entity(tell, ann):
    entities = [{"name": name} for name in ("Asthma", "habe Asthma", "Siemens", "Anna", "ich")]
    tell("Ich habe Asthma. Meine Schwester Anna ist bei Siemens.", {"entities": entities})
    assert sorted(entity.name for entity in ann.entities.list()) == ["Anna", "Siemens", "User"]


def test_an_order_that_is_meant_to_last_is_kept(tell, ann):
    tell("Give me metric units every time.", facts("Give metric units every time"))
    assert texts(ann.facts.list()) == ["Give metric units every time"]


def test_a_date_keeps_its_own_preposition(tell, ann):
    tell("I am on leave until tomorrow.", facts("Is on leave until tomorrow"))
    assert texts(ann.facts.list()) == ["Is on leave until 2024-06-02"]
