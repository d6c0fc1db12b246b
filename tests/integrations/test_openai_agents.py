import asyncio
from asyncio import run

import httpx2
import pytest
from agents import (
    Agent,
    OpenAIChatCompletionsModel,
    OpenAIResponsesModel,
    RunConfig,
    Runner,
    SessionSettings,
)
from agents.memory import OpenAIResponsesCompactionSession, Session
from agents.testing import ScriptedModel, assistant_message, function_call

from tests.fake_apis import FakeOpenAI, Say, extends
from tests.helpers import texts, user
from wellkept import AsyncMemory
from wellkept._runtime.access import access_of
from wellkept.errors import InvalidInput
from wellkept.integrations.openai_agents import WellkeptSession

REASONING = {"type": "reasoning", "id": "rs_1", "summary": [{"type": "x", "text": "musing"}]}
REPLY = {
    "type": "message",
    "id": "msg_1",
    "role": "assistant",
    "content": [{"type": "output_text", "text": "Take an umbrella", "annotations": []}],
}
UNNAMED = {key: value for key, value in REPLY.items() if key != "id"}
ITEMS = [
    {"role": "user", "content": [{"type": "input_text", "text": "Weather in Tartu?"}], "at": 1},
    {"type": "function_call", "call_id": "c1", "name": "weather", "arguments": "{"},
    {"type": "function_call_output", "call_id": "c1", "output": "drizzle"},
    {"type": "not_invented_yet", "metadata": {"a": [None, 1.5]}},
    REASONING,
    REPLY,
]


@pytest.fixture
def session(alice):
    return WellkeptSession(alice, "s1")


def agent_of(session, *steps):
    outputs = [
        [assistant_message(step, item_id=f"m{number}") if isinstance(step, str) else step]
        for number, step in enumerate(steps)
    ]
    return Agent("A", instructions="Be brief.", model=ScriptedModel(outputs), tools=session.tools())


def turn(agent, session, message, **options):
    config = session.run_config(RunConfig(tracing_disabled=True), **options)
    return Runner.run(agent, message, session=session, run_config=config)


def test_items_come_back_unchanged_and_their_words_are_found(session, alice, bob):
    assert isinstance(session, Session)
    run(session.add_items(ITEMS))
    assert run(session.get_items()) == ITEMS
    assert [run(session.get_items(limit)) for limit in (0, 2, 99)] == [[], ITEMS[-2:], ITEMS]
    limited = WellkeptSession(alice, "s1", session_settings=SessionSettings(limit=1))
    assert run(limited.get_items()) == [UNNAMED]
    for word in ("Tartu", "drizzle", "umbrella"):
        assert word in alice.search(word)[0].text
    assert alice.search("musing") == []
    assert alice.session("s1").history()[-1] == {"role": "assistant", "content": "Take an umbrella"}
    assert run(WellkeptSession(bob, "s1").get_items()) == []


def test_pop_and_clear(session, alice):
    alice.session("s1").add(user("Stored without the SDK"))
    run(session.add_items(ITEMS))
    assert [run(session.pop_item()) for _ in ITEMS] == ITEMS[::-1]
    assert alice.search("umbrella") == []
    run(session.add_items([REPLY]))
    assert run(session.get_items()) == [user("Stored without the SDK"), REPLY]
    run(session.clear_session())
    assert run(session.pop_item()) is None


def test_a_bad_item_stores_nothing(session):
    with pytest.raises(InvalidInput):
        run(session.add_items([REPLY, "text"]))
    assert run(session.get_items()) == []


def test_a_forget_takes_later_reasoning_and_the_ids_that_depend_on_it(session, alice):
    run(session.add_items([user("My code word is heron"), user("Go on"), REASONING, REPLY]))
    alice.forget(alice.search("heron")[0].id)
    assert run(session.get_items()) == run(session.get_items(2)) == [user("Go on"), UNNAMED]


@pytest.mark.parametrize("as_tool", [True, False])
def test_context_stays_in_the_history_until_it_is_forgotten(session, alice, as_tool):
    alice.profile.update(name="Alice")
    fact = alice.remember("Is allergic to peanuts")
    agent = agent_of(session, "One.", "Two.")
    for _ in range(2):
        run(turn(agent, session, "What am I allergic to?", as_tool=as_tool))
    first, second = agent.model.calls
    assert second.input[: len(first.input)] == first.input
    assert first.system_instructions == second.system_instructions
    assert first.system_instructions.startswith("Be brief.")
    assert "Alice" in first.system_instructions
    assert str(second.input).count("peanuts") == 1
    assert [hit.kind for hit in alice.search("peanuts")] == ["fact"]
    alice.forget(fact.id)
    assert "peanuts" not in str([run(session.get_items()), *alice.export()])


def test_tools_and_the_callers_own_hooks_work_on_an_async_scope(url):
    def shout(data):
        data.model_data.instructions = data.model_data.instructions.upper()
        return data.model_data

    async def add_note(history, new):
        return [{"role": "developer", "content": "A note"}, *history, *new]

    async def main():
        async with AsyncMemory(url, embedder=None) as memory:
            session = WellkeptSession(memory.user("alice"), "s1")
            agent = agent_of(
                session,
                function_call("memory_remember", {}, call_id="1", item_id="f1"),
                function_call("memory_remember", {"text": "Keeps bees"}, call_id="2", item_id="f2"),
                "Noted.",
            )
            (remember,) = session.tools(["memory_remember"])
            assert remember.params_json_schema["properties"]["visibility"]["enum"] == ["user"]
            hooks = {"call_model_input_filter": shout, "session_input_callback": add_note}
            config = session.run_config(RunConfig(tracing_disabled=True, **hooks))
            await Runner.run(agent, "Hello", session=session, run_config=config)
            return agent.model.calls, await memory.user("alice").facts.list()

    calls, facts = asyncio.run(main())
    assert texts(facts) == ["Keeps bees"]
    assert calls[0].system_instructions.startswith("BE BRIEF.")
    assert calls[0].input[0]["content"] == "A note"
    assert calls[1].input[-1]["output"].startswith("Error: ")


def test_compaction_and_popping_keep_the_facts(session, alice):
    compacted = [{"type": "compaction", "id": "cmp_1", "encrypted_content": "sealed"}]
    api = FakeOpenAI(httpx2.Response(200, json={"id": "r", "output": compacted}))
    api._check = lambda *_: None
    wrapper = OpenAIResponsesCompactionSession(
        "s1", session, client=api.async_client(), compaction_mode="input"
    )
    run(wrapper.add_items([user("I keep bees"), REPLY, user("I row")]))
    for message, text in zip(
        alice.session("s1").messages()[::2], ["Keeps bees", "Rows"], strict=True
    ):
        alice.remember(text, source=message.id)
    run(wrapper.pop_item())
    run(wrapper.run_compaction({"force": True}))
    assert run(session.get_items()) == compacted
    assert sorted(texts(alice.facts.list())) == ["Keeps bees", "Rows"]
    assert "I keep bees" not in str(list(alice.export()))


def test_compaction_does_not_bring_back_what_was_forgotten(session, alice):
    kept = [user("I keep bees"), user("I row")]
    api = FakeOpenAI(httpx2.Response(200, json={"id": "r", "output": kept}))
    api._check = lambda *_: None
    wrapper = OpenAIResponsesCompactionSession(
        "s1", session, client=api.async_client(), compaction_mode="input"
    )
    run(wrapper.add_items([kept[0], REPLY, kept[1]]))
    alice.forget(alice.remember("Keeps bees", source=alice.session("s1").messages()[0].id).id)
    run(wrapper.run_compaction({"force": True}))
    assert run(session.get_items()) == kept
    assert alice.search("bees") == [] and texts(alice.search("row")) == ["I row"]
    run(session.add_items([user("I keep bees")]))
    assert texts(alice.search("bees")) == ["I keep bees"]


@pytest.mark.parametrize(
    ("write", "left"),
    [("add_items", [REPLY, REPLY]), ("pop_item", []), ("clear_session", [])],
)
def test_a_cancelled_write_settles_first(session, alice, write, left):
    run(session.add_items([REPLY]))

    async def main():
        with access_of(alice).write("user"):
            task = asyncio.create_task(getattr(session, write)(*[[REPLY]] * (write == "add_items")))
            await asyncio.sleep(0.05)
            task.cancel()
            await asyncio.sleep(0.05)
            assert not task.done()
        with pytest.raises(asyncio.CancelledError):
            await task
        return await session.get_items()

    assert run(main()) == left


def test_limits_and_settings_as_the_sdk_reads_them(session, alice):
    run(session.add_items(ITEMS))
    assert run(session.get_items(-1)) == []
    limited = WellkeptSession(alice, "s1", session_settings={"limit": 1})
    assert (limited.session_settings, run(limited.get_items())) == (SessionSettings(1), [UNNAMED])
    for wrong in ({"limt": 1}, {"limit": "many"}, 1):
        with pytest.raises(InvalidInput):
            WellkeptSession(alice, "s1", session_settings=wrong)


@pytest.mark.parametrize("name", ["gemini-3-pro", "deepseek-v4", "mistral-large", "gpt-4.1"])
def test_what_is_recalled_suits_the_model(session, alice, name):
    alice.remember("Is allergic to peanuts")
    api = FakeOpenAI(default="Peanuts.", hosted=False)
    model = OpenAIChatCompletionsModel(name, api.async_client())
    agent = Agent("A", model=model, tools=session.tools())
    for _ in range(2):
        run(turn(agent, session, "What am I allergic to?"))
    last = api.requests[0]["messages"][-1]
    assert "peanuts" in last["content"]
    assert last["role"] == ("tool" if name == "gpt-4.1" else "user")
    assert extends(*api.requests)


@pytest.mark.parametrize("limit", [1, 2, 3, 4])
def test_a_limited_history_is_valid_wherever_it_starts(alice, limit):
    session = WellkeptSession(alice, "s1", session_settings={"limit": limit})
    api = FakeOpenAI(Say(calls=[("memory_search", {"query": "bees"})]), "None.", "Bye.")
    model = OpenAIResponsesModel("gpt-test", api.async_client())
    agent = Agent("A", model=model, tools=session.tools())
    run(turn(agent, session, "Hello"))
    assert run(turn(agent, session, "Thanks")).final_output == "Bye."
    assert texts(alice.session("s1").messages()).count("None.") == 1
