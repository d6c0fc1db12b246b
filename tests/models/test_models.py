import json
import time
from types import SimpleNamespace

import httpx2
import pytest

from tests.fake_apis import APIS, KEY, Fail, FakeAnthropic, FakeOpenAI, Say, served
from tests.helpers import python, together, user
from wellkept._memory import runtime_of
from wellkept._runtime import model_calls
from wellkept._runtime.model_calls import UnusableReply, ask_json, ask_text, call_model
from wellkept.errors import InvalidInput, ModelError
from wellkept.models import AnthropicModel, ModelRequest, OpenAIModel, Prices, Usage
from wellkept.testing import ScriptedModel

SCHEMA = {
    "type": "object",
    "properties": {"city": {"type": "array", "items": {"type": "string"}}},
    "required": ["city"],
    "additionalProperties": False,
}
BOUNDED = SCHEMA | {"properties": {"city": SCHEMA["properties"]["city"] | {"maxItems": 2}}}
HELLO = ModelRequest(messages=[user("Hi")])


@pytest.fixture(params=APIS)
def fake(request):
    return APIS[request.param]


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    slept = []
    clock = SimpleNamespace(sleep=slept.append, monotonic=time.monotonic)
    monkeypatch.setattr(model_calls, "time", clock)
    return slept


@pytest.fixture
def ask(open_memory):
    def ask_(api, schema=None, **settings):
        model = api.model() if hasattr(api, "model") else api
        runtime = runtime_of(open_memory(model=model, **settings))
        if schema:
            return ask_json(runtime, system="Be brief.", prompt="My secret plan", schema=schema)
        return ask_text(runtime, system="Be brief.", prompt="My secret plan")

    return ask_


def streamed(memory, api):
    pieces = []
    request = ModelRequest(messages=[user("Hi")], on_text=pieces.append)
    return call_model(runtime_of(memory), api.model(), request), pieces


def test_text_and_json(fake, ask):
    api = fake("Hello.", {"city": "Oslo"})
    assert ask(api, model_timeout=7.0) == "Hello."
    assert ask(api, BOUNDED) == {"city": "Oslo"}
    assert json.dumps(SCHEMA) in json.dumps(api.requests[1])
    assert "cache_control" not in api.requests[0]
    assert api.timeouts == [7, 60]


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"city": "Oslo"}\n```',
        'Sure {no problem}! Like {"a": 1}, so: {"city": "Oslo"} and that is {it}.',
        'The form is {"city": ""}. So: {"city": "Oslo"}',
        '<think>Perhaps {"city": "Rome"}?</think>{"city": "Oslo"}',
    ],
)
def test_wrapped_json_is_read(ask, text):
    assert ask(ScriptedModel([text]), SCHEMA) == {"city": "Oslo"}


@pytest.mark.parametrize("text", ["", "No.", '{"city": "Os', '{"a":' * 3000, "[1]"])
def test_a_reply_without_json_is_an_error(ask, text):
    with pytest.raises(UnusableReply):
        ask(ScriptedModel([text]), SCHEMA)


@pytest.mark.parametrize(
    ("api", "reply"),
    [
        (FakeAnthropic, Say('{"city": "Oslo"}', stop="max_tokens")),
        (FakeAnthropic, Say('{"city": "Oslo"}', stop="refusal")),
        (FakeAnthropic, Say('{"city": "Oslo"}', stop="schema_enforcement_failed")),
        (FakeOpenAI, Say('{"city": "Oslo"}', stop="length")),
        (FakeOpenAI, Say(refusal='{"city": "Oslo"}')),
    ],
)
def test_a_cut_or_refused_reply_is_never_parsed(ask, api, reply):
    with pytest.raises(UnusableReply):
        ask(api(reply), SCHEMA)


@pytest.mark.parametrize(
    "failure",
    [*map(Fail, (408, 409, 429, 500, 529)), httpx2.ReadTimeout(""), httpx2.ConnectError("")],
)
def test_passing_failures_are_retried_twice(fake, ask, waits, failure):
    assert ask(fake(failure, failure, "Hello.")) == "Hello."
    assert 0.3 < waits[0] < waits[1] <= 1
    api = fake(default=failure)
    with pytest.raises(ModelError):
        ask(api)
    assert len(api.requests) == 3


@pytest.mark.parametrize(
    "failure", [*map(Fail, (400, 401, 403, 404, 413)), Fail(500, {"x-should-retry": "false"})]
)
def test_lasting_failures_are_not_retried_and_quote_nothing(fake, ask, failure):
    api = fake(Fail(failure.status, failure.headers, f"Bad key {KEY} for: My secret plan"))
    with pytest.raises(ModelError, match=f"HTTP {failure.status}") as raised:
        ask(api)
    assert len(api.requests) == 1
    assert KEY not in str(raised.value)
    assert "secret" not in str(raised.value)
    assert raised.value.__cause__ is raised.value.__context__ is None


def test_a_known_reason_is_given_in_our_words(fake, ask):
    with pytest.raises(ModelError, match=r"HTTP 400\. The request is too large.*budget\.$"):
        ask(fake(Fail(400, message="prompt is too long: My secret plan")))


def test_retry_after_is_obeyed_up_to_a_cap(fake, ask, waits):
    api = fake(Fail(429, {"retry-after": "12"}), Fail(429, {"retry-after-ms": "250"}), "Hello.")
    assert ask(api) == "Hello."
    with pytest.raises(ModelError, match="429"):
        ask(fake(Fail(429, {"retry-after": "86400"}), "Hello."))
    assert waits == [12, 0.25]


@pytest.mark.parametrize("body", [b"<html>Login</html>", b"{}", b'{"choices": []}', b"null"])
def test_a_strange_answer_is_a_model_error(fake, ask, body):
    with pytest.raises(ModelError):
        ask(fake(httpx2.Response(200, content=body, headers={"content-type": "application/json"})))


def test_tokens_and_cost_are_recorded(fake, open_memory):
    model = fake(default="Hello.").model(prices=Prices(input=10, output=50, cache_read=1))
    runtime, seen = runtime_of(open_memory(model=model)), []
    runtime.meter.observers.append(lambda *event: seen.append(event))
    together(4, lambda _: ask_text(runtime, system="", prompt="Hi"))
    cost = (20 * 10 + 80 * 1 + 5 * 50) / 1e6
    assert (model.usage.input_tokens, model.usage.output_tokens) == (400, 20)
    assert model.usage.cost == pytest.approx(4 * cost)
    assert seen.count(("model_tokens", 100, {"direction": "input", "model": model.name})) == 4
    assert seen.count(("model_tokens", 5, {"direction": "output", "model": model.name})) == 4
    assert ("model_cost", pytest.approx(cost), {"model": model.name}) in seen


def test_compaction_counts_towards_the_usage():
    steps = [{"type": kind, "input_tokens": 7, "output_tokens": 3} for kind in ("compaction", "x")]
    usage = {"input_tokens": 1, "output_tokens": 1, "iterations": steps}
    reply = FakeAnthropic(Say("Hi", extra={"usage": usage})).model().complete(HELLO)
    assert reply.usage == Usage(input_tokens=8, output_tokens=4)


@pytest.mark.parametrize("make", [FakeOpenAI, FakeAnthropic])
def test_a_stream_gives_the_same_reply(memory, make):
    say = Say("Let me see, 北京.", calls=[("a", {"city": "Oslo"}), ("b", {})])
    options = {}
    if make is FakeAnthropic:
        say.blocks = [{"type": "redacted_thinking", "data": "x"}, {"type": "novel", "a": [1, None]}]
        options = {"thinks": True}
    reply, pieces = streamed(memory, make(say, **options))
    assert reply == make(say, **options).model().complete(HELLO)
    assert "".join(pieces) == reply.text == say.text
    assert len(pieces) > 1
    assert all(block in reply.message["content"] for block in say.blocks)


@pytest.mark.parametrize("breaks", ["silently", "error", httpx2.ReadError("")])
def test_a_broken_stream_is_retried_only_before_any_text(fake, memory, breaks):
    reply, pieces = streamed(memory, fake(Say(calls=[("a", {"b": 1})], breaks=breaks), "Hello."))
    assert "".join(pieces) == reply.text == "Hello."
    api = fake(Say("Half of a", breaks=breaks), "Hello.")
    with pytest.raises(ModelError):
        streamed(memory, api)
    assert len(api.requests) == 1


def test_the_readers_error_stays_its_own(fake, memory):
    request = ModelRequest(messages=[user("Hi")], on_text=lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        call_model(runtime_of(memory), fake("Hello.").model(), request)


def test_a_local_server_gets_the_parameters_that_it_reads(ask):
    api = FakeOpenAI({"city": "Oslo"}, hosted=False)
    ask(api, BOUNDED)
    assert (api.requests[0]["max_tokens"], api.requests[0]["temperature"]) == (2048, 0)
    assert api.requests[0]["response_format"]["json_schema"]["schema"] == BOUNDED


def test_a_proxy_to_openai_is_recognised_once():
    api = FakeOpenAI(default="Hello.")
    model = OpenAIModel("m", client=api.client(base_url="https://proxy.invalid/v1"))
    assert [model.complete(HELLO).text for _ in range(2)] == ["Hello."] * 2
    assert len(api.rejected) == 1


def test_a_local_servers_loose_tool_calls_are_repaired():
    calls = [{"id": "", "function": {"name": "a", "arguments": "{}"}}] * 2
    choice = {"message": {"content": "", "tool_calls": calls}, "finish_reason": "stop"}
    reply = FakeOpenAI(Say(extra={"choices": [choice], "usage": None})).model().complete(HELLO)
    assert reply.stop == "tool_calls"
    assert len({call["id"] for call in reply.message["tool_calls"]}) == 2


@pytest.mark.parametrize("index", [{}, {"index": 0}])
def test_streamed_calls_are_told_apart_without_their_indexes(memory, index):
    pieces = [{"id": name, "function": {"name": name, "arguments": "{"}} for name in "ab"]
    end = {"function": {"arguments": "}"}}
    deltas = [{"tool_calls": [piece | index]} for piece in (pieces[0], end, pieces[1], end)]
    choices = [*({"delta": delta} for delta in deltas), {"delta": {}, "finish_reason": "stop"}]
    events = "".join(f"data: {json.dumps({'choices': [choice]})}\n\n" for choice in choices)
    response = httpx2.Response(200, text=events, headers={"content-type": "text/event-stream"})
    reply, _ = streamed(memory, FakeOpenAI(response))
    assert [call["function"] for call in reply.message["tool_calls"]] == [
        {"name": name, "arguments": "{}"} for name in "ab"
    ]


def test_options_are_merged_with_ours():
    api = FakeAnthropic("{}")
    edits = [{"type": "clear_thinking_20251015"}, {"type": "clear_tool_uses_20250919"}]
    options = {"max_tokens": 30_000, "output_config": {"effort": "low"}, "betas": ["other"]}
    model = api.model(options=options | {"context_management": {"edits": edits[:1]}})
    model.complete(ModelRequest(messages=[user("Hi")], schema=SCHEMA, context_edits=edits[1:]))
    (sent,) = api.requests
    assert (sent["max_tokens"], sent["context_management"]["edits"]) == (30_000, edits)
    assert sent["output_config"].keys() == {"effort", "format"}
    assert "other" in api.headers[0]["anthropic-beta"]


def test_a_local_server_needs_no_key(open_memory, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with served(api := FakeOpenAI("Hello.", hosted=False)) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{url}/v1")
        runtime = runtime_of(open_memory(model="openai:qwen3:8b"))
        assert ask_text(runtime, system="", prompt="Hi") == "Hello."
    assert api.requests[0]["model"] == "qwen3:8b"


def test_a_callers_client_is_left_as_it_was(fake):
    client = fake("Hello.").client()
    kind = AnthropicModel if fake is FakeAnthropic else OpenAIModel
    kind("m", client=client).complete(HELLO)
    assert client.max_retries == 2
    assert not client.is_closed()


def test_wrong_models_are_refused(open_memory):
    import anthropic

    client = FakeOpenAI().client()
    for wrong in ("gpt-5", "openai:", "ollama:x", 3, client):
        with pytest.raises(InvalidInput, match="model"):
            open_memory(model=wrong)
    for wrong in (client, anthropic.AsyncAnthropic(api_key=KEY)):
        with pytest.raises(InvalidInput, match="sync client"):
            AnthropicModel("m", client=wrong)
    with pytest.raises(InvalidInput, match="price"):
        Prices(input=-1, output=1)


def test_a_foreign_models_error_shows_only_its_type(ask):
    with pytest.raises(ModelError, match=r"failed with KeyError at \w+\.py:\d+\.$") as raised:
        ask(ScriptedModel([KeyError("My secret plan")]))
    assert raised.value.__cause__ is raised.value.__context__ is None


def test_sdks_are_imported_late_and_a_missing_one_names_its_extra():
    code = """
import sys, wellkept, wellkept.models as models, wellkept._agent.agent
print(sorted({"anthropic", "openai", "pydantic"} & sys.modules.keys()))
sys.modules["anthropic"] = None
try:
    models.AnthropicModel("m").complete(models.ModelRequest(messages=[]))
except wellkept.errors.MissingExtra as error:
    print(error)
"""
    loaded, error = python(code).communicate()[0].splitlines()
    assert loaded == "[]"
    assert "wellkept[anthropic]" in error
