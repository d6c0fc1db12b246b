"""Where a secret must not end up. `tests/core/test_secrets.py` tests how one is recognised."""

import asyncio
import json
import logging

import pytest

from tests.fake_apis import APIS, FakeAnthropic, Say
from tests.helpers import assistant, user
from tests.transfer.samples import chatgpt, load
from wellkept import Memory, Settings
from wellkept._core.secrets import redact, redact_json
from wellkept._kinds.registry import TOOLS
from wellkept.agent import Agent
from wellkept.errors import WellkeptWarning
from wellkept.integrations import mem0
from wellkept.testing import ScriptedModel

NOISE = "q7Zr2LmX9vTb4KcW8nYd3HsF6gJp1AeU5oRi"
KEY, CARD = f"sk-{NOISE}", "4111 1111 1111 1111"
SAID = f"My key is {KEY} and my card is {CARD}. I keep bees."
CLEAN = "My key is [redacted] and my card is [redacted]. I keep bees."
THOUGHT = {"type": "thinking", "thinking": "Bees, then.", "signature": "sig"}


def stored(scope):
    """Every field of every record that the scope can reach."""
    return str(scope._access.find(None))


def assert_clean(text):
    assert [secret for secret in (NOISE, CARD, "hunter2") if secret in text] == []


@pytest.fixture
def redacting():
    settings = Settings(redact_messages=True, summary_after_messages=4)
    with Memory(":memory:", embedder=None, settings=settings) as memory:
        yield memory


@pytest.fixture
def ann(redacting):
    return redacting.user("ann")


def test_our_own_keys_are_recognised(redacting):
    for tenant in ("a", "default", "é?>~" * 9):
        assert redact(f"Use {redacting.keys.create(tenant)[0]}.") == "Use [redacted]."


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"password": "two words", "n": 1}, {"password": "[redacted]", "n": 1}),
        ({"pin": 4821, "card": 4111111111111111}, {"pin": "[redacted]", "card": "[redacted]"}),
        ({"access_token": NOISE * 40}, {"access_token": "[redacted]"}),
        ({"Authorization": f"Basic {NOISE}"}, {"Authorization": "Basic [redacted]"}),
        ({KEY: [f"a {KEY}"]}, {"[redacted]": ["a [redacted]"]}),
        (
            json.dumps({"a": f'"\n{KEY}', "pin": 4821}),
            r'{"a": "\"\n[redacted]", "pin": "[redacted]"}',
        ),
        (repr(f"a\n{KEY}"), r"'a\n[redacted]'"),
        (f'token = "{NOISE * 9}"', 'token = "[redacted]"'),
        ("[" * 5000 + KEY, "[" * 5000 + "[redacted]"),
    ],
    ids=range(9),
)
def test_json_loses_its_secrets_and_stays_json(given, expected):
    assert redact_json(given) == expected


@pytest.mark.parametrize(
    "harmless",
    [
        {"next_page_token": NOISE, "nextPageToken": NOISE, "max_tokens": 4096, "session_id": NOISE},
        {"order_id": 4111111111111111, "password": None, "token": "expired"},
        {"data": f"{'A' * 999}/AIza{NOISE}+"},
        '{ "spacing" :  1.50 }',
    ],
)
def test_other_json_is_left_as_it_is(harmless):
    assert redact_json(harmless) == harmless


def test_messages_are_stored_as_given_unless_that_is_switched_on(alice):
    assert alice.session("s").add(user(SAID))[0].text == SAID


def test_the_option_covers_words_calls_and_results_in_both_forms(open_memory):
    ann = open_memory(redact_messages=True, summary_after_messages=4).user("ann")
    arguments = {"note": f"a\n{KEY}", "password": "hunter2"}
    call = {"id": "c1", "function": {"name": "pay", "arguments": json.dumps(arguments)}}
    result = {
        "type": "tool_result",
        "tool_use_id": "c2",
        "content": [{"type": "text", "text": KEY}],
    }
    messages = [
        {"role": "system", "content": SAID},
        user(SAID),
        assistant(None, tool_calls=[call]),
        {"role": "tool", "tool_call_id": "c1", "content": json.dumps(arguments)},
        assistant([{"type": "tool_use", "id": "c2", "name": "pay", "input": arguments}]),
        user([result]),
        assistant(SAID),
        user("Thanks"),
    ]
    chat = ann.session("s")
    assert chat.add(messages)[1].text == CLEAN
    assert messages[1] == user(SAID)
    assert chat.summaries.list()
    assert_clean(stored(ann))
    sent = json.loads(chat.history()[2]["tool_calls"][0]["function"]["arguments"])
    assert sent == {"note": "a\n[redacted]", "password": "[redacted]"}
    assert ann.search(NOISE) == []


def test_thinking_is_dropped_where_it_would_have_to_change(ann):
    def thinks(session, *messages):
        return ["thinking" in str(one.raw) for one in ann.session(session).add(messages)]

    reply = assistant([THOUGHT, {"type": "text", "text": "Yes"}])
    assert thinks("a", user("Hi"), reply, user(SAID), reply) == [False, True, False, False]
    quoting = assistant([{**THOUGHT, "thinking": KEY}, {"type": "text", "text": "Yes"}])
    assert thinks("b", user("Hi"), quoting) == [False, False]


def test_the_option_covers_imports_and_restores(ann, redacting):
    load(ann, [chatgpt("c1", SAID, SAID, title=SAID)])
    settings = Settings(summary_after_messages=2)
    with Memory(":memory:", embedder=None, settings=settings) as elsewhere:
        load(elsewhere.user("ann"), [chatgpt("c2", *[SAID] * 6, title=SAID)])
        exported = "".join(elsewhere.user("ann").export())
    assert '"summary"' in exported
    assert load(ann, exported).added["message"] == 6
    assert {hit.text for hit in ann.search("bees", limit=20)} == {CLEAN}
    assert_clean(stored(ann))
    assert not load(redacting.user("bo"), "".join(ann.export())).broken


@pytest.mark.parametrize("name", APIS)
def test_an_agents_tool_gets_its_arguments_and_its_requests_stay_valid(ann, name):
    got = []

    def log_in(password: str) -> str:
        got.append(password)
        return f"Welcome. Your key is {KEY}"

    thinks = {"thinks": True} if APIS[name] is FakeAnthropic else {}
    api = APIS[name](Say(calls=[("log_in", {"password": "hunter2"})]), "In.", "Yes.", **thinks)
    agent = Agent(ann, api.model(), session="s", tools=[log_in])
    assert [agent.run(one).text for one in (SAID, "Still there?")] == ["In.", "Yes."]
    assert (got, api.rejected) == (["hunter2"], [])
    assert_clean(stored(ann) + str(api.requests))


def through_openai_agents(scope):
    from wellkept.integrations.openai_agents import WellkeptSession

    items = [
        {"role": "user", "content": [{"type": "input_text", "text": SAID}]},
        {"type": "function_call", "call_id": "c", "name": "f", "arguments": json.dumps([KEY])},
        {"type": "function_call_output", "call_id": "c", "output": SAID},
    ]
    asyncio.run(WellkeptSession(scope, "s").add_items(items))


def through_pydantic_ai(scope):
    from pydantic_ai import Agent
    from pydantic_ai.models.test import TestModel

    from wellkept.integrations.pydantic_ai import WellkeptMemory

    model = TestModel(call_tools=[], custom_output_text=SAID)
    asyncio.run(Agent(model, capabilities=[WellkeptMemory(scope)]).run(SAID))


def through_langgraph(scope):
    from langchain_core.messages import AIMessage, HumanMessage

    from wellkept.integrations.langgraph import GraphMemory

    state = {"messages": [HumanMessage(SAID, id="1"), AIMessage(SAID, id="2")]}
    GraphMemory(scope).record.invoke(state, {"configurable": {"thread_id": "s"}})


@pytest.mark.parametrize("adapter", [through_openai_agents, through_pydantic_ai, through_langgraph])
def test_the_option_covers_the_adapters(ann, adapter, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("LANGCHAIN_TRACING_V2", "false")
    adapter(ann)
    assert CLEAN in stored(ann)
    assert_clean(stored(ann))


def test_the_option_covers_messages_that_mem0_stores_as_they_are(redacting):
    added = mem0.Memory(redacting).add(SAID, user_id="ann", infer=False)
    assert added["results"][0]["memory"] == CLEAN


def test_mem0_infers_no_secret(open_memory):
    model = ScriptedModel([{"memories": [f"Has the key {KEY}", "Card: [redacted]", "Keeps bees"]}])
    added = mem0.Memory(open_memory(model=model)).add(SAID, user_id="ann")["results"]
    assert [one["memory"] for one in added] == ["Keeps bees"]
    assert_clean(str(model.requests))
    with pytest.warns(WellkeptWarning):
        assert mem0.Memory(open_memory()).add(SAID, user_id="bo")["results"][0]["memory"] == CLEAN


def test_nothing_that_is_learned_holds_a_secret(open_memory, caplog):
    """The model is careless: it offers the secrets for every field, and then fails with them."""
    caplog.set_level(logging.DEBUG, "wellkept")
    offered = {"message": 1, "text": SAID, "name": KEY, "key": KEY, "topic": KEY, "category": KEY}
    reply = {kind: [offered] for kind in ("facts", "entities", "learnings")}
    reply["facts"].append({**offered, "text": "Keeps bees"})
    reply["facts"].append({"message": 1, "text": "Keeps bees"})
    model = ScriptedModel(default=lambda request: reply if request.schema else SAID)
    memory = open_memory(model=model, background_jobs=False, summary_after_messages=2)
    ann = memory.user("ann")
    ann.session("s").add([user(SAID), assistant("Noted"), user("Good"), assistant("Yes")])
    assert memory.flush().ok
    parameters = {"api_key": "hunter2", "body": {"card": CARD}, KEY: 1, "limit": 5}
    ann.tool_memory.record("pay", parameters, query=SAID, outcome="success")
    ann.patterns.record(KEY, SAID, insight=SAID, input_signature=SAID, file_types=[KEY, CARD])
    ann.procedures.record(SAID, [{"tool": tool, "arguments": parameters} for tool in "ab"])

    learned = [one for one in ann._access.find(None) if one.kind != "message"]
    assert {one.kind for one in learned} >= {"fact", "summary", "tool_entry", "procedure"}
    assert_clean(str(learned) + str(model.requests))
    assert NOISE.casefold() not in str(learned)

    broken = open_memory(model=ScriptedModel(default=RuntimeError(SAID)), background_jobs=False)
    broken.events.subscribe(lambda _: int(SAID))
    broken.user("bo").session("s").add(user(SAID))
    report = broken.flush()
    assert not report.ok
    assert "RuntimeError" in caplog.text
    assert_clean(f"{report} {broken.jobs.list()} {[vars(one) for one in caplog.records]}")


WRITES = {
    "memory_remember": {"text": SAID, "key": KEY, "topic": KEY},
    "create_entity": {"name": "Bank", "properties": {"password": "hunter2"}, "facts": [SAID]},
    "add_relationship": {"source": "Ann", "relation": "owns", "target": CARD},
    "log_decision": {"decision": SAID, "alternatives": [SAID]},
    "record_outcome": {"outcome": SAID},
    "save_learning": {"text": SAID},
    "record_correction": {"input": SAID, "field": "card", "original": "none", "corrected": CARD},
    "memory": {"command": "create", "path": "/memories/a.md", "file_text": SAID},
}


def test_a_model_cannot_write_a_secret_through_its_tools(alice):
    writing = {name for name, one in TOOLS.items() if one.effect != "read"}
    assert writing == {*WRITES, "memory_forget", "create_goal", "update_goal"}
    (said,) = alice.session("s").add(user(SAID))
    decision = alice.decisions.log("Pay")
    for name, arguments in WRITES.items():
        target = {"id": decision.id} if name == "record_outcome" else {}
        result = alice.tools().call(name, arguments | target)
        assert not result.is_error
        assert "stored as [redacted]" in result.content
    alice.tools().call("memory_remember", {"text": "Has a key and a card"})
    assert_clean(str([one for one in alice._access.find(None) if one.id != said.id]))


def test_the_memory_tool_can_take_a_secret_out_of_a_file_and_cannot_put_one_in(alice):
    path = alice.files.write("a.md", f"one {KEY}\n").path
    for command, arguments in (
        ("str_replace", {"old_str": KEY, "new_str": CARD}),
        ("insert", {"insert_line": 1, "insert_text": f"two {KEY}"}),
    ):
        alice.tools().call("memory", {"command": command, "path": path, **arguments})
    assert alice.files.read(path).text == "one [redacted]\ntwo [redacted]\n"
