"""Which parameters to advise, which to try and which to drop. All of it is pure."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from random import Random
from typing import Any, NamedTuple

from wellkept._core.plain import digest
from wellkept._core.records import Record
from wellkept._core.settings import Settings
from wellkept._stores.outcomes import VALUES, Score
from wellkept._stores.tool_memory.context import ToolContext, overlap, query_terms, similarity
from wellkept._stores.tool_memory.payloads import TOOL_ENTRY, EntryGroup, ToolEntryPayload

_LEAST_SIMILARITY = 0.5
_SAME_QUERY = 0.6  # share of terms in common
_KEPT_EACH_CALL = 0.99  # of an outcome's weight, so that a set that failed long ago gets a turn
_RECENT_SPAN = 5  # about how many outcomes a recent score stands for
_OTHER_CONTEXT_SPAN = 2  # how many outcomes another context's are worth


class Match(NamedTuple):
    entry: EntryGroup
    similarity: float


def nearest(entries: Sequence[EntryGroup], context: ToolContext) -> dict[str, Match]:
    """For each parameter set, its entry in the closest context.

    Only that entry counts, so a failure here is not outvoted by successes elsewhere.
    """
    matches = [Match(entry, similarity(context, entry.payload.context)) for entry in entries]
    matches.sort(key=lambda match: (match.similarity, match.entry.stats.last))
    return {
        digest(match.entry.payload.parameters): match
        for match in matches
        if match.similarity >= _LEAST_SIMILARITY
    }


def passes(score: Score, settings: Settings) -> bool:
    return score.recent >= settings.tool_advice_threshold and score.mean > 0


def advised(
    matches: Iterable[Match], query: str, given: Mapping[str, Any], settings: Settings
) -> EntryGroup | None:
    """Of the sets that pass: the closest context, then the same query, then the best record.

    A set that has another value for a `given` parameter says nothing about this call.
    """

    def agrees(entry: EntryGroup) -> bool:
        known = entry.payload.parameters
        return all(known.get(name, value) == value for name, value in given.items())

    passing = [
        match for match in matches if passes(match.entry.score, settings) and agrees(match.entry)
    ]
    closest = max((match.similarity for match in passing), default=0)
    asked = query_terms(query)

    def preference(entry: EntryGroup) -> tuple[bool, float]:
        same_query = any(query_overlap(member, asked) >= _SAME_QUERY for member in entry.members)
        return same_query, entry.score.estimate

    closest_entries = (match.entry for match in passing if match.similarity == closest)
    return max(closest_entries, key=preference, default=None)


def query_overlap(entry: ToolEntryPayload, asked: set[str]) -> float:
    """The share of terms in common with the most similar query on which the entry succeeded."""
    overlaps = (overlap(asked, query_terms(query)) for query in entry.successful_queries())
    return max(overlaps, default=0.0)


def explored(
    options: Sequence[Mapping[str, Any]],
    matches: Mapping[str, Match],
    settings: Settings,
    random: Random,
) -> Mapping[str, Any]:
    """Thompson sampling: draw a plausible success rate for each option, and take the highest."""
    evidence = _evidence(matches, settings)

    def draw(option: Mapping[str, Any]) -> float:
        wins, losses = evidence.get(digest(option), (0.0, 0.0))
        return random.betavariate(1 + wins, 1 + losses)

    return max(options, key=draw)


def entries_to_drop(entries: Sequence[Record], now: datetime, settings: Settings) -> list[Record]:
    """The weakest entries beyond the limit. The latest fifth are safe, so new ones get a chance."""

    def strength(entry: Record) -> float:
        score = TOOL_ENTRY.read(entry).stats.score(now, settings)
        return score.estimate * score.recency

    room = settings.tool_entries
    by_age = sorted(entries, key=lambda entry: (TOOL_ENTRY.read(entry).stats.last, entry.serial))
    droppable = by_age[: len(entries) - max(room // 5, 1)]
    return sorted(droppable, key=strength)[: max(len(entries) - room, 0)]


def _evidence(matches: Mapping[str, Match], settings: Settings) -> dict[str, tuple[float, float]]:
    """Successes and failures of each set, weighted by how many calls ago they were."""
    calls = sorted(
        (at, key, VALUES[outcome])
        for key, match in matches.items()
        if match.similarity == 1
        for member in match.entry.members
        for at, outcome, _ in member.history
    )
    gains, weights = dict.fromkeys(matches, 0.0), dict.fromkeys(matches, 0.0)
    for age, (_, key, value) in enumerate(reversed(calls)):
        gains[key] += value * _KEPT_EACH_CALL**age
        weights[key] += _KEPT_EACH_CALL**age
    evidence = {}
    for key, (entry, closeness) in matches.items():
        weight, rate = weights[key], entry.score.recent
        if closeness < 1:
            weight = min(entry.score.count, _OTHER_CONTEXT_SPAN) * closeness
        elif weight and (passes(entry.score, settings) or rate * weight >= gains[key]):
            rate = gains[key] / weight
        else:  # it has got worse, so only its recent outcomes count
            weight = min(weight, _RECENT_SPAN)
        weight *= entry.score.recency
        evidence[key] = (rate * weight, max(1 - rate, 0) * weight)
    return evidence
