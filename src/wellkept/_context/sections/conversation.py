"""Past messages and summaries for a message."""

from collections.abc import Iterator, Sequence

from wellkept._context.offers import Offer, Section, Turn
from wellkept._core import labels
from wellkept._core.records import Record
from wellkept._runtime.access import Access

OUTDATED = "outdated: this has since changed"

_CHANGING_KINDS = ("fact", "edge", "entity_fact")
_RECENT_MESSAGES = 6
_RECENT_SESSIONS = 5
_RECENT_READ = 30
_RECENT_WEIGHT = 1.5


def outdated(access: Access, messages: Sequence[Record]) -> set[str]:
    """The ids of the messages that a fact came from, where that fact no longer holds."""
    if not messages or not access.may_have(*_CHANGING_KINDS):
        return set()
    now = access.runtime.now()
    derived = access.find(None, label=[labels.derived_from(one.id) for one in messages])
    closed = (one for one in derived if one.valid_to and one.valid_to <= now and _is_news(one))
    return {source for record in closed for source in record.data.get("sources", ())}


def _is_news(closed: Record) -> bool:
    """Whether a record closed because the world changed, and not because it was merged."""
    is_merged = closed.kind == "entity_fact" and "replaced_by" in closed.data
    return closed.kind in _CHANGING_KINDS and not is_merged


def _messages(turn: Turn) -> Iterator[Offer]:
    latest = _latest(turn) if "recent" in turn.intents else []
    hits = [hit.record for hit in turn.relevant.get("message", ())]
    stale = outdated(turn.access, [*latest, *hits])

    def note(message: Record) -> str:
        return OUTDATED if message.id in stale else ""

    for place, message in enumerate(latest, start=1):
        yield turn.offer(message, "the intent 'recent'", place / _RECENT_WEIGHT, note=note(message))
    yield from turn.by_relevance("message", note=note)


def _latest(turn: Turn) -> list[Record]:
    """The last things said, apart from the question itself."""
    access = turn.access
    sessions = access.find(
        "session", "user", order="valid_from", descending=True, limit=_RECENT_SESSIONS
    )
    newest = [
        message
        for session in sessions
        for message in access.find(
            "message",
            "user",
            parent=session.key,
            order="position",
            descending=True,
            limit=_RECENT_READ,
        )
    ]
    newest.sort(key=lambda message: (message.valid_from, message.serial), reverse=True)
    spoken = (one for one in newest if one.searchable and one.data["role"] != "tool")
    return [one for one in spoken if one.text.strip() != turn.message][:_RECENT_MESSAGES]


def _summaries(turn: Turn) -> Iterator[Offer]:
    for offer, hit in zip(
        turn.by_relevance("summary", weight=0.5), turn.relevant.get("summary", ()), strict=True
    ):
        if hit.record.parent != turn.session:  # this session's history has its own recap
            yield offer
    if "recent" in turn.intents:
        summary = turn.access.first("summary", "user", order="valid_from", descending=True)
        if summary and summary.text and summary.parent != turn.session:
            yield turn.offer(summary, "the intent 'recent'", _RECENT_MESSAGES)


MESSAGES = Section(
    title="Past messages",
    store="sessions",
    needs=("message",),
    offers=_messages,
    searches=lambda settings: {"message": settings.recalled_messages},
)
SUMMARIES = Section(
    title="Summaries",
    store="summaries",
    needs=("summary",),
    offers=_summaries,
    searches=lambda _: {"summary": 2},
)
