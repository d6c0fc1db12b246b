"""Asking a mirror for the entries that are worth ranking."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wellkept._storage.connection import audience_key, placeholders
from wellkept._storage.entries import Entry
from wellkept._storage.postgres.mirror import Mirror, array, half_vector

_FEW = 2000  # so few rows are compared one by one; an index would lose them among the rest
_SHORTLIST = 5  # times as many as are wanted
_MOST_POSTINGS = 12_000
_MOST_SPEAKERS = 1000
_LARGEST_EF_SEARCH = 1000
_DAY = 86_400_000_000

Clause = tuple[str, list[object]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Group:
    """The rows from which some are wanted. Times are in microseconds."""

    kinds: Sequence[str]
    count: int
    now: int
    valid_at: int
    since: int | None
    until: int | None
    session: int | None
    labels: Sequence[int]
    exclude_ids: Iterable[str]
    days: Sequence[tuple[int, int]] = ()  # said on or telling of a day in one of these ranges

    def condition(self) -> Clause:
        kinds = f"kind IN ({placeholders(self.kinds)})"
        parts, values = [kinds], list[object](self.kinds)
        for part, value in (
            ("expires_at > ?", self.now),
            ("valid_to > ?", self.valid_at),
            ("valid_from >= ?", self.since),
            ("valid_from <= ?", self.until),
            ("session = ?", self.session),
            ("terms @> ?", array(self.labels) if self.labels else None),
            ("id <> ALL (string_to_array(?, ' '))", " ".join(self.exclude_ids) or None),
        ):
            if value is not None:
                parts.append(part)
                values.append(value)
        if self.days:
            within = ["valid_from BETWEEN ? AND ? OR told BETWEEN ? AND ?"] * len(self.days)
            parts.append(f"({' OR '.join(within)})")
            for first, last in self.days:
                values += [first * _DAY, (last + 1) * _DAY, first, last]
        return " AND ".join(parts), values


class QueryTerms(NamedTuple):
    weights: Mapping[int, float]  # of term hashes
    counts: Mapping[int, int]
    mean_length: float
    vector: NDArray[np.float32] | None
    speakers: Sequence[bytes]  # whose words are favoured
    assistant: float  # the favour that an assistant's words get
    days: Sequence[tuple[int, int]]  # rows are favoured by their nearness to these ranges


def term_counts(mirror: Mirror, terms: Iterable[int]) -> dict[int, int]:
    sql = f"SELECT term, records FROM {mirror.name}_counts WHERE term = ANY (?)"
    return dict(mirror.db.rows(sql, [array(terms)]))


def speakers(mirror: Mirror) -> list[bytes]:
    """Steps through the index from one name to the next."""
    after = f"SELECT speaker FROM {mirror.name}_rows WHERE speaker > name ORDER BY 1 LIMIT 1"
    rows = mirror.db.rows(
        f"WITH RECURSIVE names (name) AS (SELECT ''::bytea UNION ALL SELECT ({after}) FROM names "
        f"WHERE name IS NOT NULL) SELECT name FROM names WHERE name <> '' LIMIT {_MOST_SPEAKERS}"
    )
    return [name for (name,) in rows]


def best(mirror: Mirror, groups: Sequence[Group], query: QueryTerms) -> set[int]:
    """The serials of each group's best rows by words, and of its best by meaning."""
    breadth = _SHORTLIST * max((group.count for group in groups), default=1)
    mirror.db.rows(
        # These tables have statistics, and the best plan depends on the filters' values.
        "SELECT set_config('plan_cache_mode', 'force_custom_plan', true), "
        "set_config('hnsw.iterative_scan', 'relaxed_order', true), "
        "set_config('hnsw.ef_search', ?, true)",
        [min(breadth, _LARGEST_EF_SEARCH)],
    )
    found: set[int] = set()
    for group in groups:
        condition, values = group.condition()
        some = _serials(
            mirror,
            f"SELECT serial FROM {mirror.name}_rows WHERE {condition} LIMIT ?",
            [*values, max(_FEW, 2 * group.count) + 1],
        )
        if len(some) <= 2 * group.count:
            found.update(some)
            continue
        few = some if len(some) <= _FEW else None
        if query.weights:
            found.update(_by_words(mirror, group, query, few))
        if query.vector is not None and mirror.dimensions:
            found.update(_by_meaning(mirror, group, query, half_vector(query.vector), few))
        elif group.days:
            found.update(some[: group.count])
    return found


def around(
    mirror: Mirror, serials: Iterable[int], places: Iterable[tuple[int, int]], reach: int
) -> list[tuple[int, int]]:
    """The messages near these rows and these (session, position) pairs, as (serial, steps)."""
    rows, pairs = f"{mirror.name}_rows", list(places)
    side = (
        "(SELECT serial, {sign} * row_number() OVER (ORDER BY position {order}) FROM {rows} "
        "WHERE session = anchor.session AND position {beyond} anchor.position AND in_dialogue "
        "ORDER BY position {order} LIMIT {reach})"
    )
    before = side.format(rows=rows, reach=reach, sign=-1, beyond="<", order="DESC")
    after = side.format(rows=rows, reach=reach, sign=1, beyond=">", order="ASC")
    found = mirror.db.rows(
        f"SELECT near.* FROM (SELECT session, position FROM {rows} WHERE serial = ANY (?) "
        "AND in_dialogue UNION SELECT * FROM unnest(?::bigint[], ?::bigint[])) AS anchor, "
        f"LATERAL ({before} UNION ALL {after}) AS near",
        [array(serials), array(pair[0] for pair in pairs), array(pair[1] for pair in pairs)],
    )
    return [(serial, steps) for serial, steps in found]


def entries(mirror: Mirror, serials: Iterable[int]) -> list[Entry]:
    rows = mirror.db.rows(
        "SELECT one.* FROM unnest(?::bigint[]) AS wanted, LATERAL "
        f"(SELECT {', '.join(Entry._fields)} FROM entries "
        "WHERE tenant = ? AND audience = ? AND serial = wanted OFFSET 0) AS one",
        [array(sorted(serials)), *audience_key(mirror.audience)],
    )
    return list(map(Entry._make, rows))


def _by_words(mirror: Mirror, group: Group, query: QueryTerms, few: list[int] | None) -> list[int]:
    """Rare terms make a shortlist, which all the terms then put in order."""
    rows, weights = f"{mirror.name}_rows", query.weights
    terms = "unnest(?::integer[], ?::float8[]) AS asked (term, weight)"
    shortlist, values = "SELECT unnest(?::bigint[]) AS serial", list[object]([array(few or ())])
    if few is None:
        rare, room = list[int](), _MOST_POSTINGS
        for term in sorted(weights, key=lambda one: query.counts[one] / weights[one]):
            if query.counts[term] <= room or not rare:
                rare.append(term)
                room -= query.counts[term]
        condition, bound = group.condition()
        shortlist = (
            f"SELECT serial FROM {terms}, LATERAL (SELECT * FROM {rows} "
            f"WHERE terms @> ARRAY[term] OFFSET 0) AS one WHERE {condition} "
            "GROUP BY serial ORDER BY sum(weight) DESC, serial DESC LIMIT ?"
        )
        values = [array(rare), array(map(weights.__getitem__, rare)), *bound]
        values.append(2 * _SHORTLIST * group.count)
    bonus, bonus_values = _bonus(query)
    return _serials(
        mirror,
        f"SELECT serial FROM ({shortlist}) AS shortlist JOIN {rows} USING (serial), LATERAL "
        f"(SELECT sum(weight) AS words FROM {terms} WHERE term = ANY (terms)) AS matched "
        f"WHERE words > 0 ORDER BY words / greatest(length / ?::float8, 1) ^ 0.2 + {bonus} DESC, "
        "serial DESC LIMIT ?",
        [
            *values,
            array(weights),
            array(weights.values()),
            query.mean_length,
            *bonus_values,
            group.count,
        ],
    )


def _by_meaning(
    mirror: Mirror, group: Group, query: QueryTerms, vector: bytes, few: list[int] | None
) -> list[int]:
    rows = f"{mirror.name}_rows"
    distance = f"vector OPERATOR({mirror.extension}.<#>) ?"
    shortlist = f"SELECT serial, {distance} AS distance FROM {mirror.name}_passages AS passage"
    if few is None:
        condition, bound = group.condition()
        allowed = f"SELECT {condition} FROM {rows} WHERE serial = passage.serial"
        shortlist += f" WHERE ({allowed}) ORDER BY distance LIMIT ?"
        values = [vector, *bound, _SHORTLIST * group.count]
    else:
        shortlist += " WHERE serial = ANY (?)"
        values = [vector, array(few)]
    bonus, bonus_values = _bonus(query)
    return _serials(
        mirror,
        f"SELECT serial FROM ({shortlist}) AS shortlist JOIN {rows} USING (serial) "
        f"GROUP BY serial ORDER BY min(distance - 0.5 * {bonus}) LIMIT ?",
        [*values, *bonus_values, group.count],
    )


def _bonus(query: QueryTerms) -> Clause:
    named = f"speaker IN ({placeholders(query.speakers)})" if query.speakers else "false"
    sql = f"?::float8 * by_assistant::int + 0.2 * ({named})::int"
    if query.days:
        apart = [f"greatest(? - {day}, {day} - ?, 0)" for day in (f"valid_from / {_DAY}", "told")]
        sql += f" + 2 / (4 + least({', '.join(apart * len(query.days))}))::float8"
    return f"({sql})", [
        query.assistant,
        *query.speakers,
        *(d for one in query.days for d in one * 2),
    ]


def _serials(mirror: Mirror, sql: str, values: Sequence[object]) -> list[int]:
    return [serial for (serial,) in mirror.db.rows(sql, values)]
