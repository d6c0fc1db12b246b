"""A tracer provider is set once for a process, so each test has a process of its own."""

import json

from tests.helpers import python

TRACED = """
import asyncio, contextlib, json
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from wellkept import Agent, AsyncMemory, Memory, Settings
from wellkept.errors import ModelError
from wellkept.testing import ScriptedModel

class Broken:
    name, format = "broken", "openai"
    def complete(self, request):
        raise ValueError("zebra")

async def search():
    async with AsyncMemory(":memory:", embedder=None) as memory:
        await memory.user("zebra").search("zebra")

with Memory(":memory:", embedder=None, settings=Settings(background_jobs=False)) as memory:
    scope = memory.user("zebra", tenant="zebra")
    scope.remember("Keeps a zebra")
    scope.search("zebra")  # before there is a provider
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    trace.set_tracer_provider(provider)
    with trace.get_tracer("app").start_as_current_span("request"):
        Agent(scope, ScriptedModel(default="A zebra"), session="zebra").run("My zebra?")
        asyncio.run(search())
        with contextlib.suppress(ModelError):
            Agent(scope, Broken(), session="zebra").run("My zebra?")
print(json.dumps([json.loads(span.to_json()) for span in exporter.get_finished_spans()]))
"""
UNTRACED = """
import sys
from wellkept import Memory
with Memory(":memory:", embedder=None) as memory:
    memory.user("a").session("s").add({"role": "user", "content": "Hi"})
    memory.user("a").context("Hi")
print("opentelemetry" in sys.modules)
"""


def test_spans_join_the_applications_trace_and_hold_no_content():
    output = python(TRACED).communicate()[0]
    spans = json.loads(output)
    names = {span["context"]["span_id"]: span["name"] for span in spans}
    assert {(names.get(span["parent_id"]), span["name"]) for span in spans} == {
        (None, "request"),
        *(("request", f"wellkept.{name}") for name in ("add", "context", "search")),
        ("wellkept.context", "wellkept.search"),
        ("request", "chat scripted"),
        ("request", "chat broken"),
    }
    first = {span["name"]: span for span in reversed(spans)}
    assert first["wellkept.context"]["attributes"]["wellkept.items"] == 1
    assert "gen_ai.usage.output_tokens" in first["chat scripted"]["attributes"]
    assert first["chat broken"]["attributes"]["error.type"] == "ModelError"
    assert first["chat broken"]["status"] == {"status_code": "ERROR"}
    assert "zebra" not in output


def test_without_a_provider_opentelemetry_is_not_even_imported():
    assert python(UNTRACED).communicate()[0] == "False\n"
