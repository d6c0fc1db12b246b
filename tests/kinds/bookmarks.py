"""Bookmarks: a whole kind of memory in one module. CONTRIBUTING.md explains it."""

from dataclasses import dataclass
from typing import Annotated

from wellkept._context.section import Section
from wellkept._core.kinds import RecordKind
from wellkept._core.payloads import Name, Payload
from wellkept._core.records import Record
from wellkept._kinds.declaration import Display, MemoryKind
from wellkept._kinds.routes import RouteGroup
from wellkept._runtime.access import Access
from wellkept._stores.base import Store
from wellkept._stores.results import as_result
from wellkept._tools.operation import Argument, operation


class BookmarkPayload(Payload, kw_only=True, frozen=True):
    url: Name


BOOKMARK = RecordKind(
    name="bookmark", payload=BookmarkPayload, searchable=True, search_heading="Bookmarks"
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Bookmark:
    id: str
    text: str
    url: str


class Bookmarks(Store):
    _store = "bookmarks"

    def add(self, text: str, url: str) -> Bookmark:
        """Keep a page's address, with a few words to find it by."""
        text = self._check.text(text, "text")
        payload = BookmarkPayload(url=self._check.text(url, "url"))
        with self._access.write("user") as writer:
            record = writer.create(BOOKMARK.name, text=text, payload=payload, searchable=True)
        return _to_bookmark(record)

    def get(self, id: str) -> Bookmark:
        return _to_bookmark(self._access.get(BOOKMARK.name, id))

    def move(self, id: str, url: str) -> Bookmark:
        """Give it another address."""
        payload = BookmarkPayload(url=self._check.text(url, "url"))
        with self._access.edit(BOOKMARK.name, id) as (writer, record):
            return _to_bookmark(writer.update(record, payload=payload))

    def list(self) -> list[Bookmark]:
        return [_to_bookmark(record) for record in self._access.find(BOOKMARK.name)]


def _to_bookmark(record: Record) -> Bookmark:
    return as_result(Bookmark, record, BOOKMARK.read(record))


@operation("write")
def save_bookmark(access: Access, text: Annotated[str, Argument("Its title.")], url: str) -> str:
    """Keep a page that the user wants to come back to."""
    return f"Saved as {Bookmarks(access).add(text, url).id}."


_SECTION = Section(
    title="Bookmarks",
    needs_kinds=(BOOKMARK.name,),
    search_limits=lambda _settings: {BOOKMARK.name: 3},
    candidates=lambda request: request.by_relevance(
        BOOKMARK.name, note=lambda record: BOOKMARK.read(record).url
    ),
)
_route = RouteGroup("Bookmarks", Bookmarks)

BOOKMARKS = MemoryKind(
    name="bookmarks",
    store=Bookmarks,
    records=[BOOKMARK],
    sections=[_SECTION],
    tools=[save_bookmark],
    routes=[_route("POST /bookmarks", Bookmarks.add), _route("GET /bookmarks/{id}", Bookmarks.get)],
    display={BOOKMARK: Display("link", "teal")},
)
