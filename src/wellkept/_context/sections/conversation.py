"""Past messages and summaries for a message."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial

from wellkept._context.candidates import TITLE_OF_KIND, ContextCandidate, candidate_for, in_order
from wellkept._context.section import Section, SectionRequest
from wellkept._core.records import Record
from wellkept._language.cues import Asks, what_is_asked
from wellkept._recall.request import Ranked
from wellkept._runtime.access import Access
from wellkept._stores.paging import newest_first, oldest_first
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


def _messages(request: SectionRequest) -> Iterator[ContextCandidate]:
    if "recent" in request.intents:
        yield from in_order(_latest(request), "the intent 'recent'", _RECENT_WEIGHT)
    hits = sorted(
        request.relevant.get("message", ()), key=partial(_odds, request.now), reverse=True
    )
    found = request.by_relevance("message", hits)
    yield from found
    if Asks.OF_ASSISTANT in what_is_asked(request.message[-_READ_CHARS:]):
        for candidate, hit in zip(found[:_ANSWERED], hits, strict=False):
            if reply := _reply_to(request, hit.record):
                yield candidate_for(reply, "the reply to a relevant question", candidate.rank + 0.5)


def _reply_to(request: SectionRequest, question: Record) -> Record | None:
    if MESSAGE.read(question).role != "user":
        return None
    next_few = oldest_first("position", _REPLY_READ)
    after = request.access.find(
        "message",
        question.audience,
        parent=question.parent,
        min_position=question.position + 1,
        **next_few,
    )
    spoken = [*filter(_is_spoken, after)]
    return spoken[0] if spoken and MESSAGE.read(spoken[0]).role == "assistant" else None


def _is_spoken(message: Record) -> bool:
    return bool(message.text.strip()) and MESSAGE.read(message).role != "tool"


def _odds(now: datetime, hit: Ranked) -> float:
    """A live conversation mostly goes on from the latest talk on its subject."""
    age = max(now - hit.record.valid_from, timedelta())
    has_substance = MESSAGE.read(hit.record).role == "assistant" and len(hit.record.text) > _LONG
    newness = _NEWNESS_LIFT / (1 + age / _STILL_NEW)
    return sum(hit.signals.values()) + newness + _REPLY_LIFT * has_substance


def _latest(request: SectionRequest) -> list[Record]:
    """The last things said, apart from the question itself."""
    access, last_few = request.access, newest_first("position", _RECENT_READ)
    latest = newest_first("valid_from", _RECENT_SESSIONS)
    newest = [
        message
        for session in access.find("session", _conversations(access), **latest)
        for message in access.find("message", session.audience, parent=session.key, **last_few)
    ]
    newest.sort(key=lambda message: (message.valid_from, message.serial), reverse=True)
    spoken = filter(_is_spoken, newest)
    return [one for one in spoken if one.text.strip() != request.message][:_RECENT_MESSAGES]


def _conversations(access: Access) -> object:
    """In a scope that keeps to its project, "last time" is the last time in that project."""
    return access.own if access.own.project else "user"


def _summaries(request: SectionRequest) -> Iterator[ContextCandidate]:
    for candidate in request.by_relevance("summary", weight=0.5):
        # This session's history has its own recap.
        if candidate.hit and candidate.hit.record.parent != request.session:
            yield candidate
    if "recent" in request.intents:
        summary = request.access.first(
            "summary", _conversations(request.access), order="valid_from", descending=True
        )
        if summary and summary.text and summary.parent != request.session:
            yield candidate_for(summary, "the intent 'recent'", _RECENT_MESSAGES)


MESSAGES = Section(
    title=TITLE_OF_KIND["message"],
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
