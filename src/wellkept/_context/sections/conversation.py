"""Past messages and summaries for a message."""

from collections.abc import Iterator, Sequence

from wellkept._context.candidates import ContextCandidate, candidate_for
from wellkept._context.section import ContextRequest, Section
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


def _messages(request: ContextRequest) -> Iterator[ContextCandidate]:
    latest = _latest(request) if "recent" in request.intents else []
    hits = [hit.record for hit in request.relevant.get("message", ())]
    stale = outdated(request.access, [*latest, *hits])

    def note(message: Record) -> str:
        return OUTDATED if message.id in stale else ""

    for place, message in enumerate(latest, start=1):
        yield candidate_for(
            message, "the intent 'recent'", place / _RECENT_WEIGHT, note=note(message)
        )
    yield from request.by_relevance("message", note=note)


def _latest(request: ContextRequest) -> list[Record]:
    """The last things said, apart from the question itself."""
    access = request.access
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
    return [one for one in spoken if one.text.strip() != request.message][:_RECENT_MESSAGES]


def _summaries(request: ContextRequest) -> Iterator[ContextCandidate]:
    for candidate, hit in zip(
        request.by_relevance("summary", weight=0.5),
        request.relevant.get("summary", ()),
        strict=True,
    ):
        if hit.record.parent != request.session:  # this session's history has its own recap
            yield candidate
    if "recent" in request.intents:
        summary = request.access.first("summary", "user", order="valid_from", descending=True)
        if summary and summary.text and summary.parent != request.session:
            yield candidate_for(summary, "the intent 'recent'", _RECENT_MESSAGES)


MESSAGES = Section(
    title="Past messages",
    position=800,
    needs_kinds=("message",),
    candidates=_messages,
    search_limits=lambda settings: {"message": settings.recalled_messages},
)
SUMMARIES = Section(
    title="Summaries",
    position=750,
    needs_kinds=("summary",),
    candidates=_summaries,
    search_limits=lambda _: {"summary": 2},
)
