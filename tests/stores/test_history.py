import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.api_rules import MESSAGE_RULES as CHECKS
from tests.helpers import assistant, user
from wellkept import Memory
from wellkept._core.tokens import estimate_tokens
from wellkept._messages.parts import message_tokens


def calls(*ids, arguments='{"city": "Oslo"}', content=None):
    function = {"name": "weather", "arguments": arguments}
    return assistant(
        content, tool_calls=[{"id": i, "type": "function", "function": function} for i in ids]
    )


def result(call_id, content="4 degrees"):
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def use(call_id):
    return {"type": "tool_use", "id": call_id, "name": "weather", "input": {"city": "Oslo"}}


def answer(call_id, content="4 degrees"):
    return {"type": "tool_result", "tool_use_id": call_id, "content": content}


def text(words):
    return {"type": "text", "text": words}


def tokens(history):
    return sum(message_tokens(message, estimate_tokens) for message in history)


THOUGHT = {"type": "thinking", "thinking": "", "signature": "abc"}
OPENAI = [user("Weather?"), calls("a", "b"), result("a"), result("b"), assistant("Cold.")]
ANTHROPIC = [
    user("Weather?"),
    assistant([use("a"), use("b")]),
    user([answer("a"), answer("b")]),
    assistant("Cold."),
]


@pytest.mark.parametrize("given_form", [OPENAI, ANTHROPIC])
def test_either_form_comes_back_in_both(alice, given_form):
    chat = alice.session("s")
    chat.add(given_form)
    assert chat.history() == OPENAI
    assert chat.history(format="anthropic") == ANTHROPIC


def test_unknown_blocks_and_thinking_are_kept_whole(alice):
    odd = [THOUGHT, {"type": "redacted_thinking", "data": "x"}, {"type": "new_kind", "a": [1]}]
    messages = [user("Hi"), assistant([*odd, use("a")]), user([answer("a"), text("And?")])]
    chat = alice.session("s")
    chat.add(messages)
    assert chat.history(format="anthropic") == messages
    assert chat.history() == [user("Hi"), calls("a"), result("a"), user([text("And?")])]


def test_images_are_converted(alice):
    theirs = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    ours = {
        "type": "image",
        "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"},
    }
    chat = alice.session("s")
    chat.add([user([theirs]), user([ours])])
    assert chat.history() == [user([theirs])] * 2
    assert chat.history(format="anthropic") == [user([ours])] * 2


def test_orphans_are_left_out_but_stay_stored(alice):
    chat = alice.session("s")
    chat.add([result("x"), user("Hi"), calls("a", "b"), result("b"), calls("c", content="Wait.")])
    assert chat.history() == [user("Hi"), calls("b"), result("b"), assistant("Wait.")]
    assert len(chat.messages()) == 5


def test_a_system_prompt_survives_a_cut_in_openai_form_only(alice):
    chat, prompt = alice.session("s"), {"role": "system", "content": "Be brief."}
    chat.add([prompt, *(user(f"Message {number}") for number in range(100))])
    assert chat.history(budget=200)[0] == prompt
    assert "Be brief" not in str(chat.history(format="anthropic"))


@pytest.mark.parametrize("form", CHECKS)
def test_a_turn_larger_than_the_budget_is_cut_to_fit(alice, form):
    chat = alice.session("s")
    chat.add([user("Read the log. " * 5), calls("a"), result("a", "line 77 failed. " * 5000)])
    history = chat.history(budget=300, format=form)
    CHECKS[form](history)
    assert len(history) == 3
    assert 200 < tokens(history) <= 300
    assert history[0]["content"] == "Read the log. " * 5


WORDS = st.sampled_from(["", " ", "Hello there.", "北京 " * 30, "word " * 200])
IDS = st.sampled_from(["a", "b", "call:1"])
MESSAGES = st.one_of(
    WORDS.map(user),
    WORDS.map(assistant),
    WORDS.map(lambda words: {"role": "system", "content": words}),
    st.builds(
        lambda ids, bad: calls(*ids, arguments=bad),
        st.lists(IDS, min_size=1, max_size=3),
        st.sampled_from(["{}", "{oops", "[1]", json.dumps({"q": "x " * 300})]),
    ),
    st.builds(result, IDS, WORDS),
    st.lists(IDS, max_size=2).map(lambda ids: assistant([THOUGHT, *map(use, ids)])),
    st.builds(
        lambda ids, words: user([text(words), *map(answer, ids)]), st.lists(IDS, max_size=2), WORDS
    ),
)


@settings(max_examples=150)
@given(st.lists(MESSAGES, max_size=14), st.lists(st.integers(0, 900), min_size=3, max_size=3))
def test_any_session_is_valid_under_any_budget(messages, budgets):
    with Memory(":memory:", embedder=None) as memory:
        chat = memory.user("alice").session("s")
        chat.add(messages)
        for form, check in CHECKS.items():
            check(chat.history(format=form))
            for budget in budgets:
                history = chat.history(budget=budget, format=form)
                check(history)
                assert tokens(history) <= budget


def test_cuts_are_large_and_rare(alice):
    chat, histories = alice.session("s"), []
    for number in range(120):
        chat.add(user(f"Question {number} is about the garden shed."))
        histories.append(chat.history(budget=2000))
        assert histories[-1][-1]["content"].startswith(f"Question {number} ")
        chat.add(assistant(f"Answer {number} is about paint."))
    cuts = sum(after[: len(before)] != before for before, after in pairwise(histories))
    assert 1 <= cuts <= 6
    assert max(map(tokens, histories)) <= 2000


def test_a_recap_stands_in_for_what_was_cut(alice):
    chat = alice.session("s")
    chat.add(user("My passport number ends in 4471 and expires in Lisbon next spring."))
    chat.add([make("Fine, thanks.") for _ in range(40) for make in (assistant, user)])
    recap, *rest = chat.history(budget=900)
    assert "4471" in recap["content"]
    assert "4471" not in str(rest)
    assert len(chat.history()) == 81


def test_a_recap_is_dated_in_the_profiles_zone(open_memory):
    alice = open_memory(summary_after_messages=4).user("alice")
    alice.profile.update(timezone="Pacific/Kiritimati")  # where it is 2 June already
    chat = alice.session("chat")
    for number in range(20):
        chat.add([user(f"I planted {number} rows of beans in the garden."), assistant("Good.")])
    recap = chat.history(budget=400)[0]["content"]
    assert "2024-06-02" in recap and "2024-06-01" not in recap
