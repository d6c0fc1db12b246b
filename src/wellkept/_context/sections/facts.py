"""Facts for a message: by relevance, by intent and by topic."""

from collections.abc import Iterator

from wellkept._context.candidates import TITLE_OF_KIND, ContextCandidate, candidate_for, in_order
from wellkept._context.core import most_important, pinned_facts
from wellkept._context.section import Section, SectionRequest
from wellkept._core import labels
from wellkept._core.records import Visibility
from wellkept._stores.facts.fact import hint
from wellkept._stores.paging import newest_first

_RELATED_TOPICS = 3
_TOPIC_WEIGHT = 0.25
_RECENT_WEIGHT = 0.5


def _facts(request: SectionRequest) -> Iterator[ContextCandidate]:
    yield from request.by_relevance("fact")
    yield from _shared_pins(request)
    access, settings = request.access, request.access.settings
    for name, intent in request.intents.items():
        if not intent.categories:
            continue
        identity = name == "identity"
        visibility: Visibility | None = "user" if identity else None  # not a teammate's identity
        wanted = [make(one) for one in intent.categories for make in (labels.category, hint)]
        limit = settings.identity_facts if identity else settings.relevant_facts
        facts = most_important(access, visibility, wanted, request.now, limit)
        yield from in_order(facts, f"the intent '{name}'")
    if "recent" in request.intents:
        latest = newest_first("recorded_at", settings.recent_facts)
        facts = access.find("fact", valid_at=request.now, **latest)
        yield from in_order(facts, "the intent 'recent'", _RECENT_WEIGHT)


def _shared_pins(request: SectionRequest) -> Iterator[ContextCandidate]:
    """Pinned facts that are shared. Others can write them, so they stay out of the core."""
    for audience in request.access.readable:
        if audience.visibility != "user":
            facts, surplus = pinned_facts(request.access, audience.visibility, request.now)
            request.omitted.extend(surplus)
            yield from in_order(facts, "pinned")


def _topics(request: SectionRequest) -> Iterator[ContextCandidate]:
    hits = request.relevant.get("fact", ())
    topics = dict.fromkeys(hit.record.parent for hit in hits if hit.record.parent)
    found = {hit.record.id for hit in hits}
    latest, place = newest_first("valid_from", request.access.settings.topic_entries), 0
    for topic in list(topics)[:_RELATED_TOPICS]:
        for fact in request.access.find("fact", parent=topic, valid_at=request.now, **latest):
            if fact.id not in found:
                place += 1
                reason = "among the latest in a related topic"
                yield candidate_for(fact, reason, place / _TOPIC_WEIGHT, note=fact.data["topic"])


FACTS = Section(
    title=TITLE_OF_KIND["fact"],
    position=100,
    needs_kinds=("fact",),
    candidates=_facts,
    search_limits=lambda settings: {"fact": settings.relevant_facts},
)
TOPICS = Section(title="Related topics", position=150, needs_kinds=("fact",), candidates=_topics)
