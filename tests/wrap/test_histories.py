"""Each turn is stored once, whatever the caller does with its history."""

import io
import json
import random
from itertools import pairwise

import pytest

from tests.fake_apis import extends
from tests.helpers import ROUNDS, assistant, texts, user
from tests.wrap.chatbots import ChatCompletions, Messages, said
from wellkept import Memory, wrap

QUESTION = "What am I allergic to?"
OK = "I see."


def test_the_same_words_are_stored_each_time_they_are_said(alice, chatbot):
    bot = chatbot(alice)
    for _ in range(4):
        bot.say("yes")
    assert said(alice) == ["yes", OK] * 4


def test_a_retry_replaces_the_reply_and_recalls_afresh(alice, chatbot):
    bot = chatbot(alice, "Hi.", "No idea.", "No idea.", "Peanuts.")
    bot.say("Hello")
    bot.history.append(user(QUESTION))
    bot.send(bot.history)
    bot.send(bot.history)
    assert bot.api.requests[1] == bot.api.requests[2]
    alice.remember("Is allergic to peanuts")
    bot.go_on()
    bot.say("Thanks")
    assert "peanuts" in str(bot.sent(-2))
    assert extends(*bot.api.requests[-2:])
    assert said(alice) == ["Hello", "Hi.", QUESTION, "Peanuts.", "Thanks", OK]


def test_an_edited_message_is_no_longer_recalled_unless_its_branch_comes_back(alice, chatbot):
    bot = chatbot(alice)
    bot.say("Hello")
    start = list(bot.history)
    bot.say("I am allergic to peanuts")
    branch, bot.history = bot.history, start
    bot.say("I am allergic to prawns")
    assert "peanuts" not in str(bot.api.requests[-1])
    assert texts(alice.search("allergic")) == ["I am allergic to prawns"]
    assert "peanuts" not in alice.context(QUESTION).text

    bot.history = branch
    bot.say("Thanks")
    assert "I am allergic to peanuts" in texts(alice.search("allergic"))
    assert said(alice)[::2] == [
        "Hello",
        "I am allergic to peanuts",
        "I am allergic to prawns",
        "Thanks",
    ]


def test_an_edit_in_the_middle_and_a_trimmed_reply(alice):
    bot = ChatCompletions(alice, "One.", "Two. [signed]", "Three.")
    bot.say("First")
    bot.say("Second")
    bot.history[0], bot.history[-1] = user("First of all"), assistant("Two.")
    bot.say("Third")
    bot.history.pop()
    bot.go_on()
    assert said(alice) == ["First", "One.", "Second", "First of all", "Two.", "Third", OK]


def test_what_a_window_has_dropped_is_recalled(alice, chatbot):
    bot, turns = chatbot(alice), []
    messages = ["I am allergic to peanuts", "yes", "Tell a joke", "yes", "Another", QUESTION]
    for message in messages:
        bot.send([*turns[-2:], user(message)])
        turns += [user(message), assistant(OK)]
    assert said(alice)[::2] == messages
    assert said(alice)[1::2] == [OK] * 6
    assert "peanuts" in str(bot.api.requests[-1])


def test_a_caller_without_any_history(alice, chatbot):
    bot = chatbot(alice)
    messages = ["From now on, answer in French.", "I live in Lyon", "I live in Paris"]
    for message in (*messages, "I live in Lyon", "Where do I live?"):
        bot.send([user(message)])
    assert said(alice)[::2] == [*messages, "I live in Lyon", "Where do I live?"]
    assert "Lyon" in str(bot.api.requests[-1])


def test_examples_that_open_every_request_are_no_edit(alice, chatbot):
    bot, examples = chatbot(alice), [user("Ping"), assistant("Pong")]
    for message in ("I am allergic to peanuts", "Tell a joke", QUESTION):
        bot.send([*examples, user(message)])
    assert said(alice)[::2] == ["Ping", "I am allergic to peanuts", "Tell a joke", QUESTION]
    assert "peanuts" in str(bot.api.requests[-1])


def test_two_conversations_in_one_session(alice, chatbot):
    bot = chatbot(alice)
    chats = [[], []]
    for number, message in enumerate(["I keep bees", "I row", "They swarm", "On the Thames"]):
        bot.history = chats[number % 2]
        bot.say(message)
    assert said(alice)[::2] == ["I keep bees", "I row", "They swarm", "On the Thames"]
    assert [len(alice.search(word)) for word in ("row", "swarm")] == [1, 1]


def test_a_conversation_that_began_without_memory_and_outlives_its_process(alice, chatbot):
    alice.profile.update(name="Alice")
    alice.remember("Is allergic to peanuts")
    bot = chatbot(alice)
    bot.client = bot.plain
    bot.say("Hello")
    for message in (QUESTION, "Thanks"):
        bot.client = wrap(bot.plain, alice, session="s")
        bot.say(message)
    assert said(alice) == ["Hello", OK, QUESTION, OK, "Thanks", OK]
    assert extends(*bot.api.requests[1:])


@pytest.mark.parametrize("pinned", [False, True])
def test_what_is_forgotten_leaves_with_the_thinking_after_it(alice, chatbot, pinned):
    fact = alice.remember("Is allergic to peanuts", pinned=pinned)
    bot = chatbot(alice)
    bot.say(QUESTION)
    alice.forget(fact.id)
    bot.say("Thanks")
    bot.say("Bye")
    last = json.dumps(bot.api.requests[-1])
    assert "wellkept" not in last
    assert "Thought 1" not in last
    assert ("Thought 2" in last) != isinstance(bot, ChatCompletions)
    assert extends(*bot.api.requests[1:])
    assert "peanuts" not in str(list(alice.export()))


def test_the_callers_history_does_not_bring_back_what_was_forgotten(alice, chatbot):
    bot = chatbot(alice)
    bot.say("My code word is heron")
    alice.forget(alice.search("heron")[0].id)
    bot.say("Thanks")
    assert said(alice) == [OK, "Thanks", OK]
    alice.session("s").delete()
    bot.say("Thanks")
    assert said(alice) == ["Thanks", OK]


def test_a_user_who_is_erased_during_a_call_stays_erased(alice, chatbot):
    chatbot(alice, lambda _: alice.erase() and "Noted.").say("I keep bees")
    assert alice.sessions.list() == []


def test_a_prefill_is_not_a_turn(alice):
    alice.remember("Is allergic to peanuts")
    bot = ChatCompletions(alice, "peanuts")
    bot.send([user(QUESTION), assistant("You are allergic to")])
    assert "peanuts" in bot.sent()[-2]["content"]
    assert bot.sent()[-1] == assistant("You are allergic to")
    assert said(alice) == [QUESTION, "peanuts"]


def test_images_and_huge_texts_are_sent_whole_and_stored_as_far_as_they_fit(open_memory):
    alice = open_memory(max_text_bytes=1000).user("alice")
    source = {"type": "base64", "media_type": "image/png", "data": "A" * 2000}
    bot = Messages(alice)
    bot.say([{"type": "image", "source": source}])
    bot.say("é" * 2000)
    bot.say("Thanks")
    assert bot.sent()[0]["content"][0]["source"] == source
    assert said(alice)[::2] == ["", "é" * 500, "Thanks"]


@pytest.mark.parametrize("seed", range(3 * ROUNDS))
def test_random_conversations_with_retries(alice, chatbot, seed):
    chance = random.Random(seed)
    alice.remember("Is allergic to peanuts")
    bot, expected, kept = chatbot(alice), [], []
    for _ in range(10):
        expected.append(chance.choice(["yes", "no", QUESTION]))
        bot.history.append(user(expected[-1]))
        for _ in range(chance.choice([1, 1, 2, 3])):
            reply = chance.choice(["Good.", "Fine."])
            bot.api.steps.append(reply)
            response = bot.send(bot.history)
        bot.history += bot.kept(response)
        expected.append(reply)
        kept.append(bot.api.requests[-1])
    assert said(alice) == expected
    assert all(extends(*two) for two in pairwise(kept))


def test_a_conversation_goes_on_after_an_export_and_a_restore(alice, chatbot):
    alice.remember("Is allergic to peanuts")
    bot = chatbot(alice)
    bot.say(QUESTION)
    exported = io.BytesIO()
    alice.export_to(exported)
    with Memory(":memory:", embedder=None) as other:
        restored = other.user("alice")
        restored.import_(io.BytesIO(exported.getvalue()), name="alice.jsonl")
        bot.client = wrap(bot.plain, restored, session="s")
        bot.say("Thanks")
        assert said(restored) == [QUESTION, OK, "Thanks", OK]
    assert json.dumps(bot.api.requests[-1]).count("peanuts") == 1


def test_a_forget_does_not_bring_back_a_message_that_was_edited_away(alice):
    fact = alice.remember("Is allergic to peanuts")
    bot = ChatCompletions(alice)
    bot.say("Hello")
    bot.send([*bot.history, user("Am I allergic to herons?")])
    assert "peanuts" in str(bot.sent())
    bot.say("Never mind")
    alice.forget(fact.id)
    assert alice.search("herons") == []


def test_a_project_has_its_own_session_beside_a_personal_one_of_the_same_id(memory, alice, chatbot):
    in_project = memory.user("alice", project="atlas", private_to_project=True)
    chatbot(alice).say(QUESTION)
    in_project.remember("Is allergic to peanuts")
    bot = chatbot(in_project)
    bot.say(QUESTION)
    bot.say("Thanks")
    assert said(in_project) == [QUESTION, OK, "Thanks", OK]
    assert "peanuts" in str(bot.sent(0))
    assert said(alice) == [QUESTION, OK]
