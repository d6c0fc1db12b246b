"""One module and one registration put a kind of memory into every part of the library."""

import asyncio
import io
import json
import re
from dataclasses import replace
from typing import Literal

import pytest
from starlette.testclient import TestClient

from tests.kinds.bookmarks import BOOKMARK, BOOKMARKS, BookmarkPayload
from wellkept import AsyncMemory, Settings
from wellkept._core.payloads import Payload
from wellkept._kinds import MEMORY_KINDS
from wellkept._kinds.registry import KINDS, register
from wellkept._runtime.access import access_of
from wellkept._server.inspector.page import PAGE_FILES
from wellkept.errors import InvalidInput, NotFound, StoreDisabled
from wellkept.server import create_app

TITLE, URL = "Sourdough starter guide", "https://example.com/bread"


@pytest.fixture(autouse=True)
def _registered():
    register([*MEMORY_KINDS, BOOKMARKS])
    yield
    register(MEMORY_KINDS)


@pytest.fixture
def bookmark(alice):
    return alice.bookmarks.add(TITLE, URL)


def exported(scope, **options):
    return "".join(scope.export(**options))


def test_search_finds_it_for_its_user_alone(alice, bob, bookmark):
    assert [(hit.id, hit.kind) for hit in alice.search("sourdough")] == [(bookmark.id, "bookmark")]
    assert [hit.id for hit in alice.search("sourdough", kinds=["bookmark"])] == [bookmark.id]
    assert [record.id for record in alice.records.list().items] == [bookmark.id]
    assert bob.search("sourdough") == []


def test_the_search_tool_lists_it_under_its_heading(alice, bookmark):
    answer = alice.tools().call("memory_search", {"query": "sourdough"}).content
    assert "Bookmarks" in answer and bookmark.id in answer and "bookmarks 1" in answer


def test_it_is_changed_and_listed_by_its_user_alone(alice, bob, bookmark):
    moved = alice.bookmarks.move(bookmark.id, "https://example.com/rye")
    assert moved == replace(bookmark, url="https://example.com/rye")
    with pytest.raises(NotFound):
        bob.bookmarks.move(bookmark.id, URL)
    assert (alice.bookmarks.list(), bob.bookmarks.list()) == ([moved], [])


def test_the_context_shows_it_under_its_heading(alice, bookmark):
    context = alice.context("Where is that sourdough starter guide?")
    line = context.text.split("## Bookmarks\n")[1].splitlines()[0]
    assert line.startswith(f"[{bookmark.id}] ")
    assert TITLE in line
    assert URL in line


def test_it_is_exported_and_restored(memory, alice, bookmark):
    assert TITLE in exported(alice, format="markdown").split("### Bookmark")[1]
    elsewhere = memory.user("alice", "other")
    report = elsewhere.import_(io.BytesIO(exported(alice).encode()), name="export.jsonl")
    assert report.added == {"bookmark": 1}
    (hit,) = elsewhere.search("sourdough")
    assert elsewhere.bookmarks.get(hit.id) == replace(bookmark, id=hit.id)


def test_restore_checks_it_against_its_payload(alice, bob, bookmark):
    damaged = exported(alice).replace(json.dumps(URL), "7")
    with pytest.raises(InvalidInput, match=r"'data\.url' is wrong"):
        bob.import_(io.BytesIO(damaged.encode()), name="export.jsonl")
    assert bob.search("sourdough") == []


@pytest.mark.parametrize(
    "fields",
    [{"payload": BookmarkPayload(url=7)}, {"payload": BookmarkPayload(url="")}, {"data": {}}],
)
def test_a_write_checks_it_against_its_payload(alice, bookmark, fields):
    before = exported(alice).splitlines()[1:]
    refusal = r"The bookmark cannot be stored: 'data\.url' is wrong"
    with access_of(alice).write() as writer:
        with pytest.raises(InvalidInput, match=refusal):
            writer.create("bookmark", text="Rye", searchable=True, **fields)
        with pytest.raises(InvalidInput, match=refusal):
            writer.update(writer.first("bookmark"), text="Rye", **fields)
    assert exported(alice).splitlines()[1:] == before
    assert alice.bookmarks.get(bookmark.id) == bookmark


class ShelvedPayload(Payload, kw_only=True, frozen=True):
    shelf: Literal["work", "home"] = "home"
    visits: dict[int, int] = {}  # JSON turns these keys into text


@pytest.mark.parametrize(("name", "value"), [("shelf", "my diary"), ("visits", {2024: 3})])
def test_a_refused_write_names_the_field_but_not_its_value(alice, name, value):
    records = [replace(BOOKMARK, payload=ShelvedPayload)]
    register([*MEMORY_KINDS, replace(BOOKMARKS, records=records)])
    with pytest.raises(InvalidInput) as refused, access_of(alice).write() as writer:
        writer.create("bookmark", payload=ShelvedPayload(**{name: value}))
    assert f"'data.{name}' is wrong" in str(refused.value)
    assert not re.search("diary|2024", str(refused.value))


def test_a_damaged_one_does_not_stop_its_authors_erase(memory):
    alice, bob = (memory.user(name, project="bakery") for name in ("alice", "bob"))
    with access_of(alice).write("project") as writer:
        record = writer.create("bookmark", text=TITLE, payload=BookmarkPayload(url=URL))
        writer.tables.records.update(record, replace(record, data={"url": 7}))
    alice.erase(keep_shared=True)
    assert bob.records.get(record.id).author is None


def test_it_is_forgotten_and_erased(alice, bookmark):
    alice.forget(alice.bookmarks.add("Rye", URL).id)
    assert alice.erase() == {"bookmark": 1}
    assert alice.search("sourdough") == []
    with pytest.raises(NotFound):
        alice.bookmarks.get(bookmark.id)


def test_its_tool_is_offered_and_its_writes_send_events(memory, alice):
    events = []
    memory.events.subscribe(events.append)
    result = alice.tools().call("save_bookmark", {"text": TITLE, "url": URL})
    (event,) = events
    assert (event.name, event.kind) == ("memory_created", "bookmark")
    assert result.content == f"Saved as {event.id}."


def test_it_is_served_over_http_and_known_to_the_inspector(memory):
    headers = {"authorization": f"Bearer {memory.keys.create('acme', user='alice')[0]}"}
    client = TestClient(create_app(memory), base_url="http://localhost", headers=headers)
    saved = client.post("/v1/bookmarks", json={"text": TITLE, "url": URL}).json()
    assert client.get(f"/v1/bookmarks/{saved['id']}").json() == {**saved, "text": TITLE, "url": URL}
    assert client.post("/v1/bookmarks", json={"text": TITLE}).status_code == 422
    assert client.post("/v1/tools/save_bookmark", json={"text": "Rye", "url": URL}).is_success
    script = client.get("/inspector/core/declared-kinds.js").text
    declared = json.loads(script.removeprefix("export default ").removesuffix(";"))
    assert "bookmark" in declared["searchable"]
    assert declared["displays"]["bookmark"]["icon"] == "link"


def test_its_store_can_be_awaited(url):
    async def run():
        async with AsyncMemory(url, embedder=None) as memory:
            bookmarks = memory.user("alice").bookmarks
            return await bookmarks.get((await bookmarks.add(TITLE, URL)).id)

    assert asyncio.run(run()).url == URL


def test_it_can_be_switched_off(open_memory, bookmark):
    alice = open_memory(disabled_stores={"bookmarks"}).user("alice")
    assert alice.search("sourdough") == []
    assert alice.context("sourdough starter guide").text == ""
    assert "save_bookmark" not in alice.tools().names
    with pytest.raises(StoreDisabled):
        alice.bookmarks.get(bookmark.id)


def test_without_the_registration_it_is_unknown(alice):
    register(MEMORY_KINDS)
    assert not hasattr(alice, "bookmarks")
    with pytest.raises(InvalidInput):
        Settings(disabled_stores={"bookmarks"})


@pytest.mark.parametrize("repeated", ["records", "tools", "routes"])
def test_a_name_that_is_taken_is_refused_and_changes_nothing(repeated):
    parts = {"records": (), "tools": (), "routes": (), repeated: getattr(BOOKMARKS, repeated)}
    with pytest.raises(ValueError, match=r"Two .* are named"):
        register([*MEMORY_KINDS, BOOKMARKS, replace(BOOKMARKS, name="copies", **parts)])
    assert list(KINDS.values()) == [*MEMORY_KINDS, BOOKMARKS]


def test_every_display_names_an_icon_a_tone_and_a_route_that_exist():
    icons = PAGE_FILES["/inspector/vendor/lucide/icons.js"].read_text("utf-8")
    styles = "".join(f.read_text("utf-8") for f in PAGE_FILES.values() if f.suffix == ".css")
    for kind in KINDS.values():
        for display in kind.display.values():
            assert re.search(rf'\b{display.icon}"?:', icons), display
            assert display.tone == "slate" or f'data-tone="{display.tone}"' in styles, display
            assert display.retract_path in (None, *(route.path for route in kind.routes))
