import json
import time
from itertools import pairwise

import httpx2
import pytest

from tests.fake_apis import Fail, FakeAnthropic, FakeOpenAI, Say, extends, thoughts
from tests.helpers import texts
from wellkept import Grants, TokenBudget
from wellkept._core.tokens import estimate_tokens
from wellkept._memory import runtime_of
from wellkept._messages.parts import message_tokens, text_of
from wellkept.agent import Agent, Conversation
from wellkept.errors import Conflict, InvalidInput, ModelError, PermissionDenied, WellkeptWarning
from wellkept.models import Prices
from wellkept.testing import ScriptedModel, tool_calls

AT_ONCE = {"retry-after": "0"}
OSLO = ("weather", {"city": "Oslo"})
SEARCH = {"type": "server_tool_use", "id": "srv_1", "name": "web_search", "input": {}}
FOUND = {"type": "web_search_tool_result", "tool_use_id": "srv_1", "content": []}


def weather(city: str) -> str:
    """Today's weather."""
    return f"4 degrees in {city}"


def test_a_turn_recalls_runs_tools_and_is_stored(alice, fake):
    alice.profile.update(name="Alice")
    alice.remember("Her cabin is near Oslo")
    remember = ("memory_remember", {"text": "Dislikes the cold"})
    api = fake(Say("One moment.", calls=[OSLO, remember]), "It is cold.")
    model = api.model(prices=Prices(input=1, output=2))
    agent = Agent(alice, model, instructions="Be brief.", tools=[weather])
    reply = agent.run("How is the weather at my cabin?")

    assert (str(reply), reply.stop, reply.steps) == ("It is cold.", "done", 2)
    assert [run.name for run in reply.tool_runs] == ["weather", "memory_remember"]
    assert (reply.usage.input_tokens, reply.usage.cost) == (200, pytest.approx(220e-6))
    first, second = api.requests
    system = json.dumps(first.get("system") or first["messages"][0])
    assert "Be brief." in system
    assert "Alice" in system
    assert "cabin" not in system
    assert "Her cabin is near Oslo" in json.dumps(first["messages"][-1])
    assert extends(first, second)
    assert "4 degrees in Oslo" in json.dumps(second)
    assert "Dislikes the cold" in texts(alice.facts.list())
    assert [message.text for message in agent.session.messages() if message.text] == [
        "How is the weather at my cabin?",
        "One moment.",
        *["4 degrees in Oslo"],
        "It is cold.",
    ]


def test_streaming(alice, fake):
    api, pieces = fake(Say("One moment.", calls=[OSLO]), "It is cold.", "Yes."), []
    agent = Agent(alice, api.model(), tools=[weather])
    assert agent.run("Weather?", on_text=pieces.append).text == "It is cold."
    assert "".join(pieces) == "One moment.\n\nIt is cold."
    agent.run("Really?", on_text=pieces.append)
    assert all(extends(*two) for two in pairwise(api.requests))


@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize(
    ("make", "reason", "stop"),
    [
        (FakeAnthropic, "max_tokens", "truncated"),
        (FakeAnthropic, "refusal", "refused"),
        (FakeAnthropic, "model_context_window_exceeded", "context_full"),
        (FakeAnthropic, "schema_enforcement_failed", "other"),
        (FakeAnthropic, "server_timeout", "other"),
        (FakeAnthropic, "next_years_reason", "other"),
        (FakeOpenAI, "length", "truncated"),
        (FakeOpenAI, "content_filter", "refused"),
        (FakeOpenAI, "function_call", "other"),
    ],
)
def test_an_unfinished_reply_runs_no_tools(alice, make, reason, stop, streams):
    api = make(Say("I will", calls=[OSLO], stop=reason), "Hello.")
    api.thinks = True
    agent = Agent(alice, api.model(), tools=[weather])
    reply = agent.run("Weather?", on_text=len if streams else None)
    assert (reply.stop, reply.text, reply.tool_runs) == (stop, "I will", ())
    assert agent.run("Go on.").text == "Hello."


@pytest.mark.parametrize("reason", ["end_turn", "stop_sequence", "tool_use"])
def test_an_empty_reply_ends_the_turn(alice, reason):
    agent = Agent(alice, FakeAnthropic(Say(stop=reason), "Hello.", thinks=True).model())
    reply = agent.run("Hi")
    assert (reply.stop, reply.text) == ("done", "")
    assert agent.run().text == "Hello."


def test_openais_refusal_is_the_text(alice):
    agent = Agent(alice, FakeOpenAI(Say(refusal="I cannot."), "Hello.").model())
    reply = agent.run("Do it.")
    assert (reply.stop, reply.text) == ("refused", "I cannot.")
    assert agent.run("Hi").text == "Hello."


@pytest.mark.parametrize(
    ("reason", "open_block", "rest"),
    [("pause_turn", SEARCH, [FOUND]), ("compaction", {"type": "compaction", "content": None}, [])],
)
def test_a_paused_turn_is_sent_back_unchanged(alice, reason, open_block, rest):
    api = FakeAnthropic(Say(blocks=[open_block], stop=reason), Say("So.", blocks=rest), "Yes.")
    agent = Agent(alice, api.model())
    assert agent.run("Look it up.").steps == 2
    assert api.requests[1]["messages"][-1] == {"role": "assistant", "content": [open_block]}
    agent.run("Sure?")
    assert extends(*api.requests[1:])


def test_a_pause_that_was_abandoned_does_not_spoil_the_session(alice):
    api = FakeAnthropic(Say(blocks=[SEARCH], stop="pause_turn"), "Hello.", thinks=True)
    agent = Agent(alice, api.model(), max_steps=1)
    assert agent.run("Look it up.").stop == "max_steps"
    assert agent.run("Never mind.").text == "Hello."


def test_steps_are_bounded_and_the_turn_can_go_on(alice, fake):
    api = fake(*[Say(calls=[OSLO])] * 3, "Cold.")
    agent = Agent(alice, api.model(), tools=[weather], max_steps=3)
    reply = agent.run("Weather?")
    assert (reply.stop, reply.steps, reply.finished) == ("max_steps", 3, True)
    assert agent.run().text == "Cold."
    with pytest.raises(InvalidInput, match="Give a message"):
        agent.run()


def test_failing_tool_calls_get_three_more_tries(alice, fake):
    api = fake(default=Say(calls=[("no.such tool", {}), ("weather", {"town": 1})]))
    reply = Agent(alice, api.model(), tools=[weather]).run("Weather?")
    assert (reply.stop, reply.steps) == ("tool_failures", 4)


@pytest.mark.parametrize(
    "city", ['"Os', '"\\ud800"', "1e999", "NaN", "[" * 700 + "]" * 700], ids=lambda text: text[:8]
)
def test_malformed_arguments_do_not_spoil_the_history(alice, city):
    calls = [("weather", f'{{"city": {city}}}'), ("memory_get_recent", "")]
    api = FakeOpenAI(Say(calls=calls), "Oh.")
    reply = Agent(alice, api.model(), session="s", tools=[weather]).run("Weather?")
    assert Agent(alice, FakeAnthropic("Yes.").model(), session="s").run("So?").text == "Yes."
    assert [run.is_error for run in reply.tool_runs] == [True, False]
    assert reply.text == "Oh."


def test_a_request_is_retried_three_times_and_a_failed_turn_can_go_on(alice, fake):
    api = fake(Say(calls=[OSLO]), *[Fail(529, AT_ONCE)] * 4, *[Fail(429, AT_ONCE)] * 3, "Cold.")
    agent = Agent(alice, api.model(), session="s", tools=[weather])
    with pytest.raises(ModelError, match="529"):
        agent.run("Weather?")
    assert len(api.requests) == 5
    assert Agent(alice, api.model(), session="s", tools=[weather]).run().text == "Cold."
    assert api.requests[-1] == api.requests[1]


def test_time_is_bounded(alice, fake, monkeypatch):
    passed, real = [], time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: real() + sum(passed))

    def slow() -> None:
        passed.append(100)

    def hang(_):
        slow()
        return httpx2.ReadTimeout("")

    api = fake(Say(calls=[("slow", {}), ("slow", {})]), hang, "One two three four.", "Hello.")
    agent = Agent(alice, api.model(), tools=[slow], timeout=30)
    reply = agent.run("Go.")
    assert (reply.stop, [run.is_error for run in reply.tool_runs]) == ("timeout", [False, True])
    assert agent.run().stop == "timeout"
    assert agent.run(on_text=lambda _: slow()).stop == "timeout"
    assert len(passed) == 3
    assert max(api.timeouts) <= 30
    assert agent.run("Hi").text == "Hello."


def test_an_interruption_keeps_the_calls_that_ran(alice, fake):
    def stop() -> None:
        raise KeyboardInterrupt

    api = fake(Say(calls=[OSLO, ("stop", {}), OSLO]), "Hello.")
    agent = Agent(alice, api.model(), tools=[weather, stop])
    with pytest.raises(KeyboardInterrupt):
        agent.run("Weather?")
    agent.run("Hi")
    sent = json.dumps(api.requests[1])
    assert (sent.count("4 degrees"), sent.count("interrupted")) == (1, 2)


def test_a_long_tool_loop_keeps_to_the_budget_with_few_cuts(alice, fake):
    def log(page: int) -> str:
        return f"Page {page} begins. {'line 77 failed. ' * (900 if page == 9 else 50)}End {page}."

    alice.remember("Her logs are in Oslo")
    steps = [Say(calls=[("log", {"page": n})]) for n in range(24)]
    steps[1].blocks = [SEARCH, FOUND | {"content": [{"title": "A long result. " * 30}]}]
    api = fake("Hello.", *steps, "Found it.")
    Agent(alice, api.model(), session="s", tools=[log]).run("Hi")
    reply = Agent(alice, api.model(), session="s", tools=[log], max_steps=25).run("Read my logs.")
    assert reply.text == "Found it."
    for page, request in enumerate(api.requests[2:]):
        sent = json.dumps(request)
        used = estimate_tokens(json.dumps([request.get("system"), request["tools"]]))
        used += sum(message_tokens(message, estimate_tokens) for message in request["messages"])
        assert used + (request.get("max_tokens") or request["max_completion_tokens"]) <= 8192
        assert all(text in sent for text in ("Hello.", "Read my logs.", "Her logs are in Oslo"))
        assert f"Page {max(0, page - 1)} begins" in sent
        assert f"End {page}." in sent or page == 9
    assert 1 <= sum(not extends(*two) for two in pairwise(api.requests)) <= 3
    assert "End 0." in str(alice.session("s").messages())


def test_earlier_turns_make_way_for_a_long_message_which_is_never_cut(alice):
    model, paste = ScriptedModel(default="Noted."), "word " * 4200
    agent = Agent(alice, model)
    for message in ("An early remark. " * 300, paste):
        agent.run(message)
    assert model.requests[1].messages[-1]["content"] == paste
    assert json.dumps(model.requests[1].messages).count("early remark") < 200


def test_a_changed_prompt_drops_old_thinking_and_keeps_the_new(alice):
    api = FakeAnthropic(default="Hello.", thinks=True)
    for instructions in ("One.", "One.", "Two.", "Two.", "One."):
        Agent(alice, api.model(), session="s", instructions=instructions).run("Hi")
    assert [len(thoughts(request)) for request in api.requests] == [0, 1, 0, 1, 0]


def test_the_model_can_forget_what_it_was_just_shown(alice, fake):
    fact = alice.remember("Her locker code word is marmalade")
    api = fake(Say(calls=[("memory_forget", {"id": fact.id})]), "Forgotten.")
    Agent(alice, api.model()).run("Forget my locker code word.")
    assert ["marmalade" in json.dumps(request) for request in api.requests] == [True, False]


def test_thinking_that_raced_with_a_forget_is_not_stored(alice):
    fact = alice.remember("Her locker code word is marmalade")
    api = FakeAnthropic(lambda _: alice.forget(fact.id) or "Hm.", thinks=True)
    agent = Agent(alice, api.model())
    agent.run("What is my locker code word?")
    assert "Thought" not in str(agent.session.messages())


@pytest.mark.parametrize("during", ["request", "tool"])
def test_a_turn_writes_nothing_after_its_user_was_erased(alice, during):
    def erase() -> str:
        return str(alice.erase())

    step = tool_calls(("erase", {})) if during == "tool" else lambda _: erase()
    with pytest.raises(Conflict, match="erased"):
        Agent(alice, ScriptedModel([step]), tools=[erase]).run("Hi")
    assert alice.erase() == {}


def test_native_memory_is_opt_in(alice):
    create = {"command": "create", "path": "/memories/a.md", "file_text": "Likes plums"}
    api = FakeAnthropic("Hello.", Say(calls=[("memory", create)]), "Noted.")
    Agent(alice, api.model()).run("Hi")
    reply = Agent(alice, api.model(), native_memory=True).run("Note it.")
    native = {"type": "memory_20250818", "name": "memory"}
    assert [native in request["tools"] for request in api.requests] == [False, True, True]
    assert reply.tool_runs[0].content == "File created successfully at: /memories/a.md"


@pytest.mark.parametrize("streams", [False, True])
def test_context_clearing(open_memory, streams):
    memory, events = open_memory(token_budget=TokenBudget(total=100_000)), []
    memory.events.subscribe(events.append, "context_cleared")
    edit = {"type": "clear_tool_uses_20250919", "cleared_input_tokens": 900, "cleared_tool_uses": 4}
    cleared = Say("Hello.", extra={"context_management": {"applied_edits": [edit]}})
    api = FakeAnthropic("Hello.", "Hello.", cleared)
    Agent(memory.user("alice"), api.model()).run("Hi")
    agent = Agent(memory.user("alice"), api.model(), clear_context=True)
    replies = [agent.run("Hi", on_text=len if streams else None) for _ in range(2)]
    assert "context_management" not in api.requests[0]
    (sent,) = api.requests[1]["context_management"]["edits"]
    assert 55_000 < sent["trigger"]["value"] < 56_000
    assert [reply.cleared_tokens for reply in replies] == [0, 900]
    assert [dict(event.numbers) for event in events] == [{"tokens_saved": 900, "tool_uses": 4}]


def test_breakpoints_are_set_and_stored_ones_do_not_pile_up(alice):
    api = FakeAnthropic(default="Hello.")
    agent = Agent(alice, api.model())
    for _ in range(5):
        agent.run([{"type": "text", "text": "Hi", "cache_control": {"type": "ephemeral"}}])
    last = api.requests[-1]
    marked = last["system"][-1], last["messages"][-1]["content"][-1]
    assert [block["cache_control"] for block in marked] == [{"type": "ephemeral"}] * 2
    assert json.dumps(last).count("cache_control") == 2


def test_without_memory_tools_recall_comes_as_text(alice, fake):
    alice.remember("Her cabin is near Oslo")
    api = fake("Near Oslo.")
    Agent(alice, api.model(), memory_tools=[]).run("Where is my cabin?")
    assert "tools" not in api.requests[0]
    assert "near Oslo" in text_of(api.requests[0]["messages"][-1]["content"])


def test_every_memory_tool_can_be_declared(open_memory, fake):
    memory, seen = open_memory(token_budget=TokenBudget(total=32_000)), {}
    runtime_of(memory).meter.observers.append(lambda name, value, _: seen.update({name: value}))
    api = fake("Hello.")
    Agent(memory.user("alice"), api.model(), memory_tools=None).run("Hi")
    assert len(api.requests[0]["tools"]) == len(memory.user("alice").tools().names) - 1
    assert 0 < seen["token_budget_utilization"] < 0.5


def test_the_model_comes_from_the_memory(open_memory):
    memory = open_memory(model=ScriptedModel(["Hello."], format="anthropic"), extraction=False)
    assert Agent(memory.user("alice")).run("Hi").text == "Hello."


def test_wrong_arguments_store_nothing(memory, alice, bob):
    model = ScriptedModel()
    for options in (
        {"max_steps": 0},
        {"timeout": 0},
        {"clear_context": True},
        {"session": ""},
        {"session": bob.session("s")},
        {"instructions": "word " * 9000},
        {"tools": ["memory_search"]},
    ):
        with pytest.raises(InvalidInput):
            Agent(alice, model, **options)
    for scope, given in ((memory, model), (alice, None)):
        with pytest.raises(InvalidInput):
            Agent(scope, given)
    with pytest.raises(PermissionDenied):
        Agent(memory.user("alice", grants=Grants(write=())), model)
    with pytest.warns(WellkeptWarning, match="leaves little"):
        Agent(alice, model, instructions="word " * 5000)
    for message in (None, "", " ", [], 3, [{"type": "tool_result", "tool_use_id": "a"}]):
        with pytest.raises(InvalidInput):
            Agent(alice, model).run(message)
    assert alice.sessions.list() == []


def test_the_warning_about_long_instructions_names_the_callers_line(alice):
    with pytest.warns(WellkeptWarning, match="leaves little") as caught:
        Agent(alice, ScriptedModel([]), instructions="word " * 5000)
        Conversation(alice, "s", instructions="word " * 5000)
    assert [warning.filename for warning in caught] == [__file__] * 2
