import pytest
from anthropic.types import TextBlock
from openai.types.chat import ChatCompletionMessage

from tests.helpers import assistant, day, records_found, texts, user
from wellkept import TokenBudget
from wellkept.errors import InvalidInput


def turns(count):
    return [
        make(f"{make.__name__} says thing{number}.")
        for number in range(count)
        for make in (user, assistant)
    ]


def test_add_returns_a_message_for_each_in_order(alice):
    given = [user("Hi", name="Ann Lee", at=day(7), metadata={"a": 1}), assistant("Hello")]
    first, second = alice.session("s").add(given)
    given[0]["content"] = "changed"
    assert (first.text, first.name, first.at, first.metadata) == ("Hi", "Ann Lee", day(7), {"a": 1})
    assert alice.session("s").messages() == [first, second]
    assert alice.sessions.message(second.id) == second
    assert alice.session("s").history()[0] == user("Hi", name="Ann_Lee")
    assert alice.session("s").add([]) == []


def test_the_sdks_own_objects_are_accepted(alice):
    chat = alice.session("s")
    chat.add(ChatCompletionMessage(role="assistant", content="One"))
    chat.add(assistant([TextBlock(type="text", text="Two")]))
    assert texts(chat.messages()) == ["One", "Two"]


@pytest.mark.parametrize(
    "bad",
    [
        "hello",
        None,
        ["hello"],
        {"content": "x"},
        {"role": "user"},
        {"role": ["user"], "content": "x"},
        user(None),
        user(5),
        user(["x"]),
        user([{"type": "text"}]),
        user([{"type": "tool_use", "id": "a", "name": "f"}]),
        user([{"type": "tool_result", "tool_use_id": "a", "content": [5]}]),
        user([{"type": "tool_result", "tool_use_id": "a", "role": "tool"}]),
        user("x", at="yesterday"),
        user("x", name=5),
        user("x", extra=float("inf")),
        user("\udc80"),
        {"role": "tool", "content": "x"},
        assistant(None, tool_calls=[{"id": "a"}]),
        assistant(None, tool_calls="a"),
    ],
)
def test_a_bad_message_is_refused(alice, bad):
    with pytest.raises(InvalidInput):
        alice.session("s").add(bad)
    assert alice.sessions.list() == []


def test_an_external_id_makes_adding_repeatable(alice):
    message = user("Hi", external_id="m1")
    first, again = alice.session("a").add([message, message])
    assert first.id == again.id == alice.session("a").add(message)[0].id
    assert alice.session("b").add(message)[0].id != first.id
    assert len(alice.session("a").messages()) == 1


def test_prompts_and_thinking_are_not_indexed_but_tool_results_are(alice):
    call = {"type": "tool_use", "id": "a", "name": "orders", "input": {}}
    alice.session("s").add(
        [
            {"role": "system", "content": "zebra"},
            assistant([{"type": "thinking", "thinking": "zebra", "signature": "s"}, call]),
            user([{"type": "tool_result", "tool_use_id": "a", "content": "Order 5512 shipped"}]),
            assistant("Done", reasoning_content="zebra"),
        ]
    )
    assert alice.search("zebra") == []
    assert [(hit.role, hit.text) for hit in alice.search("5512")] == [
        ("tool", "Order 5512 shipped")
    ]


def test_our_own_context_fed_back_twenty_times_adds_nothing(alice):
    fact = alice.remember("Keeps a zebra", category="identity")
    other = alice.remember("The zebra eats hay")
    for number in range(20):
        context, chat = alice.context("zebra"), alice.session(f"s{number % 3}")
        chat.add([user(context.text), assistant(context.recalled), *context.messages()])
        chat.add(user(f"{context.text}\n\nThanks"))
        with pytest.raises(InvalidInput):
            alice.remember(context.text)
    assert {hit.id for hit in alice.search("zebra hay", limit=100)} == {fact.id, other.id}
    assert "zebra" not in str(alice.session("s0").summaries.list())


def test_what_our_tools_return_is_not_indexed(alice):
    call = {"type": "tool_use", "id": "a", "name": "memory", "input": {}}
    alice.session("s").add(assistant([call]))
    alice.session("s").add({"role": "tool", "tool_call_id": "a", "content": "zebra notes"})
    assert alice.search("zebra") == []


def test_past_fifty_messages_the_oldest_whole_turns_are_recapped(alice):
    chat, messages = alice.session("s"), turns(30)
    for message in messages[:50]:
        chat.add(message)
    assert chat.summaries.list() == []
    for message in messages[50:]:
        chat.add(message)
    (summary,) = chat.summaries.list()
    assert (summary.first, summary.last, summary.method) == (0, 25, "extractive")
    assert "user: user says thing0." in summary.text
    assert len(alice.search("thing0")) >= 2


def test_a_long_import_is_recapped_without_gaps(alice):
    alice.session("s").add(turns(200))
    summaries = alice.session("s").summaries.list()
    assert [summary.first for summary in summaries] == [
        0,
        *(summary.last + 1 for summary in summaries[:-1]),
    ]
    assert 350 <= summaries[-1].last < 399


def test_a_session_past_its_tokens_is_recapped(open_memory):
    chat = open_memory(token_budget=TokenBudget(total=1000)).user("alice").session("s")
    chat.add(turns(8))
    assert chat.summaries.list()


def test_summaries_can_be_switched_off(open_memory):
    chat = open_memory(disabled_stores={"summaries"}).user("alice").session("s")
    chat.add(turns(60))
    assert "thing0." not in str(chat.history(budget=600))
    assert open_memory().user("alice").session("s").summaries.list() == []


def test_sessions_are_listed_latest_first(alice):
    for name in ("a", "b", "a"):
        alice.session(name).add(user("Hi", at=day(3)))
    listed = [(info.id, info.messages, info.last_message_at) for info in alice.sessions.list()]
    assert listed == [("a", 2, day(3)), ("b", 1, day(3))]


@pytest.mark.parametrize("opening", [[], ["kept"], ["forgotten"]])
def test_a_long_turn_is_not_read_again_for_each_message(memory, alice, monkeypatch, opening):
    chat = alice.session("s")
    for text in opening:
        (said,) = chat.add(user(text))
        if text == "forgotten":
            alice.forget(said.id)
    chat.add([user("Go on and on"), *(assistant(f"Part {number}") for number in range(300))])
    memory.flush()  # the background reads the user's messages too
    read = records_found(monkeypatch)
    chat.add(assistant("And on"))
    assert [record.kind for record in read] == ["session"]
    chat.add(user("Enough"))
    assert chat.summaries.list()[-1].last == 301 + len(opening)


def test_a_context_lists_no_new_conversation(alice):
    for name in ("first", "second"):
        alice.session(name).add(user("Hello"))
    for number in range(6):
        alice.context("Hi", session=f"suport-{number}")
    pages = [alice.sessions.list(limit=1, offset=offset) for offset in range(3)]
    assert [[found.id for found in page] for page in pages] == [["second"], ["first"], []]
    assert (len(alice.sessions.list()), alice.sessions.list(limit=0)) == (2, [])
    alice.session("suport-0").add(user("Hi"))
    assert [found.id for found in alice.sessions.list()] == ["suport-0", "second", "first"]
