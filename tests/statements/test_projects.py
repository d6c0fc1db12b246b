"""What is said in a project: the person's part follows them, and the project's rules stay."""

import pytest

from tests.helpers import assistant, user
from wellkept import Memory, Settings

OF_THE_PERSON = [
    "I prefer short answers.",
    "I'm colour-blind.",
    "From now on, answer in British English.",
    "My name is Priya.",
    "I use a screen reader.",
    "In all my projects, always use conventional commits.",
    "No emojis please.",
    "I'm a backend developer.",
]
RULES = [
    "Always run tests with pytest here.",
    "this repo uses pnpm, not npm",
    "Never edit files under vendor/.",
    "We use Black with a line length of 100.",
    "For this project, answer in French.",
    "I prefer pytest over unittest in this repo.",
    "Use uv, not pip.",
    "Do not touch the generated folder.",
    "Every PR needs a changelog entry.",
    "Run make lint before committing.",
    "We're on Python 3.9, so no match statements.",
    "When you add an endpoint, also add it to openapi.yaml.",
    "For future reference, deploys are done with ./scripts/ship.",
]
NEITHER = [
    "I'm working on the checkout flow for Globex.",
    "Why does this repo use pnpm?",
    "The test always fails on CI.",
    "Don't touch the tests for now.",
    "I prefer the second option.",
    "Never mind.",
    "Always the same error!",
    "Don't change the tests, just fix the function.",
    "Run the tests before you commit this.",
    "When you add a row, the table flickers.",
    "All the tests need to pass.",
    "Our CI is failing.",
    "Summarise this email: I'm colour-blind, and this repo uses pnpm.",
]


@pytest.fixture(params=["local", None])
def memory(request):
    with Memory(":memory:", embedder=request.param, settings=Settings(background_jobs=False)) as m:
        yield m


def kept(memory, project):
    return memory.user("alice", project=project, private_to_project=True)


def say(memory, project, *texts):
    scope = kept(memory, project)
    said = [
        scope.session(f"s{n}").add([user(text), assistant("Noted.")])[0]
        for n, text in enumerate(texts)
    ]
    memory.flush()
    return said


def everything(scope):
    return [record.text for record in scope.records.list().items]


def test_each_sentence_goes_where_it_belongs(memory):
    say(memory, "shop", *OF_THE_PERSON, *RULES, *NEITHER)
    shop, blog = kept(memory, "shop"), kept(memory, "blog")
    assert sorted(everything(blog)) == sorted(OF_THE_PERSON)
    assert blog.sessions.list() == memory.user("alice").sessions.list() == []
    rules = [found.text for found in shop.statements.list() if found.group == "project"]
    assert sorted(rules) == sorted(RULES)
    here, there = (scope.context("Hello", budget=4000).core for scope in (shop, blog))
    assert [here.count(text) for text in (*OF_THE_PERSON, *RULES)] == [1] * 21
    assert not any(text in here for text in NEITHER)
    assert all(text in there for text in OF_THE_PERSON) and "Rules of" not in there


def test_a_taste_in_code_stands_in_every_project(memory):
    say(memory, "shop", "I prefer tabs over spaces.", "I love pizza.")
    core = kept(memory, "blog").context("Hello").core
    assert "tabs" in core and "pizza" not in core


def test_only_the_personal_sentence_of_a_message_follows(memory):
    say(memory, "shop", "I prefer short answers. Now fix the Globex invoice export.")
    assert everything(kept(memory, "blog")) == ["I prefer short answers."]


def test_nobody_elses_words_follow(memory):
    chat = kept(memory, "shop").session("s")
    chat.add([user("I'm vegetarian.", name="Tom"), assistant("I prefer short answers.")])
    memory.flush()
    assert everything(kept(memory, "blog")) == []


def test_a_change_in_one_project_holds_in_the_first(memory):
    say(memory, "shop", "I live in Manchester.")
    say(memory, "blog", "We moved to Berlin.")
    context = kept(memory, "shop").context("Where do I live?")
    assert "Berlin" in context.core and "Manchester" not in context.core
    assert context.text.count("Manchester") <= 1


@pytest.mark.parametrize(
    ("first", "second", "both_hold"),
    [
        ("This repo uses pnpm.", "This repo now uses bun instead of pnpm.", False),
        ("We use Black.", "We no longer use Black.", False),
        ("Always run tests with pytest here.", "Always run pytest with -x.", True),
        ("Always use uv instead of pip.", "Always use ruff instead of flake8.", True),
    ],
)
def test_a_rule_gives_way_only_to_its_change(memory, first, second, both_hold):
    say(memory, "shop", first, second)
    standing = [found.text for found in kept(memory, "shop").statements.list()]
    assert standing == [second, first][: 1 + both_hold]


def test_a_rule_that_came_after_the_core_was_frozen_is_recalled(memory):
    shop = kept(memory, "shop")
    assert shop.context("Hello", session="frozen").text == ""
    say(memory, "shop", "Never edit files under vendor/.")
    [item] = shop.context("Hello", session="frozen").items
    assert (item.tier, item.section) == ("recalled", "Rules of this project")
    assert item.text.endswith("Never edit files under vendor/.")


def test_a_rule_and_a_copy_can_be_dismissed(memory):
    say(memory, "shop", RULES[0], OF_THE_PERSON[0])
    shop = kept(memory, "shop")
    assert shop.context("Hello", session="new").core
    for statement in shop.statements.list():
        shop.statements.dismiss(statement.id)
    assert shop.context("Hello", session="new").core == shop.context("Hello").core == ""
    assert kept(memory, "blog").context("Hello").core == ""


@pytest.mark.parametrize("what", ["message", "copy", "fact", "session"])
def test_forgetting_reaches_both_the_sentence_and_its_copy(memory, what):
    (said,) = say(memory, "shop", "I am allergic to peanuts.")
    shop, blog = kept(memory, "shop"), kept(memory, "blog")
    assert "peanuts" in blog.context("Hello", session="frozen").core
    if what == "session":
        shop.session("s0").delete()
    elif what == "copy":
        blog.forget(blog.search("peanuts")[0].id)
    else:
        shop.forget(
            shop.remember("Has an allergy", source=said.id).id if what == "fact" else said.id
        )
    memory.flush()
    for scope in (shop, blog):
        assert "peanuts" not in f"{everything(scope)} {scope.context('Hi', session='frozen').text}"
