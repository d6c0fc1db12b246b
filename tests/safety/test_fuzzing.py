"""Whatever comes in, only our own errors come out, and they quote no secret.

The importers are fuzzed in `tests/transfer/test_fuzz.py`, and HTTP in `tests/server`.
"""

import inspect
import io
import json
import random
import traceback
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from functools import partial

import pytest

from tests.filling import fill
from tests.helpers import ROUNDS, assistant, user
from tests.odd import ODD, damaged, mutated
from tests.safety import calls
from tests.safety.reference import Item
from tests.safety.traces import ALL
from wellkept import Memory, Settings
from wellkept._core import blocks
from wellkept._integrations.item_filters import fields_test
from wellkept._kinds.registry import TOOLS
from wellkept._language.dates import absolute_mentions, relative_mentions
from wellkept._stores.files.paths import parse_path
from wellkept.agent import Conversation
from wellkept.errors import WellkeptError, WellkeptWarning
from wellkept.integrations import mem0
from wellkept.testing import HashEmbedder, ScriptedModel

NOISE = "q7Zr2LmX9vTb4KcW8nYd3HsF6gJp1AeU5oRi"
SECRET = f"sk-{NOISE}"
FAR_EAST = timezone(timedelta(hours=23, minutes=59))
ODD_IN_PYTHON = [
    *(SECRET, [SECRET], {SECRET: SECRET}, b"x", object(), {1: 2}, {"a"}, 10**5000, -(2**70), 1j),
    *(datetime(1, 1, 1), date.max, datetime(2, 1, 1, tzinfo=FAR_EAST), date(9998, 12, 31), 1e-320),
    *(timedelta.max, timedelta(-1), timedelta(days=364_000), Decimal(1), 2**53, "%", "İß" * 200),
]
A_PATH_IF_TEXT = [("Scope.export_to", "destination"), ("Scope.import_", "source")]
REMOVING = ("forget", "delete", "clear", "invalidate")
PATH_PIECES = [
    *("/", "/", "/memories", "/memories/", "..", ".", "a", "@project", "@global", "\\", "%2e", "%"),
    *("%252F", "\0", "\n", "\u2028", "\u202e", "．．", "／", " ", "\ud800", "é", "x" * 300),
    f"/{SECRET}",
]
TIME_PIECES = [
    *("last", "next", "this", "this past", "the", "of", "in", "since", "ago", "from now", "a", "0"),
    *("a couple of", "999", "31", "30th", "29", "٣", "²", "twelve", "days", "weekend", "years"),
    *("month", "Friday", "ſunday", "SEPT", "feb", "may", "winter", "2099", "1900", "2024-13-45"),
    *("2023-02-29", "0000", "yesterday", "tomorrow", "last night", "İn", "laſt", ",", "-", "\n"),
]
QUERY_PIECES = [
    *TIME_PIECES,
    *("what did I say", "you", "who", "quokka", "Ann", "Ann's", "?", '"', "'", "(", "*", "%", "\\"),
    *(
        "OR",
        "NEAR/2",
        "c++",
        "北京",
        "ǆ",
        "ﷺ",
        "\u0301",
        "\u200d",
        "🐝",
        "\ud800",
        "\0",
        blocks.OPEN,
    ),
]


class Escapes(dict):
    """Each place where something went wrong, with the first input that showed it."""

    tried = 0

    @contextmanager
    def watching(self, *given):
        self.tried += 1
        try:
            yield
        except Exception as error:  # noqa: BLE001
            told = "".join(traceback.format_exception(error))
            if not isinstance(error, WellkeptError) or NOISE in told:
                place = traceback.extract_tb(error.__traceback__)[-1]
                with suppress(ValueError):  # a number too long to print
                    given = repr(given)[:400]
                self.setdefault(f"{place.filename}:{place.lineno} {error!r:.200}", given)


@pytest.fixture
def escapes():
    found = Escapes()
    yield found
    print(f"{found.tried} inputs")
    assert found.tried
    assert not found, "\n".join(f"{place}\n    {given}" for place, given in found.items())


@pytest.fixture
def chance(request):
    return random.Random(request.node.originalname)


def opened(url=":memory:", **options):
    quick = {"durable": False, "scrub_on_erase": False, "background_jobs": False}
    settings = Settings(**quick, summary_after_messages=6, job_attempts=1)
    return Memory(url, embedder=HashEmbedder(16), settings=settings, **options)


@pytest.fixture
def ann():
    with opened() as memory:
        scope = memory.user("ann", project="p", grants=ALL)
        fill(scope, "quokka")
        yield scope


def joined(chance, pieces, between=""):
    return between.join(chance.choices(pieces, k=chance.randint(1, 7)))


def test_every_argument_of_every_method(url, escapes, chance):
    made = {}

    def run(call):
        made.setdefault(call.name, call)
        return call()

    def vary(call):
        signature = inspect.signature(call.method)
        given = signature.bind(*call.arguments, **call.keywords).arguments
        given |= given.pop("fields", {})
        for name in signature.parameters:
            if (call.name, name) in A_PATH_IF_TEXT:
                continue
            values = [*ODD, *ODD_IN_PYTHON]
            for odd in chance.sample(values, min(3 * ROUNDS, len(values))):
                if (
                    isinstance(good := given.get(name), list | dict)
                    and good
                    and chance.random() < 0.5
                ):
                    odd = mutated(good, chance, ODD_IN_PYTHON)
                if isinstance(stream := given.get("source"), io.BytesIO):
                    stream.seek(0)
                with escapes.watching(call.name, name, odd):
                    call.method(**given | {name: odd})

    with opened(url) as memory:
        scope = calls.Watched(memory.user("ann", agent="a", project="p", grants=ALL), run)
        ids = {}
        for kind, write in calls.WRITES.items():
            item = Item(kind, ("", "user", ""), [], f"zq{kind}", "detail", "private")
            ids[kind] = getattr(write(scope, item), "id", None)
        reads = [*calls.LISTS.values(), *calls.READS]
        by_id = [one for one in (*calls.BY_ID, *calls.BY_FOREIGN_ID) if one[1] != "remove"]
        with_ids = [partial(call, id=ids[kinds.split()[0]]) for kinds, *_, call in by_id]
        for call in (*reads, *with_ids, *calls.OTHERS):
            with suppress(WellkeptError):
                call(scope)
        assert len(made) > 115
        for name in sorted(made, key=lambda one: one.endswith(REMOVING)):
            vary(made[name])
        for read in reads:
            with escapes.watching("a read of what was accepted"):
                read(scope.target)
        scope.target.erase()


def test_tool_arguments(ann, escapes, chance):
    plausible = ["quokka", "quokka Ltd", "2024-05-07", "/memories/quokka.md", "project", "start", 2]
    plausible += [
        "create",
        "view",
        "insert",
        "str_replace",
        [1, -1],
        [{"description": "x"}],
        SECRET,
    ]
    for name in [*TOOLS] * 12 * ROUNDS:
        fields = TOOLS[name].arguments.model_fields
        arguments = {
            field: chance.choice(
                ODD if chance.random() < 0.2 else plausible[: chance.choice([3, 99])]
            )
            for field, one in fields.items()
            if one.is_required() or chance.random() < 0.3
        }
        if chance.random() < 0.2:
            arguments = damaged(json.dumps(arguments).encode(), chance).decode(errors="replace")
        with escapes.watching(name, arguments):
            result = ann.tools().call(name, arguments)
            assert not (result.is_error and NOISE in result.content)
            result.content.encode()


def test_paths(ann, escapes, chance):
    for _ in range(200 * ROUNDS):
        path, other = (
            "/memories/"[: chance.choice([0, 10, 10])] + joined(chance, PATH_PIECES) for _ in "ab"
        )
        with escapes.watching(path):
            parsed = parse_path(ann._access.check, path, "path")
            assert str(parsed).split("/")[:2] == ["", "memories"]
            assert not {"", ".", ".."} & set(parsed.names)
            assert parse_path(ann._access.check, str(parsed), "path") == parsed
        with escapes.watching(path, other):
            assert ann.files.read(ann.files.write(path, "text").path).text == "text"
            ann.files.rename(path, other)
            ann.files.delete(other)


def test_time_expressions(escapes, chance):
    todays = (date(2, 1, 1), date(2024, 2, 29), date(2023, 12, 31), date(9998, 12, 31))
    for _ in range(3000 * ROUNDS):
        text, today = joined(chance, TIME_PIECES, " "), chance.choice(todays)
        with escapes.watching(text, today):
            for phrase, period, _ in (*relative_mentions(text, today), *absolute_mentions(text)):
                assert phrase in text
                assert period.first <= period.last


def test_queries_over_messages_that_are_just_as_odd(ann, escapes, chance):
    ann.profile.update(timezone="Pacific/Kiritimati")
    times = [
        None,
        None,
        datetime(2, 1, 1),
        datetime(9998, 12, 31, 23, tzinfo=UTC),
        date(1969, 1, 1),
    ]
    for number in range(30 * ROUNDS):
        text, at = joined(chance, QUERY_PIECES, chance.choice(" " * 5 + "-")), chance.choice(times)
        session = f"s{number // 20}"
        with escapes.watching(text, at):
            ann.search(text, as_of=at, since=chance.choice(times))
            ann.context(text, session=session, budget=chance.choice([0, 40, 1200]))
            ann.session(session).add(user(text, at=at, name=text[:9]))
            ann.remember(text, valid_from=at)


def test_filters(escapes, chance):
    conditions = [{"n": {"gte": 1, "lt": "2030-01-01"}}, {"NOT": [{"a.b": {"icontains": "x"}}]}]
    for_mem0 = {"user_id": {"in": ["ann"]}, "OR": [*conditions, {"run_id": "*"}, {"n": [1, 2]}]}
    for_items = {"n": {"$gt": 1, "$ne": None}, "a": {"b": {"$lte": "x"}}, "tags": ["a", {"$eq": 1}]}
    with opened() as memory:
        adapter, check = mem0.Memory(memory), memory._runtime.check
        values = [check.json(one, "") for one in ODD[:10]] + ["x", "9999-12-31", [1, "x"], {"b": 1}]
        for value in values:
            adapter.add("tea", user_id="ann", metadata={"n": value, "a": value}, infer=False)
        for _ in range(150 * ROUNDS):
            with escapes.watching(filters := mutated(for_mem0, chance, ODD_IN_PYTHON)):
                adapter.get_all(filters=filters)
            with escapes.watching(filters := mutated(for_items, chance)):
                passes = fields_test(check.json_object(filters, "filter"))
                assert {passes(dict.fromkeys(for_items, one)) for one in values} <= {True, False}


SAID = "My name is Ann. I moved to Bern last May. I work at Acme with Bo. Always salt the water."
ITEMS = {
    "facts": {"text": "Moved to Bern", "category": "user", "topic": "Home", "key": "home"}
    | {"since": "2024-05-01", "replaces": 1},
    "ended": {"known": 1},
    "profile": {"field": "name", "value": "Ann"},
    "entities": {"name": "Acme", "type": "company", "fact": "Ann works at Acme"},
    "edges": {"source": "user", "relation": "works_at", "target": "Acme"},
    "learnings": {"text": "Always salt the water"},
}


@pytest.mark.parametrize("source", [{"message": 1}, {"message": 1, "quote": SAID}])
def test_replies_to_our_own_prompts(escapes, chance, source):
    """A job keeps only the type of an error that is not ours, so its message shows an escape."""

    def answer(request):
        asked = request.schema["properties"] if request.schema else {}
        good = {name: [source | ITEMS[name]] for name in ITEMS if name in asked}
        good = good or {"verdicts": [{"pair": 1, "keep": "a"}], "memories": ["Lives in Bern"]}
        replies.append(text := json.dumps(mutated(good, chance, [*TIME_PIECES, SECRET])))
        if chance.random() < 0.2:
            text = damaged(text.encode(), chance).decode(errors="replace")
        return text

    replies = []
    with opened(model=ScriptedModel(default=answer)) as memory:
        for number in range(12 * ROUNDS):
            ann = memory.user(f"ann{number}")
            for ending in ("Rome", "Rome now"):
                ann.remember(f"Lives in the old town of {ending}")
            ann.session("s").add([user(SAID), assistant("Noted")] * 4)
            with escapes.watching(replies):
                failed = memory.flush().failed
                assert [job.error for job in failed if " " not in job.error] == []
                with suppress(WellkeptWarning):
                    memory.consolidate(user=ann.user, use_model=True)
                ann.context("Where do I live?")
                mem0.Memory(memory).add(SAID, user_id=ann.user)
            ann.erase()
            replies.clear()


CALL = {"name": "memory_search", "arguments": '{"query": "tea"}'}
RESPONSES = {
    "openai": {
        "choices": [
            {
                "finish_reason": "tool_calls",
                "message": assistant(
                    "Hm", reasoning="x", tool_calls=[{"id": "c", "function": CALL}]
                ),
            }
        ],
        "usage": {
            "prompt_tokens": 1,
            "completion_tokens": 1,
            "prompt_tokens_details": {"cached_tokens": 1},
        },
    },
    "anthropic": {
        "role": "assistant",
        "stop_reason": "tool_use",
        "content": [
            {"type": "thinking", "thinking": "Hm", "signature": "s"},
            {"type": "text", "text": "Looking"},
            {"type": "tool_use", "id": "c", "name": "memory_search", "input": {"query": "tea"}},
        ],
        "usage": {"input_tokens": 1, "output_tokens": 1, "iterations": [{"input_tokens": 1}]},
        "context_management": {
            "applied_edits": [{"cleared_input_tokens": 1, "cleared_tool_uses": 1}]
        },
    },
}


@pytest.mark.parametrize("form", RESPONSES)
def test_responses_of_the_apis(escapes, chance, form):
    with opened() as memory:
        for number in range(30 * ROUNDS):
            chat = Conversation(memory.user(str(number)), "s", format=form)
            chat.before("Tea?")
            with escapes.watching(response := mutated(RESPONSES[form], chance)):
                chat.after(response)
            with escapes.watching("the next request after", response):
                json.dumps(
                    [chat.before("More?"), *(chat.session.history(format=one) for one in RESPONSES)]
                )
