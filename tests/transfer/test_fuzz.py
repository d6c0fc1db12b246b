"""Whatever a file holds, only our own errors come out, and what was stored can be used."""

import gzip
import json
import random
from contextlib import suppress

import pytest

from tests.helpers import ROUNDS, Clock, user
from tests.odd import damaged, mutated, slots
from tests.transfer import chats
from tests.transfer.lives import SESSIONS, Life, exported, scope_of, view
from tests.transfer.samples import (
    CLAUDE_BLOCKS,
    as_bytes,
    chatgpt,
    claude,
    gpt_message,
    lines,
    load,
    zipped,
)
from tests.transfer.transcripts import (
    CODEX_ITEMS,
    GEMINI,
    GEMINI_HEADER,
    claude_code,
    code_line,
    codex_header,
    event,
    use,
)
from wellkept import Memory, Settings
from wellkept.errors import InvalidInput, WellkeptError

CALL = {"id": "c", "function": {"name": "f", "arguments": "{}"}}
RESULT = {"type": "tool_result", "tool_use_id": "c", "content": [{"type": "text", "text": "ok"}]}
CANVAS = gpt_message("assistant", '{"content": "A"}', recipient="canmore.create_textdoc")
SAMPLES = {
    "chatgpt": [chatgpt("c1", "Hello", "Hi")],
    "claude": [claude("c1", {"text": "A", "attachments": [{"extracted_content": "B"}]}, "Hi")],
    "memories": {"memory_files": [{"path": "a", "content": "b"}], "project_memories": {"p": "c"}},
    "messages": [
        user("Hi", at="2024-05-07", session="s", name="Al", metadata={"a": 1}, id=1),
        {"role": "assistant", "content": None, "tool_calls": [CALL]},
        {"id": "k", "title": "T", "messages": [user([RESULT])]},
    ],
    "mem0": {
        "results": [{"memory": "Tea", "created_at": "7 May 2024", "categories": ["a", "b"]}],
        "relations": [{"source": "a", "relationship": "b", "target": "c"}],
    },
    "mcp": [
        {"type": "entity", "name": "Ann", "entityType": "person", "observations": ["Tall"]},
        {"type": "relation", "from": "Ann", "to": "Bo", "relationType": "knows"},
    ],
    "facts": [{"text": "A", "key": "k", "valid_from": "2024-05-07", "valid_to": "2024-05-09"}],
    "claude-tools": [claude("c1", "Go", {"content": CLAUDE_BLOCKS})],
    "chatgpt-tools": [chatgpt("c1", CANVAS, gpt_message("tool", "Made"))],
    "claude-code": claude_code(
        {"type": "summary", "summary": "T", "leafUuid": "l1"},
        code_line("user", "Hi"),
        code_line("assistant", [use("c", "f", a=1)], "m1"),
        code_line("user", [RESULT]),
    ),
    "codex": [codex_header(), *CODEX_ITEMS[3:10], event("thread_rolled_back", num_turns=0)],
    "gemini-cli": [GEMINI_HEADER, *GEMINI[1:4], {"$set": {"messages": GEMINI[5:]}}],
    "takeout": [chats.activity(1, "Prompted A", "<p>B</p>"), chats.activity(0, "Prompted C")],
    "librechat": {"conversationId": "c1", "messages": chats.LIBRECHAT[1:5]},
    "open-webui": [chats.OPEN_WEBUI],
    "chatbot-ui": chats.CHATBOT_UI,
    "sharegpt": [chats.SHAREGPT],
    "telegram": chats.TELEGRAM_ACCOUNT,
    "slack": chats.SLACK_DAY[:3] + chats.SLACK["bees/2024-05-08.json"],
}
WHATSAPP = (
    "[4/17/25, 6:05:40\u202fPM] Ana: Plan:\nfeed \u200e<This message was edited>\n"
    "\u200e[4/18/25, 12:06:02 AM] Bo: \u200eimage omitted\n[5/1/25, 1:00:00 AM] Bo: ok\n"
)
TABLE = 'text,key,valid_from,importance\n"Tea, green",drink,13/05/2024,0.5\nCoffee,drink,,\n'


def opened(clock):
    settings = Settings(background_jobs=False, summary_after_messages=6, scrub_on_erase=False)
    return Memory(":memory:", embedder=None, clock=clock, settings=settings)


@pytest.mark.parametrize("name", SAMPLES)
def test_odd_values_in_any_field(clock, name):
    chance = random.Random(name)
    with opened(clock) as memory:
        for number in range(40 * ROUNDS):
            with suppress(InvalidInput):
                load(memory.user(str(number)), mutated(SAMPLES[name], chance))
            view(memory.user(str(number)))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", as_bytes(SAMPLES["chatgpt"])),
        ("a.jsonl", lines(*SAMPLES["messages"]).encode("utf-16")),
        ("a.csv", TABLE.encode()),
        ("a.zip", zipped({"a.csv": TABLE, "b.zip": zipped({"c.md": "Note"})})),
        ("a.json.gz", gzip.compress(as_bytes(SAMPLES["claude"]), mtime=0)),
        ("_chat.txt", WHATSAPP.encode()),
        ("result.json", as_bytes(chats.TELEGRAM_ACCOUNT)),
        ("webui.json", as_bytes(chats.OPEN_WEBUI)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_bytes(clock, name, content):
    chance = random.Random(name)
    with opened(clock) as memory:
        for number in range(100 * ROUNDS):
            with suppress(InvalidInput):
                load(memory.user(str(number)), damaged(content, chance), name)


def use(memory, scope, clock):
    """Read everything, and change what can be changed."""
    view(scope)
    exported(scope, "markdown")
    for message in ("What did we just say about tea, Acme and Ann in Lisbon?", "parse look"):
        scope.context(message, session=SESSIONS[0])
    for goal in (scope.goals.get(info.id) for info in scope.goals.list()):
        for act in (goal.resume, goal.retry, goal.claim, lambda g=goal: g.checkpoint("a2", 1)):
            with suppress(WellkeptError):
                act()
    Life(memory, scope, clock, 0).live()
    for hit in scope.search("about tea Lisbon Acme", limit=10):
        with suppress(WellkeptError):
            scope.related(hit.id)
            scope.forget(hit.id)
    scope.erase()


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_an_edited_export_is_refused_or_usable(seed):
    chance, clock = random.Random(seed), Clock()
    with opened(clock) as memory:
        Life(memory, scope_of(memory), clock, seed).live()
        header, *records, end = map(json.loads, exported(scope_of(memory)).splitlines())
    others = [holder[key] for holder, key in slots(records)]
    kinds = sorted({line["kind"] for line in records})
    accepted = 0
    with opened(clock) as memory:
        # Edits that are accepted pile up, so that one use of the stores meets many.
        for _ in range(80):
            kind = chance.choice(kinds)
            at = chance.choice([n for n, line in enumerate(records) if line["kind"] == kind] or [0])
            edit = [*records[:at], mutated(records[at], chance, others), *records[at + 1 :]]
            with suppress(InvalidInput):
                if not load(scope_of(memory), lines(header, *edit, end), dry_run=True).broken:
                    records, accepted = edit, accepted + 1
        assert 0 < accepted < 80
        load(scope_of(memory), lines(header, *records, end))
        use(memory, scope_of(memory), clock)
