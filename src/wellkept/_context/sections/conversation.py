"""Past messages and summaries for a message."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from wellkept._context.candidates import ContextCandidate, candidate_for
from wellkept._context.section import ContextRequest, Section
from wellkept._core.records import Record
from wellkept._language.cues import Asks, what_is_asked
from wellkept._recall.request import Ranked
from wellkept._runtime.access import Access
from wellkept._stores.sessions.stored import MESSAGE

_ANSWERED = 3  # of the best hits bring their replies
_REPLY_READ = 6
_READ_CHARS = 4000
_NEWNESS_LIFT = 1.0  # in log-odds
_REPLY_LIFT = 0.7  # likewise; in shared work, the plans and drafts are in the long replies
_LONG = 320  # characters
_STILL_NEW = timedelta(days=14)
_RECENT_MESSAGES = 6
_RECENT_SESSIONS = 5
_RECENT_READ = 30
_RECENT_WEIGHT = 1.5


def _messages(request: ContextRequest) -> Iterator[ContextCandidate]:
    latest = _latest(request) if "recent" in request.intents else []
    for place, message in enumerate(latest, start=1):
        yield candidate_for(message, "the intent 'recent'", place / _RECENT_WEIGHT)
    hits = sorted(
        request.relevant.get("message", ()), key=partial(_odds, request.now), reverse=True
    )
    found = replace(request, relevant={"message": hits}).by_relevance("message")
    yield from found
    if Asks.OF_ASSISTANT in what_is_asked(request.message[-_READ_CHARS:]):
        for candidate, hit in zip(found[:_ANSWERED], hits, strict=False):
            if reply := _reply_to(request, hit.record):
                yield candidate_for(reply, "the reply to a relevant question", candidate.rank + 0.5)


def _reply_to(request: ContextRequest, question: Record) -> Record | None:
    if MESSAGE.read(question).role != "user":
        return None
    after = request.access.find(
        "message",
        question.audience,
        parent=question.parent,
        min_position=question.position + 1,
        order="position",
        limit=_REPLY_READ,
    )
    spoken = [
        record for record in after if record.text.strip() and MESSAGE.read(record).role != "tool"
    ]
    return spoken[0] if spoken and MESSAGE.read(spoken[0]).role == "assistant" else None


def _odds(now: datetime, hit: Ranked) -> float:
    """A live conversation mostly goes on from the latest talk on its subject."""
    age = max(now - hit.record.valid_from, timedelta())
    has_substance = MESSAGE.read(hit.record).role == "assistant" and len(hit.record.text) > _LONG
    newness = _NEWNESS_LIFT / (1 + age / _STILL_NEW)
    return sum(hit.signals.values()) + newness + _REPLY_LIFT * has_substance


def _latest(request: ContextRequest) -> list[Record]:
    """The last things said, apart from the question itself."""
    access = request.access
    sessions = access.find(
        "session",
        _conversations(access),
        order="valid_from",
        descending=True,
        limit=_RECENT_SESSIONS,
    )
    newest = [
        message
        for session in sessions
        for message in access.find(
            "message",
            session.audience,
            parent=session.key,
            order="position",
            descending=True,
            limit=_RECENT_READ,
        )
    ]
    newest.sort(key=lambda message: (message.valid_from, message.serial), reverse=True)
    spoken = (one for one in newest if one.text.strip() and one.data["role"] != "tool")
    return [one for one in spoken if one.text.strip() != request.message][:_RECENT_MESSAGES]


def _conversations(access: Access) -> object:
    """In a scope that keeps to its project, "last time" is the last time in that project."""
    return access.own if access.own.project else "user"


def _summaries(request: ContextRequest) -> Iterator[ContextCandidate]:
    for candidate, hit in zip(
        request.by_relevance("summary", weight=0.5),
        request.relevant.get("summary", ()),
        strict=True,
    ):
        if hit.record.parent != request.session:  # this session's history has its own recap
            yield candidate
    if "recent" in request.intents:
        summary = request.access.first(
            "summary", _conversations(request.access), order="valid_from", descending=True
        )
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
