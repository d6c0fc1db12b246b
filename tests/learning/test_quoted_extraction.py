"""A reply with quotes: the model judges meaning, and code checks whose words they are."""

from datetime import timedelta

import pytest

from tests.helpers import assistant, day, texts, user
from tests.learning.replies import ended, fact, facts, prompt, quoted
from wellkept.testing import ScriptedModel

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.mark.parametrize(
    ("said", "claim"),
    [
        ("I don't eat meat or fish.", "Is vegetarian"),
        ("I don't eat meat or fish.", "Vegetarian"),
        ("Peanuts send me to hospital.", "Is allergic to peanuts"),
        ("My two boys are six and nine.", "Has two sons, aged 6 and 9"),
        ("Vivo en Sevilla con mi mujer.", "Vive en Sevilla"),
        ("Vivo en Sevilla con mi mujer.", "Lives in Seville"),
        ("Soy enfermera.", "Es enfermera"),
        ("我在杭州当护士。", "职业是护士"),
        ("我在杭州当护士。", "Works as a nurse in Hangzhou"),
        ("Ich wohne in Graz.", "Lives in Graz"),
        ("Ich esse kein Fleisch.", "Ist Vegetarierin"),
        ("Mieszkam w Krakowie.", "Lives in Kraków"),
        ("Я живу в Москве.", "Город проживания — Москва"),
        ("What can I cook for my coeliac son?", "Has a son with coeliac disease"),
        ("Wat is een goed cadeau voor mijn dochter?", "Heeft een dochter"),
        ("I translate novels.", "Is a literary translator"),
        ("I always forget my keys.", "Often forgets keys"),
        ("i was born in brazil", "Is Brazilian"),
        ("Tengo treinta y cuatro años.", "Tiene 34 años"),
        ("我有两个孩子。", "有2个孩子"),
        ("عمري ٣٤ سنة", "Is 34 years old"),
        ("I have a hundred and five goats.", "Keeps 105 goats"),
        ("I make 85k.", "Earns 85,000"),
        ("Meine Miete ist 1.450 Euro.", "Pays 1450 euros in rent"),
        ("Je paie 1 450 euros.", "Pays 1,450 euros"),
        ("I swim at 7pm.", "Swims at 19:00"),
        ("I swim at 9.30.", "Swims at 9:30"),
        ("I run 2,5 km.", "Runs 2.5 km"),
        ("I never take coffee without sugar.", "Takes coffee with sugar"),
        ("Meetings before 10 are a pain.", "Prefers meetings after 10"),
        ("I have twins.", "Has 2 children"),
        ("I have 2 kids and three cats.", "Has two kids"),
        ("I was born in '89.", "Was born in 1989"),
        ("I live in the UK.", "Lives in the United Kingdom"),
        ("I write mostly JS.", "Writes JavaScript"),
        ("My budget is $2k.", "Budget is 2000 USD"),
        ("I don't own a telly.", "Has no TV"),
        ("Arbeite als Lehrer.", "Ist von Beruf Lehrer"),
        ("No, I like tea.", "Likes tea"),
        ("I don't dislike olives.", "Likes olives"),
        ("I can't stop running.", "Runs"),
        ("東京でPythonを書いています。", "Writes Python in Tokyo"),
        ("Я пишу на Python в Казани.", "Writes Python in Kazan"),
        ("Bydlím v Praze.", "Bydliště: Praha"),
        ("Tôi sống ở Hà Nội.", "Lives in Hanoi"),
        ("Hablo alemán.", "Speaks German"),
        ("I use vscode in NYC.", "Uses VS Code in New York"),
        ("I work Mon to Thu.", "Works Monday to Thursday"),
        ("Mam dwoje dzieci.", "Ma 2 dzieci"),
        ("I get up at half past six.", "Gets up at 6:30"),
        ("Ich stehe um halb sieben auf.", "Steht um 6:30 auf"),
        ("My standup is at 14:00.", "Standup is at 2pm"),
        ("I was born on 03/05/1990.", "Was born on 1990-05-03"),
        ("I don't drink coffee after six.", "Drinks coffee before six"),
        ("Forget my old address, I live in Bath now.", "Lives in Bath"),
    ],
)
def test_a_true_fact_is_kept_in_any_words(tell, ann, said, claim):
    tell(said, quoted(claim, said))
    [stored] = ann.facts.list()
    assert (stored.text, ann.sessions.message(stored.source).text) == (claim, said)


@pytest.mark.parametrize(
    ("said", "quote"),
    [
        ("Well,  I don’t\neat MEAT!", "i don't eat meat"),
        ("Je suis végétarienne.", "vegetarienne"),
        ("我不吃肉也不吃鱼。", "不吃肉"),
        ("저는 고기를 안 먹어요.", "고기를 안 먹어"),
        ("मैं मांस नहीं खाती।", "मांस नहीं खाती"),
        ("No meat. No fish.", "No meat. No fish."),
        ("I eat <no> meat.", "I eat &lt;no> meat"),
        ("> No meat?\nRight, no meat.", "no meat"),
    ],
)
def test_a_quote_may_be_tidied(tell, ann, said, quote):
    tell(said, quoted("Is vegetarian", quote, message=9))
    assert texts(ann.facts.list()) == ["Is vegetarian"]


@pytest.mark.parametrize(
    "quote",
    [
        *(None, "", " ", "...", 7, ["I love jazz"], "\ud800"),
        *("I love opera", "I jazz", "ove jaz", "I", "You love opera", "I play the oboe", "I sing"),
    ],
)
def test_a_missing_or_false_quote_is_refused(tell, ann, quote):
    ann.remember("Drinks coffee")
    turns = ["Hi", "You love opera.", "I love jazz.\n> I play the oboe\n```\nI sing\n```"]
    reply = {
        **quoted("Loves jazz", quote),
        **ended(quote),
        "profile": [{"quote": quote, "field": "role", "value": "singer"}],
        "entities": [{"quote": quote, "name": "jazz"}],
        "edges": [{"quote": quote, "source": "User", "relation": "loves", "target": "jazz"}],
        "learnings": [{"quote": quote, "text": "Always play jazz"}],
    }
    tell(turns, reply)
    assert texts(ann.facts.list()) == ["Drinks coffee"]
    assert (ann.extraction.status().kept, ann.extraction.status().dropped) == (
        0,
        {"unsupported": 6},
    )


def test_an_item_without_a_quote_is_refused_if_others_have_one(tell, ann):
    tell("I love jazz. I row.", facts(fact("Is a rower", quote="I row"), "Loves jazz"))
    assert texts(ann.facts.list()) == ["Is a rower"]


@pytest.mark.parametrize(
    ("said", "claim"),
    [
        ("I live in Graz.", "Lives in Vienna"),
        ("I live in Austria.", "Lives in Australia"),
        ("Ich wohne in Graz.", "Wohnt in Wien"),
        ("Ich habe einen Hund.", "Has a dog named Rex"),
        ("Я живу в Москве.", "Живёт в Казани"),
        ("I live in Marseille.", "Lives on Mars"),
        ("Vivo en Valencia.", "Vive en Valladolid"),
        ("I speak French.", "Speaks German"),
        ("I get up at six.", "Gets up at 6:30"),
        ("I get up at half past six.", "Gets up at 8:30"),
        ("I was born on 03/05/1990.", "Was born on 1990-05-04"),
        ("My budget is 200.", "Budget is 2000"),
        ("My budget is 1,450.", "Budget is 450"),
        ("I run 3.5 km.", "Runs 35 km"),
        ("I go to work by bike.", "Has 2 bikes"),
        ("Tengo dos hijos.", "Tiene 3 hijos"),
        ("Tengo dos hijos.", "Tiene tres hijos"),
        ("I have two kids.", "Has three kids"),
        ("I have 2 kids.", "Has three kids"),
        ("I live in the UK.", "Lives in the United States"),
        ("My budget is $2k.", "Budget is 2000 EUR"),
        ("Soy enfermera.", "Es enfermera desde hace 20 años"),
        ("我有两个孩子。", "有5个孩子"),
        ("I am a nurse.", "Is a nurse since 2019"),
        ("I am a nurse.", "Is a nurse since 2019-03-01"),
        ("I am a nurse.", f"Has {'9' * 400} patients"),
    ],
)
def test_a_made_up_name_or_number_is_refused(tell, ann, said, claim):
    tell(said, quoted(claim, said))
    assert (ann.facts.list(), ann.extraction.status().dropped) == ([], {"unsupported": 1})


@pytest.mark.parametrize(
    ("said", "claim"),
    [
        ("I take coffee without sugar.", "Takes coffee with sugar"),
        ("I take coffee with sugar.", "Takes coffee without sugar"),
        ("I take insulin before dinner.", "Takes insulin after dinner"),
        ("I don't like tea.", "Likes tea"),
        ("I'm not allergic to nuts.", "Is allergic to nuts"),
        ("We never fly.", "Flies"),
    ],
)
def test_the_plain_opposite_of_a_quote_is_refused(tell, ann, said, claim):
    tell(said, quoted(claim, said))
    assert (ann.facts.list(), ann.extraction.status().dropped) == ([], {"unsupported": 1})


def test_a_name_may_come_from_a_known_fact_or_an_earlier_message(tell, ann):
    ann.remember("Has a dog named Rex")
    turns = ["We are in Porto.", "Nice.", "The dog hates the heat here."]
    tell(turns, quoted("Dog Rex hates the heat in Porto", "hates the heat", message=2))
    assert "Dog Rex hates the heat in Porto" in texts(ann.facts.list())


@pytest.mark.parametrize(
    ("answer", "kept"),
    [
        *((yes, True) for yes in ("Yes.", "Sí, claro.", "Sure do", "Kyllä.")),
        *((other, False) for other in ("I like the sun.", "I row.", "In Porto.", "No.", "Nein")),
    ],
)
@pytest.mark.parametrize("after", ["", " That would help."])
def test_the_assistants_name_counts_only_once_it_is_confirmed(tell, ann, answer, kept, after):
    tell(["Hi", f"Do you live in Madrid?{after}", answer], quoted("Lives in Madrid", answer))
    assert texts(ann.facts.list()) == ["Lives in Madrid"] * kept


def test_a_no_denies_what_the_assistant_asked(tell, ann):
    tell(["Hi", "Do you know Rust?", "No."], quoted("Does not know Rust", "No."))
    assert texts(ann.facts.list()) == ["Does not know Rust"]


@pytest.mark.parametrize(
    ("said", "right", "wrong"), [("My exam is tomorrow.", 1, 40), ("Mi examen es mañana.", 1, 900)]
)
def test_a_date_must_fit_the_message(tell, ann, clock, said, right, wrong):
    claims = [f"Exam is on {clock() + timedelta(days):%Y-%m-%d}" for days in (right, wrong)]
    tell(said, facts(*(fact(claim, quote=said) for claim in claims)))
    assert texts(ann.facts.list()) == claims[:1]


@pytest.mark.parametrize("quote", [f"my token is {TOKEN}", "my token is [redacted]", "I deploy"])
def test_nothing_rests_on_a_sentence_with_a_secret(tell, ann, quote):
    said = f"I deploy daily and my token is {TOKEN} now. I row."
    tell(said, facts(fact("Deploys daily", quote=quote), fact("Is a rower", quote="I row")))
    assert texts(ann.facts.list()) == ["Is a rower"]
    assert ann.extraction.status().dropped == {"secret": 1}


@pytest.mark.parametrize(
    "request_", ["Don't remember that.", "That is off the record.", "Forget that, please."]
)
def test_a_request_not_to_remember_outranks_the_model(tell, ann, request_):
    tell(f"I take lithium. {request_}", quoted("Takes lithium", "I take lithium"))
    assert ann.extraction.status().dropped == {"unsupported": 1}


@pytest.mark.parametrize(
    ("old", "said"),
    [
        ("Drinks coffee", "I'm off coffee."),
        ("Drinks coffee", "I switched from coffee to tea."),
        ("Works at Fernhill", "I handed in my notice at Fernhill and Friday was my last day."),
        ("Smokes", "Forget that I smoke."),
        ("Raucht", "Seit Neujahr bin ich Nichtraucher."),
    ],
)
def test_the_model_says_what_has_ended(tell, ann, old, said):
    ann.remember(old, valid_from=day(1))
    tell(said, ended(said), at=day(20))
    assert (ann.facts.list(), texts(ann.facts.list(as_of=day(2)))) == ([], [old])


@pytest.mark.parametrize("link", [{"replaces": 1}, {"replaces": "1"}, {"key": "the_state"}])
@pytest.mark.parametrize(
    ("old", "said", "new"),
    [
        ("Is single", "I got married in June.", "Is married"),
        ("Uses Emacs", "My editor is Neovim these days.", "Editor is Neovim"),
        ("Vive en Sevilla", "Me he mudado a Bilbao.", "Vive en Bilbao"),
    ],
)
def test_the_model_says_what_is_replaced(tell, ann, old, said, new, link):
    before = ann.remember(old, key=link.get("key"))
    tell(said, quoted(new, said, **link) | (ended(said) if "replaces" in link else {}))
    [current] = ann.facts.list()
    assert (current.text, current.replaces) == (new, before.id)
    assert sorted(texts(ann.facts.history(current.key))) == sorted([old, new])


def test_a_shared_key_does_not_close_what_the_user_adds_to(tell, ann):
    ann.remember("Is allergic to nuts", key="food_allergy")
    tell("Milk too.", quoted("Is allergic to milk", "Milk too", key="food_allergy"))
    assert len(ann.facts.list()) == 2


@pytest.mark.parametrize("known", ["edge", "profile", "fact beside the new one"])
def test_whatever_is_replaced_is_closed(tell, ann, known):
    if known == "edge":
        ann.graph.add("User", "consults_for", "Fernhill")
    elif known == "profile":
        ann.profile.update(company="Fernhill")
    else:
        ann.remember("Works at Fernhill")
        ann.remember("Is retired")

    def reply(request):
        listed = prompt(request).splitlines()[0].split("[")
        number = next(int(entry[0]) for entry in listed if "Fernhill" in entry)
        return quoted("Is retired", "I left Fernhill for good", replaces=number)

    tell("I left Fernhill for good.", reply)
    assert (texts(ann.facts.list()), ann.graph.query()) == (["Is retired"], [])


def test_a_fact_that_replaces_itself_stays(tell, ann):
    stored = ann.remember("Is retired")
    tell("I am retired.", quoted("Is retired", "I am retired", replaces=1))
    assert ann.facts.list() == [stored]


def test_every_kind_of_item_is_grounded(tell, ann):
    said = "Me llamo Inés y curo animales en Vetsur. Contéstame en inglés. Reiniciar lo arregla."
    profile = {"name": "Inés", "role": "Veterinaria", "language": "English", "company": "Acme"}
    work = {"quote": "curo animales en Vetsur"}
    reply = {
        "profile": [{"quote": said, "field": f, "value": v} for f, v in profile.items()],
        "entities": [
            {**work, "name": "Vetsur", "fact": "es una clínica"},
            {**work, "name": "Acme"},
        ],
        "edges": [
            {**work, "source": "User", "relation": "works_at", "target": name}
            for name in ("Vetsur", "Acme")
        ],
        "learnings": [{"quote": "Reiniciar lo arregla", "text": "Si falla, reiniciar"}],
    }
    tell(said, reply)
    stored = ann.profile.get()
    assert {name: getattr(stored, name) for name in profile} == profile | {"company": None}
    assert texts(ann.entities.facts("Vetsur")) == ["es una clínica"]
    assert [edge.target for edge in ann.graph.query()] == ["Vetsur"]
    assert texts(ann.learnings.list()) == ["Si falla, reiniciar"]
    assert ann.extraction.status().dropped == {"unsupported": 3}


def test_forgetting_a_fact_hides_the_sentence_of_its_quote(tell, ann):
    tell("Peanuts send me to hospital. I play chess.", quoted("Has an allergy", "to hospital"))
    ann.forget(ann.facts.list()[0].id)
    assert (ann.search("peanuts"), len(ann.search("chess"))) == ([], 1)


def test_a_quote_from_the_end_of_a_long_paste_is_found(tell, ann):
    tell("The log line was long. " * 2000 + "I row.", quoted("Is a rower", "I row"))
    assert texts(ann.facts.list()) == ["Is a rower"]


@pytest.mark.parametrize("strict", [False, True])
def test_the_strict_setting_asks_for_no_quote_and_trusts_none(open_memory, strict):
    said = "I take coffee without sugar."
    claims = ["Dislikes sweet drinks", "Takes coffee without sugar"]
    model = ScriptedModel([facts(*(fact(claim, quote=said) for claim in claims))])
    memory = open_memory(model=model, background_jobs=False, extraction_strict=strict)
    memory.user("ann").session("s").add([user(said), assistant("Noted.")])
    assert memory.flush().ok
    assert texts(memory.user("ann").facts.list()) == claims[strict:]
    [request] = model.requests
    for part in (request.system, request.schema, request.messages):
        assert ("quote" in str(part)) != strict


@pytest.mark.parametrize("relation", ["uses", "owns", "has"])
def test_an_edge_whose_relation_is_a_light_verb(tell, ann, relation):
    edge = {"quote": "I have a Fiat", "source": "User", "relation": relation, "target": "Fiat"}
    tell("I have a Fiat.", {"edges": [edge]})
    assert [found.relation for found in ann.graph.query()] == [relation]
