"""Which parameters to advise, which to try and which to drop. All of it is pure."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

from wellkept._core.records import Record
from wellkept._core.settings import Settings
from wellkept._stores.outcomes import VALUES, Score
from wellkept._stores.pooling import Pool, digest
from wellkept._stores.tool_memory.context import (
    ToolContext,
    overlap,
    query_terms,
    similarity,
    stored_context,
)

_LEAST_SIMILARITY = 0.5
_SAME_QUERY = 0.6  # share of terms in common
_KEPT_EACH_CALL = 0.99  # of an outcome's weight, so that a set that failed long ago gets a turn
_RECENT_SPAN = 5  # about how many outcomes a recent score stands for
_LOOSE_SPAN = 2  # how many outcomes another context's are worth


class Match(NamedTuple):
    pool: Pool
    similarity: float


def nearest(pools: Sequence[Pool], context: ToolContext) -> dict[str, Match]:
    """For each parameter set, its entry in the closest context.

    That one alone speaks for it, so a failure here is not outvoted by successes elsewhere.
    """
    matches = [Match(one, similarity(context, stored_context(one.record.data))) for one in pools]
    matches.sort(key=lambda one: (one.similarity, one.pool.tally.last))
    return {
        digest(one.pool.record.data["parameters"]): one
        for one in matches
        if one.similarity >= _LEAST_SIMILARITY
    }


def passes(score: Score, settings: Settings) -> bool:
    return score.recent >= settings.tool_advice_threshold and score.mean > 0


def advised(
    matches: Iterable[Match], query: str, given: Mapping[str, Any], settings: Settings
) -> Pool | None:
    """Of the sets that pass: the closest context, then the same query, then the best record.

    A set that has another value for a `given` parameter says nothing about this call.
    """

    def agrees(pool: Pool) -> bool:
        known = pool.record.data["parameters"]
        return all(known.get(name, value) == value for name, value in given.items())

    passing = [one for one in matches if passes(one.pool.score, settings) and agrees(one.pool)]
    closest = max((one.similarity for one in passing), default=0)
    asked = query_terms(query)

    def merit(pool: Pool) -> tuple[bool, float]:
        same_query = any(query_overlap(one, asked) >= _SAME_QUERY for one in pool.members)
        return same_query, pool.score.estimate

    return max((one.pool for one in passing if one.similarity == closest), key=merit, default=None)


def worked_for(record: Record) -> list[str]:
    """The example queries on which an entry succeeded, the latest last."""
    examples = record.data.get("private", {}).get("examples", ())
    return [one["query"] for one in examples if one["outcome"] == "success"]


def query_overlap(record: Record, asked: set[str]) -> float:
    return max((overlap(asked, query_terms(one)) for one in {*worked_for(record)}), default=0.0)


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


def surplus(entries: Sequence[tuple[Record, Score]], room: int) -> list[Record]:
    """The weakest entries beyond `room`. The latest fifth are safe, so newcomers get a chance."""
    latest_last = sorted(entries, key=lambda one: (one[0].data["tally"]["last"], one[0].serial))
    exposed = latest_last[: len(entries) - max(room // 5, 1)]
    exposed.sort(key=lambda one: one[1].estimate * one[1].recency)
    return [record for record, _ in exposed[: max(len(entries) - room, 0)]]


def _evidence(matches: Mapping[str, Match], settings: Settings) -> dict[str, tuple[float, float]]:
    """Successes and failures of each set, weighted by how many calls ago they were."""
    calls = sorted(
        (at, key, VALUES[outcome])
        for key, match in matches.items()
        if match.similarity == 1
        for member in match.pool.members
        for at, outcome, _ in member.data["history"]
    )
    gains, weights = dict.fromkeys(matches, 0.0), dict.fromkeys(matches, 0.0)
    for age, (_, key, value) in enumerate(reversed(calls)):
        gains[key] += value * _KEPT_EACH_CALL**age
        weights[key] += _KEPT_EACH_CALL**age
    evidence = {}
    for key, (pool, closeness) in matches.items():
        weight, rate = weights[key], pool.score.recent
        if closeness < 1:
            weight = min(pool.score.count, _LOOSE_SPAN) * closeness
        elif weight and (passes(pool.score, settings) or rate * weight >= gains[key]):
            rate = gains[key] / weight
        else:  # it has got worse, so its longer record no longer speaks for it
            weight = min(weight, _RECENT_SPAN)
        weight *= pool.score.recency
        evidence[key] = (rate * weight, max(1 - rate, 0) * weight)
    return evidence
