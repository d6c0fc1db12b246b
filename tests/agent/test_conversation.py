import json
from itertools import pairwise

import pytest

from tests.fake_apis import FakeAnthropic, FakeOpenAI, Say, extends, thoughts
from tests.helpers import assistant
from wellkept.agent import Conversation
from wellkept.errors import InvalidInput

CLOCK = {"type": "function", "function": {"name": "clock", "parameters": {"type": "object"}}}


def send(api, arguments):
    client = api.client()
    create = client.beta.messages if api.format == "anthropic" else client.chat.completions
    return create.create(model="m", **arguments)


def test_a_loop_of_ones_own(alice, fake):
    alice.remember("Her cabin is near Oslo")
    api = fake(Say(calls=[("memory_search", {"query": "cabin"})]), "Near Oslo.", "Yes.")
    for message in ("Where is my cabin?", "Sure?"):
        chat = Conversation(alice, "s", format=api.format, instructions="Be brief.")
        reply = chat.after(send(api, chat.before(message)))
        while not reply.finished:
            reply = chat.after(send(api, chat.before()))
    assert (reply.text, reply.usage.output_tokens) == ("Yes.", 5)
    assert all(extends(*two) for two in pairwise(api.requests))
    assert len(thoughts(api.requests[-1])) == (2 if api.format == "anthropic" else 0)


def test_the_arguments_carry_the_beta_header_for_clearing(alice):
    api = FakeAnthropic("Hello.")
    chat = Conversation(alice, "s", format="anthropic", clear_context=True)
    assert chat.after(send(api, chat.before("Hi"))).text == "Hello."
    assert api.requests[0]["context_management"]["edits"]


def test_a_tool_that_the_caller_runs(alice):
    api = FakeOpenAI(Say(calls=[("clock", {})]), "Noon.")
    chat = Conversation(alice, "s", tools=[CLOCK])
    response = send(api, chat.before("The time?"))
    for results in (None, {"other": "12:00"}):
        with pytest.raises(InvalidInput, match="results"):
            chat.after(response, results=results)
    assert len(chat.session.messages()) == 1
    chat.after(response, results={response.choices[0].message.tool_calls[0].id: "12:00"})
    assert chat.before()["messages"][-1]["content"] == "12:00"


def test_changing_the_arguments_changes_no_later_request(alice):
    chat = Conversation(alice, "s", format="anthropic")
    arguments = chat.before("Hi")
    sent = json.dumps(arguments)
    arguments["tools"][0]["name"] = arguments["messages"][0]["content"] = "changed"
    assert json.dumps(chat.before()) == sent


def test_each_request_takes_one_response(alice):
    chat = Conversation(alice, "s")
    chat.before("Hi")
    for wrong in (None, "Hello.", {}, {"choices": []}, {"role": "user", "content": "x"}):
        with pytest.raises(InvalidInput):
            chat.after(wrong)
    assert chat.after(assistant("Hello.")).finished
    with pytest.raises(InvalidInput, match="before"):
        chat.after(assistant("Hello."))
    assert len(chat.session.messages()) == 2


def test_a_session_moves_between_providers(alice):
    search = Say(calls=[("memory_search", {"query": "x"})])
    apis = FakeAnthropic(default=search, thinks=True), FakeOpenAI(default=search)
    for turn, api in enumerate(apis * 3):
        chat = Conversation(alice, "s", format=api.format)
        chat.after(send(api, chat.before(f"Turn {turn}")))
    assert all(f"Turn {turn}" in json.dumps(apis[1].requests[-1]) for turn in range(6))
