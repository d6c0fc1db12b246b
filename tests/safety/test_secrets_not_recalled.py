"""Secrets that are stored, and every way in which memory reaches a model."""

import asyncio
import json
import random
from base64 import b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client

from tests.filling import fill
from tests.helpers import assistant, user
from wellkept import Memory, Settings
from wellkept._core.secret_filter import SecretFilter
from wellkept._core.tokens import estimate_tokens
from wellkept._integrations.session_memory import SessionMemory
from wellkept._kinds.registry import TOOLS
from wellkept._mcp.server import CORE_URI, build_server
from wellkept.agent import Agent
from wellkept.integrations import mem0
from wellkept.testing import ScriptedModel

NOISE = "q7Zr2LmX9vTb4KcW8nYd3HsF6gJp1AeU5oRi"
TOKEN = f"ghp_{NOISE}"
KEY_LINES = [b64encode(random.Random(line).randbytes(48)).decode() for line in range(30)]
PRIVATE_KEY = "\n".join(["-----BEGIN PRIVATE KEY-----", *KEY_LINES, "-----END PRIVATE KEY-----"])
PASTED = f"The deploy fails with my GitHub token {TOKEN}, any idea?"


def leaks(shown, secrets=(NOISE, *KEY_LINES)):
    """Any six characters in a row of a secret."""
    text = str(shown)
    pieces = (secret[at : at + 6] for secret in secrets for at in range(len(secret) - 5))
    return [piece for piece in pieces if piece in text]


def call(scope, name, **arguments):
    result = scope.tools().call(name, arguments)
    assert not result.is_error, result.content
    return result.content


def test_a_pasted_token_is_not_recalled_and_stays_stored(alice):
    alice.session("one").add(user(PASTED))
    alice.remember(f"The deploy token is {TOKEN}")
    context = alice.context("why did the deploy fail?", session="two")
    for shown in (context.recalled, call(alice, "memory_search", query="deploy")):
        assert "my GitHub token [redacted], any idea?" in shown
        assert "The deploy token is [redacted]" in shown
    assert leaks(context) == []
    assert alice.session("one").messages()[0].text == PASTED
    assert alice.session("one").history() == [user(PASTED)]
    assert all(TOKEN in hit.text for hit in alice.search("deploy"))


@pytest.mark.parametrize("is_on", [True, False])
def test_every_kind_through_the_context_and_every_reading_tool(open_memory, is_on):
    alice = open_memory(redact_recalled=is_on).user("alice")
    fill(alice, f"zebra {TOKEN} ".strip())
    needed = {
        "memory_get_category": {"category": "general"},
        "traverse_entity": {"entity": "x"},
        "memory": {"command": "view", "path": "/memories"},
    }
    asked = "I keep a zebra. Go on to house the zebra; what did we say recently about x?"
    shown = {"context": alice.context(asked, budget=8000, session=f"zebra {TOKEN}-chat").text}
    for name, tool in TOOLS.items():
        if tool.effect == "read" or name in needed:
            query = {"query": "zebra"} if "query" in tool.arguments.model_fields else {}
            shown[name] = call(alice, name, **needed.get(name, query))
    shown["update_goal"] = call(alice, "update_goal", action="start")
    del shown["recall_procedure"]  # it was stored without the secret
    assert [name for name, text in shown.items() if "zebra" not in text] == []
    assert [name for name, text in shown.items() if bool(leaks(text)) == is_on] == []


def test_a_core_that_was_frozen_with_a_secret(open_memory):
    before = open_memory(redact_recalled=False).user("alice")
    before.remember(f"Deploys with {TOKEN}", pinned=True)
    before.remember("The signing key starts -----BEGIN PRIVATE KEY----- MIIE", pinned=True)
    before.remember("Keeps bees", pinned=True)
    assert TOKEN in before.context("hi", session="s").core

    alice = open_memory().user("alice")
    core = alice.context("hi", session="s").core
    assert "Deploys with [redacted]" in core
    assert "Keeps bees\n</wellkept_memory>" in core
    assert "MIIE" not in core
    assert SessionMemory(alice, "s", 1200).instructions(()).endswith(core)
    model = ScriptedModel(["Hello."])
    Agent(alice, model=model, session="s").run("hi")
    assert model.requests[0].system.endswith(core)


@pytest.mark.parametrize("secret", [TOKEN, PRIVATE_KEY], ids=["token", "private key"])
def test_no_cut_shows_a_part_and_no_budget_is_passed(secret):
    with Memory(":memory:", embedder=None) as memory:
        for length in range(0, 330, 30):
            alice = memory.user(f"user {length}")
            text = f"The deploy fails {'=' * length} {secret} {'and so on ' * 70}"
            alice.session("s").add(user(text))
            alice.remember(text, topic="deploy")
            alice.files.write("/memories/deploy.md", text)
            alice.goals.create(text, steps=[{"id": "a", "description": text}])
            query = f"Why does the deploy fail? {KEY_LINES[12] if secret == PRIVATE_KEY else ''}"
            for budget in (60, 110, 400):
                context = alice.context(query, budget=budget)
                assert leaks((context.text, context.items, context.omitted)) == []
                assert estimate_tokens(context.text) == context.tokens <= budget
            assert "deploy" in context.text
            assert leaks(call(alice, "memory_search", query=query)) == []
            assert leaks(call(alice, "memory_get_all_topics") + call(alice, "view_goal")) == []


def test_a_message_shown_by_its_sentences_has_the_right_ones(alice):
    alice.session("s").add(user(f"My token is {TOKEN}. I am allergic to peanuts. Thanks a lot."))
    context = alice.context("What am I allergic to?")
    assert "I am allergic to peanuts" in context.text
    assert leaks(context) == []


@given(
    st.lists(st.sampled_from(["Tea. ", f"{TOKEN} ", "pin 1. ", "PIN: 123 "]), min_size=1), st.data()
)
def test_a_span_follows_its_words(parts, data):
    place, secrets = data.draw(st.integers(0, len(parts) - 1)), SecretFilter(is_on=True)
    start = len("".join(parts[:place]))
    text, [span] = secrets.with_spans("".join(parts), [(start, start + len(parts[place]))])
    assert text[slice(*span)] == secrets.text(parts[place])


def test_a_value_that_only_its_key_calls_a_secret(alice):
    alice.remember("hunter2", key="wifi_password", topic="home")
    alice.remember("It is in the drawer", key="router_password")
    alice.remember("Bitwarden", key="password_manager")
    shown = call(alice, "memory_get_recent") + call(alice, "memory_get_all_topics")
    assert "hunter2" not in shown
    assert "It is in the drawer" in shown
    assert "Bitwarden" in shown


def test_a_file_keeps_its_line_numbers_and_its_secret_through_an_edit(alice):
    path = "/memories/deploy.md"
    alice.files.write(path, f"Key:\n{PRIVATE_KEY}\nHost: a\nToken: {TOKEN}\n")
    view = call(alice, "memory", command="view", path=path)
    assert "     2\t[redacted]\n" in view
    assert "    34\tHost: a\n    35\tToken: [redacted]" in view
    part = call(alice, "memory", command="view", path=path, view_range=[10, 12])
    edit = call(alice, "memory", command="str_replace", path=path, old_str="t: a", new_str="t: b")
    assert leaks(view + part + edit) == []
    assert alice.files.read(path).text == f"Key:\n{PRIVATE_KEY}\nHost: b\nToken: {TOKEN}\n"
    unseen = {"command": "str_replace", "path": path, "old_str": "Token: [redacted]"}
    assert "may stand for a secret" in alice.tools().call("memory", unseen).content


@pytest.mark.parametrize("written_with", [True, False])
def test_the_recap_in_a_history(open_memory, written_with):
    writer = open_memory(summary_after_messages=4, redact_recalled=written_with).user("alice")
    for turn in range(7):
        said = f"Deploy {turn} uses {TOKEN}. {'Then it waits for a long time. ' * 20}"
        writer.session("s").add([user(said), assistant("Noted.")])
    recap = open_memory().user("alice").session("s").history(budget=900)[0]["content"]
    assert "uses [redacted]" in recap
    assert leaks(recap) == []


def test_working_notes(alice):
    notes = alice.session("s").working
    notes.store("result", {"host": "staging", "password": "hunter2"})
    notes.store("plan", "x", summary=f"Try staging with {TOKEN}")
    assert notes.digest() == "[result] staging; [redacted]\n[plan] Try staging with [redacted]"
    for budget in (0, 1200):
        context = alice.context("staging", session="s", budget=budget)
        assert len(context.items + context.omitted) == 2
        assert leaks(context, (NOISE, "hunter2")) == []


def test_a_goal_that_an_agent_works_on(alice):
    steps = [{"id": "a", "description": "Log in"}]
    steps += [{"id": "b", "description": f"Push with {TOKEN}", "depends_on": ["a"]}]
    goal = alice.goals.create("Deploy", steps=steps)
    goal.complete(goal.claim().id, {"password": "hunter2"})
    model = ScriptedModel(["Done."])
    Agent(alice, model=model).work_on(goal)
    sent = json.dumps(model.requests[0].messages)
    assert "Push with [redacted]" in sent
    assert leaks(sent, (NOISE, "hunter2")) == []


def test_mcp(alice):
    alice.remember(f"Deploys with {TOKEN}", pinned=True)

    async def read():
        async with Client(build_server(alice)) as client:
            core = await client.read_resource(CORE_URI)
            result = await client.call_tool("memory_context", {"message": "deploy"})
            return core.contents[0].text, result.content[0].text

    assert all("Deploys with [redacted]" in text for text in asyncio.run(read()))


def test_mem0_searches_without_secrets_and_gets_exactly(memory):
    adapter = mem0.Memory(memory)
    adapter.add(PASTED, user_id="alice", infer=False)
    (found,) = adapter.search("deploy", user_id="alice")["results"]
    assert found["memory"] == PASTED.replace(TOKEN, "[redacted]")
    assert adapter.get(found["id"])["memory"] == PASTED


def test_the_models_that_learn_never_see_one():
    model = ScriptedModel([{}], default={"verdicts": []})
    settings = Settings(redact_recalled=False, background_jobs=False)
    with Memory(":memory:", model=model, settings=settings) as memory:
        alice = memory.user("alice")
        for near in ("Likes long walks on the beach", "Enjoys long walks on the beach at dusk"):
            alice.remember(near)
            alice.remember(f"{near}, {TOKEN}")
        alice.remember("hunter2", key="password")
        alice.session("s").add(user("I keep bees."))
        memory.flush()
        memory.consolidate(use_model=True)
    assert len(model.requests) == 2
    assert leaks(model.requests, (NOISE, "hunter2")) == []
