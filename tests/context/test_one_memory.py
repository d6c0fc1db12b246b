"""What a model learned and the user's own sentences, together in a context."""

import pytest

from tests.context.learning import Learner, edge, ended, entity, fact, learning, profile
from tests.helpers import assistant, user
from wellkept import Memory, Settings

GHENT = ("I live in Ghent.", fact("Lives in Ghent"))
LEEDS_AND_ALLERGY = "I live in Leeds and I'm allergic to penicillin."
BERN = ("We moved to Bern.", fact("Lives in Bern", replaces="Lives in Leeds"))
FERNHILL = (
    "I work at Fernhill.",
    fact("Works at Fernhill", "identity"),
    profile("company", "Fernhill"),
    edge("User", "works_at", "Fernhill"),
)
LAST_DAY = ("Friday was my last day, I handed in my badge.", ended("Works at Fernhill"))

# The turns, a question, the words that must hold exactly once, and those that must not hold.
SCENARIOS = {
    "a fact and its sentence": ([GHENT], "Do I live in Ghent?", ["Ghent"], []),
    "a fact, a field and an edge": ([FERNHILL], "Do I work at Fernhill?", ["Fernhill"], []),
    "only an edge": (
        [("Ida is Bo's manager.", edge("Ida", "manages", "Bo"))],
        "Who is Bo's manager?",
        ["Ida"],
        [],
    ),
    "someone else, in three forms": (
        [
            (
                "My sister Ida works at Varna College.",
                fact("Sister Ida works at Varna College"),
                entity("Ida", "Works at Varna College"),
                edge("Ida", "works_at", "Varna College"),
            )
        ],
        "Where does my sister Ida work?",
        ["Varna"],
        [],
    ),
    "in other words": (
        [("I don't eat meat or fish.", fact("Is vegetarian"))],
        "Do I eat meat, or am I vegetarian?",
        ["vegetarian"],
        ["fish"],
    ),
    "in another language": (
        [("Ich wohne in Graz.", fact("Lives in Graz"))],
        "Graz?",
        ["Graz"],
        [],
    ),
    "said again, and not listed again": (
        [
            ("I'm allergic to peanuts.", fact("Is allergic to peanuts")),
            ("Remember that I am allergic to peanuts.",),
        ],
        "What am I allergic to?",
        ["peanuts"],
        [],
    ),
    "a sentence that says more than its fact": (
        [("I cycle to work on an old Peugeot, which takes 25 minutes.", fact("Cycles to work"))],
        "How long do I cycle to work?",
        ["to work", "25 minutes"],
        [],
    ),
    "or than its identity fact": (
        [("I'm a nurse in Leeds and I'm allergic to penicillin.", fact("Is a nurse", "identity"))],
        "Am I a nurse?",
        ["nurse", "Leeds", "penicillin"],
        [],
    ),
    "a clause that was not learned": (
        [("I don't eat meat and I hate olives.", fact("Is vegetarian"))],
        "Do I hate olives?",
        ["olives"],
        [],
    ),
    "a sentence that leans on the one before": (
        [("My sister is called Ida. She is vegan.", fact("Sister is called Ida"))],
        "Is my sister vegan?",
        ["Ida. She is vegan", "Ida"],
        [],
    ),
    "one clause ends": (
        [
            (LEEDS_AND_ALLERGY, fact("Lives in Leeds"), fact("Is allergic to penicillin")),
            BERN,
        ],
        "Do I live in Leeds, and what am I allergic to?",
        ["Bern", "penicillin"],
        ["Leeds"],
    ),
    "and the other was not learned": (
        [(LEEDS_AND_ALLERGY, fact("Lives in Leeds")), BERN],
        "Do I live in Leeds, and what am I allergic to?",
        ["Bern", "penicillin"],
        ["Leeds"],
    ),
    "one sentence ends": (
        [
            ("Vivo en Sevilla. Soy enfermera.", fact("Vive en Sevilla", quote="Vivo en Sevilla")),
            ("Me he mudado a Bilbao.", fact("Vive en Bilbao", replaces="Vive en Sevilla")),
        ],
        "¿Soy enfermera en Sevilla o en Bilbao?",
        ["Bilbao", "enfermera"],
        ["Sevilla"],
    ),
    "all forms end with the fact": ([FERNHILL, LAST_DAY], "Fernhill?", [], ["Fernhill"]),
    "so does a repeat": (
        [
            ("I'm vegetarian.", fact("Is vegetarian")),
            ("I am a vegetarian.",),
            ("Steak has won me over for good.", ended("Is vegetarian")),
        ],
        "Am I vegetarian?",
        [],
        ["vegetarian"],
    ),
    "and a learning": (
        [
            (
                "From now on, always keep your answers short.",
                fact("Prefers short answers", "preference"),
                learning("Keep answers short for this user"),
            ),
            (
                "Give me long answers from now on.",
                fact("Prefers long answers", "preference", replaces="Prefers short answers"),
            ),
        ],
        "Should you keep answers short?",
        ["long"],
        ["short"],
    ),
    "a change that the model missed": (
        [
            (
                "I live in Manchester.",
                fact("Lives in Manchester", "identity"),
                edge("User", "lives_in", "Manchester"),
            ),
            ("We moved to Berlin.",),
        ],
        "Do I live in Manchester?",
        ["Berlin"],
        ["Manchester"],
    ),
    "a change is not changed by its own fact": (
        [("We moved to Berlin in May.", fact("Moved to Berlin", "identity", since="2024-05-01"))],
        "When did we move to Berlin?",
        ["Berlin", "May"],
        [],
    ),
    "a change that comes both as a sentence and as a fact": (
        [
            (
                "I work at Hooli and my editor is Neovim.",
                fact("Works at Hooli"),
                fact("Editor is Neovim"),
            ),
            ("My editor is Emacs.", fact("Editor is Emacs", replaces="Editor is Neovim")),
        ],
        "Is my editor Neovim?",
        ["Emacs"],
        ["Neovim"],
    ),
    "both hold, as the model says": (
        [
            ("I have a dog called Rex.", fact("Has a dog called Rex")),
            ("We got a cat.", fact("Has a cat")),
        ],
        "Do I have a dog or a cat?",
        ["Rex", "a cat"],
        [],
    ),
}


def holding(text):
    marks = ("outdated", "no longer true")
    return "\n".join(line for line in text.split("\n") if not any(map(line.__contains__, marks)))


@pytest.fixture
def noor(open_memory, clock):
    return Learner(open_memory, clock)


@pytest.mark.parametrize("embedder", [None, "local"])
@pytest.mark.parametrize("name", SCENARIOS)
def test_each_thing_is_said_once_and_nothing_disagrees(clock, name, embedder):
    def open_memory(model, **settings):
        return Memory(
            ":memory:", embedder=embedder, model=model, clock=clock, settings=Settings(**settings)
        )

    turns, question, once, over = SCENARIOS[name]
    noor = Learner(open_memory, clock)
    with noor.memory:
        for turn in turns:
            noor.tell(*turn)
        for session in (None, "new"):
            shown = holding(noor.scope.context(question, session=session).text)
            assert {word: shown.count(word) for word in (*once, *over)} == (
                dict.fromkeys(once, 1) | dict.fromkeys(over, 0)
            )
        for budget in () if embedder else range(50, 170, 30):
            context = noor.scope.context(question, budget=budget)
            assert context.tokens <= budget
            assert all(holding(context.text).count(word) <= 1 for word in once)
            assert not any(word in holding(context.text) for word in over)


def ask(noor, question, session="live"):
    """A turn in which what is recalled stays in the history."""
    context = noor.scope.context(question, session=session)
    noor.scope.session(session).add([user(question), *context.messages(), assistant("I see.")])
    return context


@pytest.mark.parametrize("category", ["identity", "user"])
def test_a_core_that_froze_before_the_fact_was_learned(noor, category):
    noor.tell("I work at Fernhill.", fact("Works at Fernhill", category), learn=False)
    assert "I work at Fernhill." in ask(noor, "Hello").core
    noor.memory.flush()
    assert ask(noor, "Do I work at Fernhill?").text.count("Fernhill") == 1

    noor.tell("Ich habe gekündigt.", ended("Works at Fernhill"))
    assert "(no longer true) Works at Fernhill" in ask(noor, "Hello").recalled
    assert ask(noor, "Hello").recalled == ""


def test_the_change_of_a_recalled_fact_arrives_once(noor):
    noor.tell("Vivo en Sevilla.", fact("Vive en Sevilla"))
    assert "Vive en Sevilla" in ask(noor, "¿Sevilla?").recalled
    noor.tell("Me he mudado a Bilbao.", fact("Vive en Bilbao", replaces="Vive en Sevilla"))
    recalled = ask(noor, "¿Sevilla o Bilbao?").recalled
    assert (recalled.count("Bilbao"), recalled.count("Sevilla")) == (1, 0)
    assert "Bilbao" not in ask(noor, "Hello").recalled


def test_a_fact_takes_the_place_of_a_statement_that_was_never_learned(noor):
    noor.tell("I live in Manchester.")
    noor.tell("Ich wohne jetzt in Graz.", fact("Lives in Graz", "identity"))
    core = noor.scope.context("Hello").core
    assert ("Graz" in core, "Manchester" in core) == (True, False)


def test_a_pinned_fact_stays_in_the_core(noor):
    noor.tell("I live in Manchester.", fact("Lives in Manchester"))
    noor.scope.facts.update(noor.scope.facts.list()[0].id, pinned=True)
    noor.tell("We moved to Berlin.")
    core = noor.scope.context("Hello").core
    assert "Lives in Manchester" in core and "Berlin" in core


def test_the_other_forms_are_closed_in_their_stores_unless_they_are_said_anew(noor):
    noor.tell(*FERNHILL)
    promoted = fact("Works at Fernhill as a manager", replaces="Works at Fernhill")
    noor.tell("Fernhill made me a manager.", promoted)
    assert (len(noor.scope.graph.query()), len(noor.scope.facts.list())) == (1, 2)

    noor.tell("I live in Ghent.", fact("Lives in Ghent"), edge("User", "lives_in", "Ghent"))
    noor.tell("I left Ghent for good.", ended("Lives in Ghent"))
    assert [edge.target for edge in noor.scope.graph.query()] == ["Fernhill"]


@pytest.mark.parametrize(("text", "edges"), [("Wife Ines is a vet at Tierwohl", 0), ("Is wed", 2)])
def test_edges_in_other_words_give_way_to_a_fact_that_says_their_clause(noor, text, edges):
    links = edge("Ines", "works_at", "Tierwohl"), edge("User", "married_to", "Ines")
    noor.tell("My wife Ines is a vet at Tierwohl.", fact(text), *links)
    shown = noor.scope.context("Where does Ines work?", kinds=["fact", "entity", "edge"]).text
    assert "Tierwohl" in shown
    assert shown.count("works at") + shown.count("married to") == edges


def test_a_new_language_ends_the_fact_that_asked_for_the_old(noor):
    noor.tell("Answer in French.", profile("language", "French"), fact("Wants answers in French"))
    noor.tell("English is fine for me now.", profile("language", "English"))
    assert [found.text for found in noor.scope.facts.list()] == ["Language: English"]


def test_a_retracted_fact_takes_its_edge_out_of_the_context(noor):
    noor.tell(*GHENT, edge("User", "lives_in", "Ghent"))
    noor.scope.facts.retract(noor.scope.facts.list()[0].id)
    assert "Ghent" not in holding(noor.scope.context("What is on in Ghent?").text)


def test_a_sentence_that_follows_its_user_out_of_a_project(noor):
    noor.scope = noor.memory.user("noor", project="shop", private_to_project=True)
    noor.tell("Hello again. I live in Ghent.", fact("Lives in Ghent", quote="I live in Ghent"))
    assert noor.scope.context("Do I live in Ghent?").text.count("Ghent") == 1
    assert "I live in Ghent." in noor.memory.user("noor").context("Hello").core


def test_a_filter_that_hides_the_fact_leaves_the_sentence(noor):
    noor.tell(*GHENT)
    assert "I live in Ghent." in noor.scope.context("Ghent?", kinds=["message"]).text


def test_a_shared_fact_never_stands_in_the_core(noor):
    said = noor.tell("I live in Ghent.")
    shop = noor.memory.user("noor", project="shop")
    shop.remember("Lives in Ghent", source=said, visibility="project")
    assert "I live in Ghent." in shop.context("Hello").core


def test_dismissing_a_statement_takes_its_fact_out_of_the_core(noor):
    noor.tell(*GHENT)
    assert "Lives in Ghent" in noor.scope.context("Hello", session="s").core
    noor.scope.statements.dismiss(noor.scope.statements.list()[0].id)
    assert noor.scope.context("Hello", session="s").text == noor.scope.context("Hello").text == ""


def test_a_fact_without_a_quote_or_a_shared_word_ends_no_sentence_of_several(noor):
    said = noor.tell("I live in Porto. I am allergic to peanuts.")
    noor.scope.facts.retract(noor.scope.remember("Chats on Mondays", source=said).id)
    core = noor.scope.context("Hello").core
    assert "Porto" in core and "peanuts" in core


def test_the_search_tool_marks_what_has_changed(noor):
    noor.tell(LEEDS_AND_ALLERGY, fact("Lives in Leeds"))
    noor.tell(*BERN)
    noor.tell("We moved to Berlin.")
    found = noor.scope.tools().call("memory_search", {"query": "live in Leeds"}).content
    assert f"(partly outdated: some of this has since changed) user: {LEEDS_AND_ALLERGY}" in found
    assert "(outdated: this has since changed) Lives in Bern" in found
    assert "Berlin" in found


def test_a_change_in_a_store_that_is_switched_off_leaves_only_its_mark(open_memory, clock):
    learner = Learner(open_memory, clock)
    learner.tell("I work at Fernhill.", edge("User", "works_at", "Fernhill"))
    learner.scope.remember("I left Fernhill and now work at Varna College.")
    learner.memory.flush()
    noor = open_memory(disabled_stores={"facts"}).user("noor")
    [item] = noor.context("Who works at Fernhill?").items
    assert "(outdated" in item.text and "Varna" not in item.text
