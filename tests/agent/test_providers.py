"""Providers that differ from the plainest reading of their protocol."""

import json
from itertools import pairwise

import pytest

from tests.api_rules import Rejected, check_openai_request
from tests.fake_apis import FakeAnthropic, FakeOpenAI, Say, extends, thoughts
from tests.helpers import assistant, user
from wellkept import Agent, TokenBudget
from wellkept.agent import Conversation
from wellkept.errors import ModelError
from wellkept.models import AnthropicModel, ModelRequest

QUESTION = "How is the weather at my cabin?"
OSLO = ("weather", {"city": "Oslo"})
PICKY = ["gemini-3-pro", "deepseek-v4", "mistral-large-latest"]
MANUAL = {"type": "enabled", "budget_tokens": 1024}


def weather(city: str, days: int = 1) -> str:
    """The forecast."""
    return f"4 degrees in {city}"


@pytest.fixture(autouse=True)
def cabin(alice):
    return alice.remember("Her cabin is near Oslo")


@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize("name", ["gpt-5.6", "gpt-6.2-astra"])
def test_models_that_take_tools_only_through_responses(alice, name, streams):
    api, pieces = FakeOpenAI(Say("One moment.", calls=[OSLO]), "It is cold.", "Yes."), []
    agent = Agent(alice, api.model(name, options={"reasoning_effort": "low"}), tools=[weather])
    reply = agent.run(QUESTION, on_text=pieces.append if streams else None)
    agent.run([{"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}])

    assert api.rejected == []
    assert (reply.text, reply.stop, reply.usage.cache_read_tokens) == ("It is cold.", "done", 160)
    assert "".join(pieces) == ("One moment.\n\nIt is cold." if streams else "")
    first, second, third = api.requests
    assert (first["reasoning"], first["store"]) == ({"effort": "low"}, False)
    assert "Her cabin is near Oslo" in first["input"][-1]["output"]
    kinds = [item.get("type", "message") for item in second["input"][-4:]]
    assert kinds == ["reasoning", "message", "function_call", "function_call_output"]
    assert third["input"][-1]["content"][0]["type"] == "input_image"
    assert all(extends(*two) for two in pairwise(api.requests))


def test_chat_completions_stay_where_they_work(alice):
    api = FakeOpenAI(default="Hello.")
    api.model("gpt-6-sol").complete(ModelRequest(messages=[user("Hi")]))
    Agent(alice, api.model("gpt-5.6", options={"reasoning_effort": "none"})).run("Hi")
    Agent(alice, api.model("gpt-5.6"), session="s").run("Hi")
    Agent(alice, api.model("gpt-4.1"), session="s").run("And now?")
    assert ["messages" in body for body in api.requests] == [True, True, False, True]
    assert "sealed" not in json.dumps(api.requests[-1])


def test_reasoning_goes_with_what_it_may_quote(alice, cabin):
    api = FakeOpenAI(default="Cold.")
    agent = Agent(alice, api.model("gpt-5.6"))
    agent.run(QUESTION)
    alice.forget(cabin.id)
    agent.run("Thanks")
    assert "Thought" not in json.dumps(api.requests[-1])


@pytest.mark.parametrize(
    ("step", "stop"),
    [
        (Say("Half", stop="length"), "truncated"),
        (Say(refusal="No."), "refused"),
        (Say("Half", stop="content_filter"), "refused"),
    ],
)
def test_how_a_response_ends(alice, step, stop):
    assert Agent(alice, FakeOpenAI(step).model("gpt-5.6")).run("Hi").stop == stop


def test_a_response_that_breaks_off_is_an_error(alice):
    api = FakeOpenAI(Say("Half a reply", breaks="silently"))
    with pytest.raises(ModelError, match="broke off"):
        Agent(alice, api.model("gpt-5.6"), retries=0).run("Hi", on_text=len)


@pytest.mark.parametrize("name", PICKY)
def test_calls_that_the_model_did_not_make_are_taken(alice, name):
    call = {"id": "toolu_01", "function": {"name": "weather", "arguments": "{}"}}
    result = {"role": "tool", "tool_call_id": "toolu_01", "content": "Rain"}
    alice.session("s").add([user("Hi"), assistant(None, tool_calls=[call]), result])
    api = FakeOpenAI(Say(calls=[OSLO]), "Cold.", "Yes.", hosted=False)
    agent = Agent(alice, api.model(name), session="s", tools=[weather])
    assert [agent.run(message).text for message in (QUESTION, "Really?")] == ["Cold.", "Yes."]
    assert api.rejected == []
    assert "Her cabin is near Oslo" in api.requests[0]["messages"][-1]["content"]
    assert all(extends(*two) for two in pairwise(api.requests))


@pytest.mark.parametrize("real", [*PICKY, "gpt-6-sol"])
def test_a_model_under_another_name_is_known_by_its_first_refusal(alice, real):
    api = FakeOpenAI(Say(calls=[OSLO]), "Cold.", "Yes.", hosted=False, serves=real)
    agent = Agent(alice, api.model("house-model"), tools=[weather])
    assert [agent.run(message).text for message in (QUESTION, "Really?")] == ["Cold.", "Yes."]
    assert len(api.rejected) == 1


@pytest.mark.parametrize("name", PICKY)
def test_a_loop_of_your_own_can_recall_as_text(alice, name):
    def check(**options):
        body = Conversation(alice, str(options), **options).before(QUESTION)
        assert "Her cabin is near Oslo" in json.dumps(body)
        check_openai_request(body, hosted=False, model=name)

    check(as_tool=False)
    if name.startswith("mistral"):
        check()
    else:
        with pytest.raises(Rejected):
            check()


@pytest.mark.parametrize("options", [{"thinking": MANUAL}, {"extra_body": {"thinking": MANUAL}}])
def test_manual_thinking_stays_on(alice, options):
    api = FakeAnthropic(Say(calls=[OSLO]), "Cold.", "Yes.", thinks=True)
    agent = Agent(alice, api.model(options=options), tools=[weather])
    agent.run(QUESTION)
    agent.run("Really?")
    assert "Her cabin is near Oslo" in json.dumps(api.requests[0])
    assert [len(thoughts(body)) for body in api.requests] == [0, 1, 2]


def test_older_models_on_bedrock(alice):
    api = FakeAnthropic(default="Cold.")
    name, hour = "us.anthropic.claude-haiku-4-5-20251001-v1:0", {"type": "ephemeral", "ttl": "1h"}
    model = AnthropicModel(name, client=api.bedrock_client(), options={"cache_control": hour})
    assert Agent(alice, model).run(QUESTION).text == "Cold."
    assert api.requests[0]["messages"][-1]["content"][-1]["cache_control"] == hour
    chat = Conversation(alice, "s", format="anthropic")
    response = api.bedrock_client().messages.create(model=name, **chat.before(QUESTION))
    assert chat.after(response).text == "Cold."


def test_a_large_budget_in_a_loop_of_your_own(open_memory):
    alice = open_memory(token_budget=TokenBudget(total=64_000)).user("alice")
    api, chat = FakeAnthropic("Cold."), Conversation(alice, "s", format="anthropic")
    response = api.client().beta.messages.create(model="claude-test", **chat.before(QUESTION))
    assert (chat.after(response).text, api.requests[0]["max_tokens"]) == ("Cold.", 21_333)


def test_a_long_reply_is_streamed_and_retried_though_nobody_reads_it(open_memory, fake):
    alice = open_memory(token_budget=TokenBudget(total=64_000)).user("alice")
    api = fake(Say("Half of a reply", breaks="silently"), "Cold.")
    assert Agent(alice, api.model()).run(QUESTION).text == "Cold."
    assert [body["stream"] for body in api.requests] == [True, True]
