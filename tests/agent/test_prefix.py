"""Requests are append-only, apart from deliberate cuts. The fakes check each thinking block."""

import json
import random
from itertools import pairwise

import pytest

from tests.fake_apis import FakeAnthropic, Say, extends, thoughts
from tests.helpers import user
from wellkept import TokenBudget
from wellkept.agent import Agent
from wellkept.testing import ScriptedModel

TOPICS = ("garden", "kayak", "violin", "tax return", "Lisbon trip", "sourdough", "bicycle")
RECAP = "Earlier in this conversation"
FORGET_AT = 33


def recap(request):
    return next(
        (message for message in request["messages"] if RECAP in str(message["content"])), None
    )


@pytest.mark.parametrize(
    ("fake", "summaries"), [("openai", "extractive"), ("anthropic", "model")], indirect=["fake"]
)
def test_sixty_turns_keep_their_prefix(open_memory, fake, summaries):
    writer = ScriptedModel(default=lambda _: f"The user went over plans {len(writer.requests)}.")
    memory = open_memory(
        token_budget=TokenBudget(total=32_000),
        model=writer if summaries == "model" else None,
        background_jobs=False,
        extraction=False,
        durable=False,
    )
    alice = memory.user("alice")
    alice.profile.update(name="Alice")
    secret = alice.remember("Her safe word is marmalade", pinned=True)

    def look_up(topic: str) -> str:
        memory.flush()  # a model's summary may land in the middle of a turn
        return f"The {topic} is on schedule."

    api, turns = fake(), []
    model = api.model()
    for turn in range(60):
        topic = TOPICS[turn % len(TOPICS)]
        alice.remember(f"The {topic} budget is {turn} euros", key=topic, category="identity")
        alice.profile.update(role=f"Engineer, grade {turn // 20}")
        if turn == FORGET_AT:
            alice.forget(secret.id)
        api.steps += [Say(calls=[("look_up", {"topic": topic})])] * (turn % 3)
        api.steps.append(f"Answer {turn}: the {topic} is fine.")
        start = len(api.requests)
        # A new object for each turn, as in a web application.
        agent = Agent(alice, model, session="s", tools=[look_up])
        assert agent.run(f"Question {turn}: how is the {topic} budget?").stop == "done"
        turns.append(api.requests[start:])

    assert all(extends(*two) for turn in turns for two in pairwise(turn))
    cuts = [n for n in range(1, 60) if not extends(turns[n - 1][-1], turns[n][0])]
    moved = [n for n in range(1, 60) if recap(turns[n - 1][-1]) != recap(turns[n][0])]
    assert cuts == sorted({*moved, FORGET_AT})
    assert 2 <= len(moved) <= 12
    assert ("went over plans" in json.dumps(turns[-1])) == (summaries == "model")
    assert ["marmalade" in json.dumps(turn) for turn in turns] == [n < FORGET_AT for n in range(60)]
    if api.format == "anthropic":
        kept = [len(thoughts(turn[0])) for turn in turns]
        assert [n for n in range(1, 60) if not kept[n]] == cuts


@pytest.mark.parametrize("seed", range(3))
def test_plain_history_never_sends_unbound_thinking(open_memory, seed):
    """`history()` knows no request, so it works out from offsets which thinking is still bound."""
    chance = random.Random(seed)
    writer = ScriptedModel(default=lambda _: f"The user went over plans {len(writer.requests)}.")
    memory = open_memory(
        model=writer, background_jobs=False, extraction=False, summary_after_messages=10
    )
    chat, budget = memory.user("alice").session("s"), chance.choice([400, 1000, 2500])
    api = FakeAnthropic(thinks=True)
    client = api.client()

    def words():
        return " ".join(chance.choices(TOPICS, k=chance.choice([3, 3, 20, 20, 300])))

    for _ in range(20):
        chat.add(user(words()))
        api.steps += [*[Say(calls=[("look_up", {})])] * chance.randrange(3), words()]
        while api.steps:
            if chance.random() < 0.3:
                memory.flush()
            messages = chat.history(budget=budget, format="anthropic")
            content = client.messages.create(model="m", max_tokens=9, messages=messages).content
            chat.add({"role": "assistant", "content": content})
            if api.steps:
                result = {"type": "tool_result", "tool_use_id": content[-1].id, "content": words()}
                chat.add(user([result]))
    assert any(map(thoughts, api.requests))
