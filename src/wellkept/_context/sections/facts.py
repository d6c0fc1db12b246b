"""Facts for a message: by relevance, by intent and by topic."""

from collections.abc import Iterator

from wellkept._context.candidates import SURPLUS_PINS, ContextCandidate, candidate_for, split_pins
from wellkept._context.section import ContextRequest, Section
from wellkept._core import labels
from wellkept._stores.facts.fact import PINNED, hint

_RELATED_TOPICS = 3
_TOPIC_WEIGHT = 0.25
_RECENT_WEIGHT = 0.5


def _facts(request: ContextRequest) -> Iterator[ContextCandidate]:
    yield from request.by_relevance("fact")
    yield from _shared_pins(request)
    access, settings = request.access, request.access.settings
    for name, intent in request.intents.items():
        if not intent.categories:
            continue
        identity = name == "identity"
        facts = access.find(
            "fact",
            "user" if identity else None,  # a teammate's identity is not the user's
            label=[make(one) for one in intent.categories for make in (labels.category, hint)],
            valid_at=request.now,
            order="importance",
            descending=True,
            limit=settings.identity_facts if identity else settings.relevant_facts,
        )
        for place, fact in enumerate(facts, start=1):
            yield candidate_for(fact, f"the intent '{name}'", place)
    if "recent" in request.intents:
        facts = access.find(
            "fact",
            valid_at=request.now,
            order="recorded_at",
            descending=True,
            limit=settings.recent_facts,
        )
        for place, fact in enumerate(facts, start=1):
            yield candidate_for(fact, "the intent 'recent'", place / _RECENT_WEIGHT)


def _shared_pins(request: ContextRequest) -> Iterator[ContextCandidate]:
    """Pinned facts that are shared. Others can write them, so they stay out of the core."""
    access = request.access
    for audience in access.readable:
        if audience.visibility != "user":
            facts = access.find(
                "fact",
                audience.visibility,
                label=PINNED,
                valid_at=request.now,
                order="importance",
                descending=True,
                limit=access.settings.core_facts + SURPLUS_PINS,
            )
            facts, surplus = split_pins(facts, access.settings.core_facts)
            request.omitted.extend(surplus)
            for place, fact in enumerate(facts, start=1):
                yield candidate_for(fact, "pinned", place)


def _topics(request: ContextRequest) -> Iterator[ContextCandidate]:
    hits = request.relevant.get("fact", ())
    topics = dict.fromkeys(hit.record.parent for hit in hits if hit.record.parent)
    found = {hit.record.id for hit in hits}
    place = 0
    for topic in list(topics)[:_RELATED_TOPICS]:
        for fact in request.access.find(
            "fact",
            parent=topic,
            valid_at=request.now,
            order="valid_from",
            descending=True,
            limit=request.access.settings.topic_entries,
        ):
            if fact.id not in found:
                place += 1
                reason = "among the latest in a related topic"
                yield candidate_for(fact, reason, place / _TOPIC_WEIGHT, note=fact.data["topic"])


FACTS = Section(
    title="Facts",
    position=100,
    needs_kinds=("fact",),
    candidates=_facts,
    search_limits=lambda settings: {"fact": settings.relevant_facts},
)
TOPICS = Section(title="Related topics", position=150, needs_kinds=("fact",), candidates=_topics)
