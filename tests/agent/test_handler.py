from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from tests.api_rules import MESSAGE_RULES
from tests.helpers import assistant, texts, user
from wellkept import current_scope
from wellkept._core.tokens import estimate_tokens
from wellkept._memory import runtime_of
from wellkept.agent import Agent, Tool, ToolHandler
from wellkept.errors import InvalidInput
from wellkept.testing import ScriptedModel, tool_calls


class Seat(BaseModel):
    row: int
    title: str = ""


@dataclass
class Ticket:
    day: date
    seat: Seat


def book(
    day: Annotated[date, Field(description="The day of travel.")],
    seat: Seat,
    json: Literal["a", "b"] = "a",
) -> Ticket:
    """Book a seat."""
    return Ticket(day, seat)


def run(scope, tool, **arguments):
    tool = tool if isinstance(tool, Tool) else Tool(tool, name="tool")
    return ToolHandler(scope, [tool]).handle(tool_calls((tool.name, arguments))).runs[0]


@pytest.mark.parametrize("form", MESSAGE_RULES)
def test_all_calls_are_answered_in_the_form_they_came_in(memory, alice, form):
    calls = [
        ("memory_remember", {"text": "Likes trains"}),
        ("invented", {}),
        ("book", {"day": "2024-06-02", "seat": {"row": 7}}),
    ]
    uses = [
        {"type": "tool_use", "id": f"id{n}", "name": name, "input": arguments}
        for n, (name, arguments) in enumerate(calls)
    ]
    message = assistant(uses) if form == "anthropic" else tool_calls(*calls).message
    seen = []
    runtime_of(memory).meter.observers.append(lambda *sample: seen.append(sample))
    handled = ToolHandler(alice, [book]).handle(message)

    MESSAGE_RULES[form]([user("Hi"), message, *handled.messages])
    assert texts(alice.facts.list()) == ["Likes trains"]
    assert [run.is_error for run in handled.runs] == [False, True, False]
    assert ("is_error" if form == "anthropic" else "Error: ") in str(handled.messages)
    assert handled.runs[2].content == '{"day": "2024-06-02", "seat": {"row": 7, "title": ""}}'
    labels = [("memory_remember", "true"), ("unknown", "false"), ("book", "true")]
    assert [sample[1:] for sample in seen if sample[0] == "tool_execution"] == [
        (done.duration_ms, {"tool": tool, "tenant": "default", "success": success})
        for done, (tool, success) in zip(handled.runs, labels, strict=True)
    ]
    assert handled.runs[0].duration_ms > 0


def test_a_schema_comes_from_the_signature(alice):
    (declared,) = ToolHandler(alice, [book], memory_tools=[]).schemas("anthropic")
    schema = declared["input_schema"]
    assert (declared["description"], schema["required"]) == ("Book a seat.", ["day", "seat"])
    assert schema["properties"]["day"]["description"] == "The day of travel."
    assert schema["properties"]["json"]["enum"] == ["a", "b"]
    assert schema["$defs"]["Seat"]["properties"].keys() == {"row", "title"}


def test_wrong_arguments_are_explained_and_never_retried(alice):
    done = run(alice, Tool(book, retries=3), day="soon", user="bob")
    assert (done.is_error, done.retries, done.error) == (True, 0, None)
    assert all(part in done.content for part in ("day:", "seat:", "user:", "day, seat, json"))


@pytest.mark.parametrize(("retries", "made", "is_error"), [(0, 0, True), (5, 2, False)])
def test_a_failing_tool_is_retried_only_if_asked(alice, retries, made, is_error):
    outcomes = iter([0, 0, 1])
    done = run(alice, Tool(lambda: 1 // next(outcomes), name="flaky", retries=retries))
    assert (done.retries, done.is_error) == (made, is_error)
    assert isinstance(done.error, ZeroDivisionError) == is_error


def test_an_error_loses_its_secrets_and_the_log_has_only_its_type(alice, caplog):
    def connect():
        raise OSError("cannot reach postgresql://app:Zx81kQ77pLm2@db/main")

    done = run(alice, connect)
    assert done.content.startswith("OSError: cannot reach")
    assert "Zx81kQ77pLm2" not in done.content
    assert caplog.messages == ["The tool tool raised OSError"]


@pytest.mark.parametrize(
    ("value", "content"),
    [(None, "Done."), ("a\ud800", "a?"), ({(1, 2): 3}, "{(1, 2): 3}"), (["é"], '["é"]')],
)
def test_any_result_becomes_text(alice, value, content):
    assert run(alice, lambda: value).content == content


def test_a_long_result_is_cut_and_says_so(alice):
    content = run(alice, lambda: "word " * 10**6).content
    assert 1500 < estimate_tokens(content) <= 2000
    assert "was cut" in content


def test_a_tool_reaches_its_users_scope(alice):
    assert run(alice, lambda: current_scope().user).content == "alice"


def test_a_truncated_response_runs_nothing(alice):
    message = tool_calls(("memory_remember", {"text": "Likes"})).message
    handled = ToolHandler(alice).handle(
        {"choices": [{"message": message, "finish_reason": "length"}]}
    )
    assert (handled.runs, handled.messages, alice.facts.list()) == ((), [], [])


def test_unusable_tools_are_refused_at_once(alice):
    async def later(): ...

    def opaque(value: ToolHandler): ...

    def memory_search(query: str): ...

    for tools in ([later], [opaque], [memory_search], [book, book], [lambda: 1], [len], book):
        with pytest.raises(InvalidInput):
            ToolHandler(alice, tools)
    with pytest.raises(InvalidInput, match="defaults"):
        Tool(book, learnable=["day"])


class AsyncObject:
    async def __call__(self): ...


def test_an_async_object_is_refused_as_a_tool_and_as_a_reader(alice):
    with pytest.raises(InvalidInput, match="is async"):
        ToolHandler(alice, [Tool(AsyncObject(), name="later")])
    with pytest.raises(InvalidInput, match="is async"):
        Agent(alice, ScriptedModel(["Hello."])).run("Hi", on_text=AsyncObject())


def test_a_coroutine_that_nobody_awaits_is_no_success(alice):
    done = run(alice, lambda: AsyncObject()())
    assert done.is_error
    assert "AsyncToolHandler" in done.content


@pytest.mark.parametrize(
    "declared",
    [{"function": "book"}, {"custom": ["book"]}, {"name": 7}, {"function": {"name": [7]}}],
)
def test_a_malformed_declaration_is_refused(alice, declared):
    with pytest.raises(InvalidInput, match="declaration"):
        ToolHandler(alice, [declared])
