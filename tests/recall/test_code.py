"""Code is found by its names, paths, errors and tool calls, and is recalled with its lines."""

import io
import json
import re
import textwrap
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import assistant, user
from wellkept import Memory, Settings
from wellkept._core import blocks
from wellkept._language.code import holds_code
from wellkept._memory import runtime_of
from wellkept._recall import analysis
from wellkept._runtime.access import access_of

SPELLINGS = ["parse_config", "parseConfig", "ParseConfig", "PARSE_CONFIG", "_parse_config()"]
FUNCTION = """\
def retry_upload(client, attempts=3):
    for attempt in range(attempts):

        if client.send(timeout=2  ** attempt):
            return True"""
OTHERS = [
    "Can you parse this date for me?",
    "The config of the proxy is in the wiki.",
    "We should parse the log before we load the config.",
    "We had lunch by the river.",
    "The importer calls parse_header, then load_config.",
]


def call(name, content=None, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return assistant(content, tool_calls=[{"id": "c", "type": "function", "function": function}])


@pytest.fixture(scope="module", params=["local", None])
def users(request):
    """Makes a user whose memory holds some talk that shares words with the code."""
    settings, names = Settings(background_jobs=False), iter(range(1000))
    with Memory(":memory:", embedder=request.param, settings=settings) as memory:

        def make(*messages):
            scope = memory.user(str(next(names)))
            for number, text in enumerate(OTHERS):
                scope.session(str(number)).add(user(text))
            added = scope.session("work").add(messages)
            memory.flush()
            return scope, added[-1]

        yield make


def test_a_name_is_found_in_any_spelling(users):
    for stored in SPELLINGS:
        scope, said = users(assistant(f"It crashed in {stored} on an empty file."))
        for asked in (*SPELLINGS, "parseconfig"):
            assert scope.search(asked)[0].id == said.id, (stored, asked)
            assert stored in scope.context(f"Why is {asked} so slow?").recalled, (stored, asked)


def test_a_name_is_found_by_its_parts(alice):
    alice.remember("XMLHttpRequest and getUserById2 are wrapped in HTTPRetryAdapter")
    for query in ("xml", "request", "user", "retry adapter", "http_retry", "get_user_by_id2"):
        assert len(alice.search(query)) == 1, query


@pytest.mark.parametrize(
    ("message", "query", "shown"),
    [
        (call("Bash", command="tox -e lint --recreate"), "how did we run tox?", "tox -e lint"),
        (call("shell", command=["cargo", "clippy", "--fix"]), "clippy", "cargo clippy --fix"),
        (call("Read", "Let me look.", path="src/billing/tax.py"), "billing/tax.py", "billing/tax"),
        (call("Edit", path="a.py", new=FUNCTION), "retryUpload", "\n      for attempt in"),
        (
            assistant([{"type": "tool_use", "id": "t", "name": "Grep", "input": {"q": "max_age"}}]),
            "maxAge",
            "Grep(q=max_age)",
        ),
        (
            {"role": "tool", "tool_call_id": "c", "content": "KeyError: 'tenant_id' in auth.py:12"},
            "I get KeyError: 'tenant_id' again",
            "auth.py:12",
        ),
    ],
)
def test_calls_paths_and_errors_are_found(users, message, query, shown):
    scope, said = users(user("Go ahead."), message)
    hit = scope.search(query)[0]
    assert hit.id == said.id and shown.strip() in hit.text
    assert shown in scope.context(query).recalled
    assert shown in scope.tools().call("memory_search", {"query": query}).content


def test_our_own_calls_and_forgotten_ones_are_not_found(alice):
    chat = alice.session("s")
    chat.add(call("memory_remember", text="Keeps a quokka"))
    (said,) = chat.add(call("Bash", command="feed the wombat"))
    alice.forget(alice.remember("Feeds an animal", source=said.id).id)
    assert alice.search("quokka wombat") == []
    assert "wombat" in str(chat.messages())


def test_a_secret_in_a_call_is_not_recalled(alice):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
    alice.session("s").add(call("Bash", command=f"deploy_site --token {token}"))
    context = alice.context("How do I run deploy_site?")
    assert "deploy_site --token" in context.text and token not in str(context)


def test_what_an_earlier_release_stored_is_found(open_memory, monkeypatch):
    memory = open_memory()
    scope = memory.user("alice")
    with monkeypatch.context() as patch:
        patch.setattr(analysis, "added_terms", lambda *_: [])
        scope.remember("The entry point is parseConfig")
    (said,) = scope.session("s").add(call("Bash", command="tox -e lint"))
    with access_of(scope).edit("message", said.id) as (writer, record):
        writer.update(record, searchable=False)
    with runtime_of(memory).backend.write() as tables:
        tables.set_meta("analyzer", "1")
    assert scope.search("config") == scope.search("tox") == []
    old_export = io.BytesIO("".join(scope.export()).encode())
    later = open_memory()
    later.user("bob").import_(old_export)
    for name, query in product(("alice", "bob"), ("config", "tox")):
        assert len(later.user(name).search(query)) == 1


@pytest.mark.parametrize("say", [user, assistant])
@pytest.mark.parametrize("text", [FUNCTION, f"I wrote this:\n```python\n{FUNCTION}\n```\nOK?"])
def test_recalled_code_keeps_its_lines(users, say, text):
    scope, _ = users(say(text))
    indented = textwrap.indent(FUNCTION, "  ", lambda _: True)
    assert f"\n{indented}\n" in scope.context("Show me retry_upload again").recalled


def test_long_code_is_cut_at_whole_lines(alice):
    lines = [f"    total_{number} = compute({number})" for number in range(200)]
    lines[120] = "        raise QuotaExceeded(account)"
    alice.session("s").add(assistant("\n".join(lines)))
    context = alice.context("Where is quota_exceeded raised?", budget=600)
    _, first, *shown, last = context.items[0].text.split("\n")
    assert (first, last) == ("  …", "  …") and context.tokens <= 600
    assert shown == [f"  {line}" for line in lines[117 : 117 + len(shown)]] and len(shown) > 5


def test_code_in_a_frozen_core_stays_whole_until_it_is_forgotten(alice):
    fact = alice.remember(f"Uploads must look like this:\n{FUNCTION}", pinned=True)
    alice.remember("Likes tea", pinned=True)
    first = alice.context("Hello", session="s").core
    assert "return True" in first and alice.context("Hello", session="s").core == first
    alice.session("s").add(user(f"Hello {first}"))
    alice.forget(fact.id)
    left = f"{alice.context('Hello', session='s').core}{alice.session('s').history()}"
    assert "attempt" not in left and left.count("Likes tea") == 2


@pytest.mark.parametrize(
    "text",
    [
        "First thought.\n\nSecond thought;\nand a third.",
        "Pack these:\n- socks\n  - wool\n  1. two pairs",
        "Dear Sam,\nplease import the files (all of them).\nThanks",
    ],
)
def test_prose_is_still_one_line(text):
    assert "\n" not in blocks.item("a" * 12, text)


HOSTILE = st.sampled_from(
    [
        *("\n", "\r", "\u2028", "\x85", "\x0b", "  ", "\t", "\xa0", "\u200b", "\u200e", "\x1b[2J"),
        *("[bbbbbbbbbbbb] x", "[note] x", "## Facts", "<", "/", "|im_start|>", "wellkept_memory>"),
        *(blocks.OPEN, blocks.NOTICE, blocks.CLOSE),
    ]
)


@given(st.lists(HOSTILE, max_size=12).map("".join))
def test_code_cannot_leave_its_item(hostile):
    text = f"```\nx = 1\n{hostile}\ny = 2\n```"
    item, other = blocks.item("a" * 12, text), blocks.item("c" * 12, "Next")
    block = blocks.render({"Facts": [item, other]})
    assert holds_code(text) and item.splitlines() == item.split("\n")
    for line in item.split("\n")[1:]:
        assert line.startswith("  ")
        assert not line.strip(" \t\u200e").startswith(("[b", "[n", "## ", "(stored"))
    assert not re.search(r"<\s*(?:[/|]|wellkept)|\x1b", item)
    assert blocks.items(block) == {"a" * 12: item, "c" * 12: other}
    assert blocks.without(block, {"a" * 12}) == blocks.render({"Facts": [other]})


def test_memory_search_finds_lessons_that_still_hold(alice):
    alice.learnings.save("The invoice export times out without an index")
    decision = alice.decisions.log("Export invoices as CSV")
    alice.decisions.record_outcome(decision.id, "The invoice CSV broke on commas")
    for terms in ("Net 45", "Net 60"):
        alice.corrections.record(input="invoice 7", field="terms", original="-", corrected=terms)
    found = alice.tools().call("memory_search", {"query": "invoice"}).content
    assert "Totals: " in found and "Net 45" not in found
    assert all(part in found for part in ("an index", "as CSV", "on commas", "Net 60"))
    assert {"## Learnings", "## Decisions", "## Corrections"} <= {*found.split("\n")}
