from asyncio import run

import pytest
from pydantic_ai import Agent
from pydantic_ai.messages import ModelRequest, ModelResponse, TextPart, ToolCallPart, UserPromptPart
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.models.test import TestModel as StockModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

from tests.fake_apis import Fail, FakeAnthropic, FakeOpenAI, thoughts
from tests.helpers import texts
from wellkept import AsyncMemory
from wellkept.errors import InvalidInput
from wellkept.integrations.pydantic_ai import WellkeptMemory

QUESTION = "What am I allergic to?"


def build(capability, *replies):
    """An agent, and each of its requests as the instructions and the parts' contents."""
    steps, sent = iter(replies), []

    def reply(messages, info):
        shown = [getattr(part, "content", None) for message in messages for part in message.parts]
        sent.append([info.instructions, *shown])
        step = next(steps)
        return ModelResponse([TextPart(step) if isinstance(step, str) else step])

    return Agent(FunctionModel(reply), instructions="Be brief.", capabilities=[capability]), sent


@pytest.mark.parametrize("tools", ["compact", []])
def test_requests_only_grow_until_something_is_forgotten(alice, tools):
    alice.profile.update(name="Alice")
    fact = alice.remember("Is allergic to peanuts")
    agent, sent = build(WellkeptMemory(alice, tools=tools), "One.", "Two.", "Three.")
    first = run(agent.run(QUESTION))
    assert first.new_messages() == first.all_messages()
    second = run(agent.run(QUESTION, message_history=first.all_messages()))
    assert sent[1][: len(sent[0])] == sent[0]
    assert "Be brief." in sent[0][0]
    assert "Alice" in sent[0][0]
    assert str(sent[1]).count("peanuts") == 1
    (session,) = alice.sessions.list()
    said = [text for text in texts(alice.session(session.id).messages()) if text]
    assert said == [QUESTION, "One.", QUESTION, "Two."]

    alice.forget(fact.id)
    third = run(agent.run("Thanks", message_history=second.all_messages()))
    assert "peanuts" not in str([sent[2], third.all_messages(), *alice.export()])


def test_tools_run_for_each_runs_user_and_bad_calls_do_not_end_it(memory, alice, bob):
    calls = [
        ToolCallPart("memory_remember", arguments) for arguments in ({}, {}, {"text": "Keeps bees"})
    ]
    agent, sent = build(WellkeptMemory(lambda ctx: memory.user(ctx.deps)), *calls, "Noted.")
    assert run(agent.run("Hello", deps="bob")).output == "Noted."
    assert sent[1][-1].startswith("Error: ")
    assert texts(bob.facts.list()) == ["Keeps bees"]
    assert alice.facts.list() == []


def test_a_named_session_without_its_history_recalls_its_own_past(alice):
    agent, sent = build(WellkeptMemory(alice, session="s1"), "Noted.", "Peanuts.")
    run(agent.run("I am allergic to peanuts"))
    alice.profile.update(name="Alice")
    run(agent.run(QUESTION))
    assert "I am allergic to peanuts" in sent[1][-1]
    assert "Alice" in sent[1][-1]


def test_a_streamed_turn_is_stored_through_an_async_scope(url):
    async def main():
        async with AsyncMemory(url, embedder=None) as memory:
            alice, model = memory.user("alice"), StockModel(call_tools=[], custom_output_text="Hi.")
            agent = Agent(model, capabilities=[WellkeptMemory(alice, session="s1")])
            async with agent.run_stream("Hello") as stream:
                await stream.get_output()
            return await alice.session("s1").messages()

    assert texts(run(main())) == ["Hello", "Hi."]


def test_a_run_is_offered_what_its_own_scope_may_write(memory):
    model = StockModel(call_tools=[])
    capability = WellkeptMemory(lambda ctx: memory.user("alice", project=ctx.deps))
    for project, offered in [(None, ["user"]), ("shop", ["user", "project"])]:
        Agent(model, capabilities=[capability]).run_sync("Hello", deps=project)
        tools = {tool.name: tool for tool in model.last_model_request_parameters.function_tools}
        fields = tools["memory_remember"].parameters_json_schema["properties"]
        assert fields["visibility"]["enum"] == offered


def test_bad_arguments_fail_at_once(memory, alice):
    for scope, options in ((memory, {}), (alice, {"tools": ["nope"]}), (alice, {"budget": -1})):
        with pytest.raises(InvalidInput):
            WellkeptMemory(scope, **options)


def claude(api, name="claude-test"):
    return AnthropicModel(name, provider=AnthropicProvider(anthropic_client=api.async_client()))


@pytest.mark.parametrize("pinned", [False, True])
def test_thinking_after_a_forgotten_item_goes(alice, pinned):
    fact = alice.remember("Is allergic to peanuts", pinned=pinned)
    api, history = FakeAnthropic(default="I see.", thinks=True), []
    agent = Agent(claude(api), capabilities=[WellkeptMemory(alice, session="s")])
    for message in ("Hello", QUESTION, "Thanks", "Bye"):
        if message == "Thanks":
            alice.forget(fact.id)
        history = run(agent.run(message, message_history=history)).all_messages()
    assert api.rejected == []
    kept = [thought["thinking"] for thought in thoughts(api.requests[-1])]
    assert kept == (["Thought 3."] if pinned else ["Thought 1.", "Thought 3."])
    assert "peanuts" not in str([api.requests[2:], history])


@pytest.mark.parametrize(
    "settings",
    [{"anthropic_thinking": {"type": "enabled", "budget_tokens": 1024}}, {"thinking": "low"}],
)
def test_manual_thinking_stays_on(alice, settings):
    alice.remember("Is allergic to peanuts")
    api = FakeAnthropic("Peanuts.", thinks=True)
    agent = Agent(claude(api, "claude-haiku-4-5"), capabilities=[WellkeptMemory(alice)])
    result = run(agent.run(QUESTION, model_settings=settings))
    assert "peanuts" in str(api.requests[0]["messages"])
    assert result.response.thinking == "Thought 1."


@pytest.mark.parametrize("name", ["gemini-3-pro", "deepseek-v4", "mistral-large", "gpt-4.1"])
def test_what_is_recalled_suits_the_model(alice, name):
    alice.remember("Is allergic to peanuts")
    api = FakeOpenAI("Peanuts.", hosted=False)
    model = OpenAIChatModel(name, provider=OpenAIProvider(openai_client=api.async_client()))
    run(Agent(model, capabilities=[WellkeptMemory(alice)]).run(QUESTION))
    last = api.requests[0]["messages"][-1]
    assert "peanuts" in str(last["content"])
    assert last["role"] == ("tool" if name == "gpt-4.1" else "user")


def test_a_fallback_model_gets_what_all_its_candidates_take(alice):
    alice.remember("Is allergic to peanuts")
    api = FakeOpenAI(Fail(404), "Peanuts.", hosted=False)
    provider = OpenAIProvider(openai_client=api.async_client())
    model = FallbackModel(*(OpenAIChatModel(n, provider=provider) for n in ("gpt-4.1", "gemini-3")))
    assert (
        run(Agent(model, capabilities=[WellkeptMemory(alice)]).run(QUESTION)).output == "Peanuts."
    )


def test_a_message_is_read_in_the_light_of_a_history_from_elsewhere(alice):
    alice.remember("Is allergic to peanuts")
    agent, sent = build(WellkeptMemory(alice), "Better not.")
    history = [
        ModelRequest([UserPromptPart("I'm baking for the office.")]),
        ModelResponse([TextPart("Shall I suggest a peanut brittle?")]),
    ]
    run(agent.run("yes please", message_history=history))
    assert "allergic" in sent[0][-1]
