"""The fakes do refuse, so that the tests which rely on them can fail."""

import anthropic
import openai
import pytest

from tests.fake_apis import FakeAnthropic, FakeOpenAI
from tests.helpers import assistant, user

USE = {"type": "tool_use", "id": "a", "name": "t", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "a", "content": "x"}
CALL = {"id": "a", "type": "function", "function": {"name": "t", "arguments": "{}"}}
EDITS = {"edits": [{"type": "clear_tool_uses_20250919"}]}


def ask(api, messages, **more):
    return api.client().beta.messages.create(model="m", max_tokens=9, messages=messages, **more)


@pytest.mark.parametrize(
    ("messages", "more", "reason"),
    [
        ([user("a"), assistant([USE]), user("b")], {}, "unpaired"),
        ([user([RESULT])], {}, "unpaired"),
        ([user("a"), assistant([USE]), user([{"type": "text", "text": "b"}, RESULT])], {}, "first"),
        ([user("a"), assistant("b")], {}, "prefill"),
        ([user("a")], {"context_management": EDITS}, "beta header"),
        ([user("a")], {"extra_body": {"temperature": 0}}, "temperature"),
        ([user("a")], {"tool_choice": {"type": "any"}}, "forced"),
    ],
)
def test_anthropic_refuses(messages, more, reason):
    with pytest.raises(anthropic.BadRequestError, match=reason):
        ask(FakeAnthropic("Hi"), messages, **more)


def test_thinking_is_bound_to_its_prefix():
    api, messages = FakeAnthropic(default="Hi", thinks=True), [user("a")]
    for _ in range(3):
        messages += [assistant(ask(api, messages).to_dict()["content"]), user("b")]
    ask(api, [messages[0], assistant("Hi"), *messages[2:]])
    for changed, more, reason in [
        ([user("other"), *messages[1:]], {}, "different conversation"),
        (messages[2:], {}, "different conversation"),
        (messages, {"system": "New."}, "different conversation"),
        ([*messages[:3], assistant("Hi"), *messages[4:]], {}, "middle"),
    ]:
        with pytest.raises(anthropic.BadRequestError, match=reason):
            ask(api, changed, **more)


@pytest.mark.parametrize(
    ("messages", "more", "reason"),
    [
        ([user("a"), assistant(None, tool_calls=[CALL]), user("b")], {}, "unpaired"),
        ([{"role": "tool", "tool_call_id": "a", "content": "x"}], {}, "answers no call"),
        ([user("a")], {"max_tokens": 9}, "max_tokens"),
    ],
)
def test_openai_refuses(messages, more, reason):
    with pytest.raises(openai.BadRequestError, match=reason):
        FakeOpenAI("Hi").client().chat.completions.create(model="m", messages=messages, **more)
