"""Every way of calling the real SDKs, and what a wrapped client leaves as it was."""

import asyncio
import json
from contextvars import ContextVar
from itertools import pairwise

import anthropic
import openai
import pytest

from tests.fake_apis import Fail, FakeAnthropic, FakeOpenAI, Say, extends, thoughts
from tests.helpers import assistant, texts, together, user
from tests.wrap.chatbots import ChatCompletions, Messages, Responses, said
from wellkept import Agent, AsyncMemory, Grants, current_scope, wrap
from wellkept.errors import InvalidInput, PermissionDenied
from wellkept.models import OpenAIModel

QUESTION = "What am I allergic to?"


@pytest.fixture(autouse=True)
def _allergy(alice):
    alice.profile.update(name="Alice")
    alice.remember("Is allergic to peanuts")


@pytest.mark.parametrize("is_async", [False, True], ids=["sync", "awaited"])
@pytest.mark.parametrize("style", ["create", "parse", "helper", "raw"])
def test_a_conversation_with_a_tool(alice, chatbot, style, is_async):
    looks = Say("One moment.", calls=[("menu", {"day": "today"})])
    bot = chatbot(alice, "Peanuts.", looks, "Have the soup.", style=style, is_async=is_async)
    bot.say(QUESTION)
    assert said(alice) == [QUESTION, "Peanuts."]
    bot.history.append(bot.result(bot.say("What is for lunch?"), "Satay or soup"))
    bot.go_on()

    first = json.dumps(bot.api.requests[0])
    assert first.index("Be brief.") < first.index("Alice")
    assert "peanuts" in json.dumps(bot.sent(0)[-1])
    assert json.dumps(bot.api.requests[-1]).count("peanuts") == 1
    assert all(extends(*two) for two in pairwise(bot.api.requests))
    assert [*filter(None, said(alice))][2:] == [
        *["What is for lunch?", "One moment.", "Satay or soup", "Have the soup."]
    ]
    (call,) = [c for m in alice.session("s").history() for c in m.get("tool_calls", ())]
    assert json.loads(call["function"]["arguments"]) == {"day": "today"}
    if isinstance(bot, Messages):
        assert len(thoughts(bot.api.requests[-1])) == 2


def is_last(event):
    ended = getattr(event, "choices", None) and event.choices[0].finish_reason
    return ended or getattr(event, "type", "") in ("response.completed", "message_stop")


def test_a_stream_is_stored_by_its_last_event(alice, chatbot):
    bot = chatbot(alice, "Peanuts, as you told me.")
    stream = bot.send([user(QUESTION)], stream=True)
    assert isinstance(stream, openai.Stream | anthropic.Stream)
    while not is_last(next(stream)):
        assert said(alice) == [QUESTION]
    assert said(alice) == [QUESTION, "Peanuts, as you told me."]
    list(stream)
    assert len(said(alice)) == 2


def test_an_async_stream_on_an_async_memory(url, chatbot):
    async def main():
        async with AsyncMemory(url, embedder=None) as memory:
            alice = memory.user("alice")
            bot = chatbot(alice, "Peanuts.", is_async=True, session=alice.session("s"))
            arguments = bot.arguments([user(QUESTION)])
            stream = await bot.resource(bot.client).create(**arguments, stream=True)
            await anext(stream)
            assert [event async for event in stream]
            assert "peanuts" in str(bot.sent())
            return await alice.session("s").messages()

    assert texts(asyncio.run(main())) == [QUESTION, "Peanuts."]


def test_a_reply_that_was_cut_off_is_stored_only_if_the_caller_keeps_it(alice, chatbot):
    bot = chatbot(alice, Say("Peanuts, as you told me.", breaks="silently"))
    with bot.send([user(QUESTION)], stream=True) as stream:
        list(stream)
    assert said(alice) == [QUESTION]
    bot.send([user(QUESTION), assistant("Peanuts"), user("Go on")])
    assert said(alice) == [QUESTION, "Peanuts", "Go on", "I see."]


def test_a_body_that_the_caller_streams(alice, chatbot):
    bot = chatbot(alice, "Peanuts.")
    raw = bot.resource(bot.client).with_streaming_response
    with raw.create(**bot.arguments([user(QUESTION)]), stream=True) as response:
        assert list(response.parse())
    assert said(alice) == [QUESTION, "Peanuts."]


def test_the_original_is_unchanged_and_copies_keep_the_memory(alice, bob, chatbot):
    bot = chatbot(alice)
    assert type(bot.client) is type(bot.plain)
    bot.resource(bot.plain).create(**bot.arguments([user(QUESTION)]))
    assert "peanuts" not in str(bot.sent())
    assert said(alice) == []

    bot.client = bot.client.with_options(timeout=7).copy(max_retries=1)
    bot.send([user(QUESTION)])
    assert ("peanuts" in str(bot.sent()), bot.api.timeouts[-1]) == (True, 7)

    bot.client = wrap(bot.client, bob, session="s")
    bot.send([user("Who am I?")])
    assert "Alice" not in str(bot.api.requests[-1])
    assert (said(alice)[::2], said(bob)[::2]) == ([QUESTION], ["Who am I?"])


def test_a_request_with_nothing_to_add_is_the_callers_own(bob, chatbot):
    bot = chatbot(bob)
    bot.say("Hello")
    bot.say("What is 17 times 23?")
    bot.resource(bot.plain).create(**bot.arguments(bot.history[:1]))
    assert bot.api.requests[0] == bot.api.requests[-1]
    assert "wellkept" not in str(bot.api.requests)


def test_a_history_may_be_an_iterator(alice, chatbot):
    bot = chatbot(alice)
    arguments = bot.arguments([user(QUESTION)])
    bot.resource(bot.client).create(**arguments | {bot.key: iter(arguments[bot.key])})
    assert QUESTION in str(bot.sent())
    assert "peanuts" in str(bot.sent())


def test_the_scope_and_the_session_can_differ_from_call_to_call(memory, alice, bob, chatbot):
    thread = ContextVar("thread")
    bot = chatbot(current_scope, is_async=True, session=thread.get)
    for scope, name in ((alice, "a"), (bob, "b")):
        thread.set(name)
        with scope.activate():
            bot.send([user(QUESTION)])
    assert ["peanuts" in str(body) for body in bot.api.requests] == [True, False]
    assert said(alice, "a") == said(bob, "b") == [QUESTION, "I see."]


def test_a_function_of_the_request_picks_the_user_or_none(memory, alice):
    def pick(request):
        return memory.user(request["user"]) if "user" in request else None

    bot = ChatCompletions(pick)
    names = ["alice", *(f"user{number}" for number in range(5))]
    together(6, lambda n: bot.send([user(f"{QUESTION} I am {names[n]}")], user=names[n]))
    bot.send([user(QUESTION)])
    assert [body.get("user") for body in bot.api.requests if "peanuts" in str(body)] == ["alice"]
    for name in names:
        assert said(memory.user(name)) == [f"{QUESTION} I am {name}", "I see."]


@pytest.mark.parametrize("is_async", [False, True], ids=["sync", "awaited"])
def test_if_memory_fails_the_call_goes_through(memory, alice, chatbot, caplog, is_async):
    chatbot.expects_failure = True
    bot = chatbot(alice, "Peanuts.", lambda _: memory.close() or "Yes.", is_async=is_async)
    for message in (QUESTION, "Really?", "Thanks"):
        bot.say(message)
    assert "Thanks" in str(bot.sent())
    assert "wellkept" not in str(bot.api.requests[-1])
    assert [log.args[0] for log in caplog.records if log.name == "wellkept.wrap"] == [
        *["store the reply", "recall"]
    ]


def test_a_failure_is_logged_without_the_conversation(chatbot, caplog):
    def pick(request):
        raise ValueError(str(request))

    chatbot.expects_failure = True
    chatbot(pick).say("My secret")
    assert "ValueError at test_clients.py" in caplog.text
    assert "secret" not in "".join(r.message for r in caplog.records if r.name == "wellkept.wrap")


def test_the_providers_errors_stay_its_own(alice, chatbot):
    bot = chatbot(alice, Fail(429))
    with pytest.raises((openai.RateLimitError, anthropic.RateLimitError)):
        bot.say(QUESTION)
    bot.go_on()
    assert bot.api.requests[0] == bot.api.requests[1]
    assert said(alice) == [QUESTION, "I see."]


def test_a_history_that_openai_holds(alice):
    for held in ("previous_response_id", "conversation"):
        bot = Responses(alice, "Peanuts.", Fail(500), "Still peanuts.", session=held)
        first = bot.send(QUESTION, **{"conversation": "conv_1"} if held == "conversation" else {})
        more = {held: "conv_1" if held == "conversation" else first.id}
        with pytest.raises(openai.InternalServerError):
            bot.send(QUESTION, **more)
        bot.send(QUESTION, **more)
        assert ["peanuts" in str(body) for body in bot.api.requests] == [True, False, False]
        assert "Alice" in bot.api.requests[-1]["instructions"]
        assert said(alice, held) == [QUESTION, "Peanuts.", QUESTION, "Still peanuts."]
        alice.session(held).delete()


@pytest.mark.parametrize("thread", [{}, {"thread": False}])
def test_anthropics_tool_runner(alice, thread):
    @anthropic.beta_tool
    def menu() -> str:
        """Today's menu."""
        return "Satay or soup"

    api = FakeAnthropic(Say(calls=[("menu", {})]), "Soup.", thinks="thread" in thread)
    wrap(api.client(), alice, session="s").beta.messages.tool_runner(
        model="claude-test", max_tokens=99, messages=[user(QUESTION)], tools=[menu], **thread
    ).until_done()
    assert api.rejected == []
    assert "peanuts" in str(api.requests[0])
    assert ("peanuts" in str(api.requests[1])) == ("thread" in thread)
    assert said(alice) == [QUESTION, "", "Satay or soup", "Soup."]


def test_a_cache_marker_that_the_caller_moves_along(alice):
    bot, marked = Messages(alice), {"type": "text", "cache_control": {"type": "ephemeral"}}
    system = [marked | {"text": "Be brief."}]
    first = bot.send([user([marked | {"text": QUESTION}])], system=system)
    bot.send([user(QUESTION), *bot.kept(first), user([marked | {"text": "Sure?"}])], system=system)
    assert extends(*bot.api.requests)
    assert bot.api.requests[1]["system"][0] == system[0]
    assert len(thoughts(bot.api.requests[1])) == 1


def test_the_clients_of_other_clouds(alice):
    api = FakeAnthropic("Peanuts.")
    bedrock = wrap(api.bedrock_client(), alice, session="b")
    bedrock.messages.create(model="claude-haiku-4-5", max_tokens=9, messages=[user(QUESTION)])
    other = FakeOpenAI("Peanuts.")
    options = {"api_key": "k", "api_version": "v", "azure_endpoint": "https://azure.invalid"}
    azure = wrap(openai.AzureOpenAI(http_client=other.http_client(), **options), alice, session="a")
    azure.chat.completions.create(model="mine", messages=[user(QUESTION)])
    assert "peanuts" in str(api.requests[0])
    assert "Alice" in other.requests[0]["messages"][0]["content"]
    assert said(alice, "a") == said(alice, "b") == [QUESTION, "Peanuts."]


def test_our_own_model_does_not_store_its_prompts_through_a_wrapped_client(alice, bob):
    client = wrap(FakeOpenAI("Hello.").client(), alice, session="s")
    Agent(bob, OpenAIModel("gpt-test", client=client)).run("I am Bob")
    assert said(alice) == []


def test_bad_arguments_fail_at_once(memory, alice, bob):
    client = FakeOpenAI().client()
    for arguments in (
        (openai, alice),
        (openai.OpenAI, alice),
        (client.chat, alice),
        (client, memory),
        (client, None),
        (client, asyncio.sleep),
        (client, alice, ""),
        (client, alice, 7),
        (client, alice, bob.session("s")),
    ):
        with pytest.raises(InvalidInput):
            wrap(*arguments)
    with pytest.raises(InvalidInput):
        wrap(client, alice, budget=-1)
    with pytest.raises(PermissionDenied):
        wrap(client, memory.user("alice", grants=Grants(write=set())))
