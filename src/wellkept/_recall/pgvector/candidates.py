"""Picks candidates by asking a mirror in PostgreSQL. Its rows are known by their serials."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from wellkept._core.clock import to_micros
from wellkept._recall import candidates
from wellkept._recall.analysis import MESSAGE, MICROS_PER_DAY, day_number, label_hash
from wellkept._recall.arrays import Ints
from wellkept._recall.matching import MAX_RELATED_POSTINGS
from wellkept._storage.connection import placeholders
from wellkept._storage.postgres.mirror import Mirror, array, half_vector, session_digest, signed

_FEW = 2000  # so few rows are compared one by one; an index would lose them among the rest
_BY_MEANING = 3  # its shortlist has so many times the rows that are wanted
# Each posting is a row that the server reads. A long question needs more of them.
_POSTINGS_PER_TERM = 400
_FEWEST_POSTINGS, _MOST_POSTINGS = 1600, 6000
_LARGEST_EF_SEARCH = 1000

Clause = tuple[str, list[object]]


@dataclass
class MirrorCandidates(candidates.CandidateSource):
    mirror: Mirror

    def __post_init__(self) -> None:
        exact_gains, related_gains = self.term_gains()
        exact, related = signed(self.terms.hashes), signed(self.terms.lookup.related)
        self._counts = self.mirror.term_counts([*exact, *related])
        gains = {
            term: gain
            for term, gain in zip(related, related_gains.tolist(), strict=True)
            if self._counts[term] <= MAX_RELATED_POSTINGS
        }
        gains.update(zip(exact, exact_gains.tolist(), strict=True))
        self._gains = {term: gain for term, gain in gains.items() if gain and self._counts[term]}
        self._own_terms = [term for term in exact if term in self._gains]
        wanted = max(_POSTINGS_PER_TERM * len(self._own_terms), _FEWEST_POSTINGS)
        self._postings_to_read = min(wanted, _MOST_POSTINGS)
        self._days = self._day_ranges()

    def best_of(self, kinds: list[str], count: int) -> Ints:
        """The rows of the days asked about are also picked apart from the rest."""
        if MESSAGE not in kinds and self.mirror.records == self.mirror.messages:
            return np.zeros(0, np.int64)
        self.mirror.db.rows(
            # These tables have statistics, and the best plan depends on the filters' values.
            "SELECT set_config('plan_cache_mode', 'force_custom_plan', true), "
            "set_config('hnsw.iterative_scan', 'relaxed_order', true), "
            "set_config('hnsw.ef_search', ?, true)",
            [min(_BY_MEANING * count, _LARGEST_EF_SEARCH)],
        )
        condition, values = self._allowed(kinds)
        allows_most = kinds == [MESSAGE] and not self.request.is_filtered
        found = []
        if allows_most and self.mirror.messages > _FEW:
            terms = self._telling_terms(self._postings_to_read, enough=2 * count)
            found = self._by_words((condition, values), terms, count)
            found += self._by_meaning((condition, values), [], count)
        if len(found) < count:  # most may have expired
            found = self._best_filtered((condition, values), count, fill=False)
        if self._days:
            within = ["valid_from BETWEEN ? AND ? OR told BETWEEN ? AND ?"] * len(self._days)
            for first, last in self._days:
                start, end = first - candidates.NEARBY_DAYS, last + candidates.NEARBY_DAYS
                values += [start * MICROS_PER_DAY, (end + 1) * MICROS_PER_DAY, start, end]
            nearby = f"{condition} AND ({' OR '.join(within)})"
            found += self._best_filtered((nearby, values), count, fill=True)
        return np.array(found, np.int64)

    def _best_filtered(self, allowed: Clause, count: int, *, fill: bool) -> list[int]:
        """With `fill`, and no vectors to go by, any allowed rows are better than none."""
        [(some,)] = self.mirror.db.rows(  # one array is quicker than as many rows
            f"SELECT ARRAY(SELECT serial FROM {self.mirror.name}_rows WHERE {allowed[0]} LIMIT ?)",
            [*allowed[1], max(_FEW, 2 * count) + 1],
        )
        if len(some) <= 2 * count:
            return [*some]
        few = some if len(some) <= _FEW else []
        if few:
            found = self._by_words(("serial = ANY (?)", [array(few)]), [*self._gains], count)
        else:  # the filter drops some of the rows that are read, so more are read
            found = self._by_words(allowed, self._telling_terms(2 * self._postings_to_read), count)
        return found + (self._by_meaning(allowed, few, count) or some[: count if fill else 0])

    def _telling_terms(self, room: int, enough: float = math.inf) -> list[int]:
        """The terms that gain most for the rows that have to be read, up to `room` rows.

        A related term is left out once the terms that gain more bring in `enough` rows.
        """
        gains, counts, chosen = self._gains, self._counts, list[int]()
        for term in sorted(gains, key=lambda term: counts[term] / gains[term]):
            better_rows = sum(counts[other] for other in chosen if gains[other] > gains[term])
            is_needed = term in self._own_terms or better_rows < enough
            if is_needed and (counts[term] <= room or not chosen):
                chosen.append(term)
                room -= counts[term]
        return chosen

    def _by_words(self, allowed: Clause, terms: list[int], count: int) -> list[int]:
        """The best of the rows with one of these terms. The question's other terms count too."""
        if not terms:
            return []
        gains = {term: self._gains[term] for term in (*self._own_terms, *terms)}
        words = " + ".join(["CASE WHEN ? = ANY (terms) THEN ?::float8 ELSE 0 END"] * len(gains))
        bonus, bonus_values = self._bonus()
        score_values = [*chain(*gains.items()), self.terms.mean_length, *bonus_values]
        return self._serials(
            f"SELECT serial FROM {self.mirror.name}_rows WHERE terms && ? AND {allowed[0]} "
            f"ORDER BY ({words}) / greatest(length / ?::float8, 1) ^ {candidates.LENGTH_EXPONENT} "
            f"+ {bonus} DESC, serial DESC LIMIT ?",
            [array(terms), *allowed[1], *score_values, count],
        )

    def _by_meaning(self, allowed: Clause, few: list[int], count: int) -> list[int]:
        if self.vector is None or not self.mirror.dimensions:
            return []
        rows, passages = f"{self.mirror.name}_rows", f"{self.mirror.name}_passages"
        among, values = "serial = ANY (?)", list[object]([array(few)])
        if not few:
            is_allowed = f"(SELECT {allowed[0]} FROM {rows} WHERE serial = passage.serial)"
            among = f"{is_allowed} ORDER BY distance LIMIT ?"
            values = [*allowed[1], _BY_MEANING * count]
        bonus, bonus_values = self._bonus()
        return self._serials(
            f"SELECT serial FROM (SELECT serial, vector OPERATOR({self.mirror.extension}.<#>) ? "
            f"AS distance FROM {passages} AS passage WHERE {among}) AS shortlist "
            f"JOIN {rows} USING (serial) GROUP BY serial "
            f"ORDER BY min(distance - {candidates.BONUS_BESIDE_COSINE} * {bonus}) LIMIT ?",
            [half_vector(self.vector), *values, *bonus_values, count],
        )

    def _allowed(self, kinds: list[str]) -> Clause:
        request = self.request
        moment = to_micros(request.as_of or request.now)
        may_be_ahead = kinds == [MESSAGE] and not request.as_of  # as a sender's clock may be
        by_validity: dict[str, dict[str, int | None]] = {
            "holding": {
                "valid_to > ?": moment,
                "? >= valid_from": None if may_be_ahead else moment,
            },
            "ended": {"valid_to <= ?": moment},
            "upcoming": {"valid_from > ? AND valid_to <> valid_from": moment},
            "any": {},
        }
        tests = {
            "expires_at > ?": to_micros(request.now),
            **by_validity[request.validity],
            "valid_from >= ?": request.since and to_micros(request.since),
            "valid_from <= ?": request.until and to_micros(request.until),
            "session = ?": None if request.session is None else session_digest(request.session),
            "terms @> ?": array(signed([*map(label_hash, request.labels)]))
            if request.labels
            else None,
            "id <> ALL (string_to_array(?, ' '))": " ".join(request.exclude_ids) or None,
        }
        used = {test: value for test, value in tests.items() if value is not None}
        return " AND ".join([f"kind IN ({placeholders(kinds)})", *used]), [*kinds, *used.values()]

    def _bonus(self) -> Clause:
        speakers = sorted(self.question.everyone_named)
        named = f"speaker IN ({placeholders(speakers)})" if speakers else "false"
        sql = f"?::float8 * by_assistant::int + {candidates.SPEAKER_BONUS} * ({named})::int"
        if self._days:
            days = (f"valid_from / {MICROS_PER_DAY}", "told")
            gaps = [f"greatest(? - {day}, {day} - ?, 0)" for day in days] * len(self._days)
            apart = f"least({', '.join(gaps)})::float8"
            sql += f" + {candidates.DATE_BONUS} / (1 + {apart} / {candidates.NEARBY_DAYS})"
        bounds = [day for days in self._days for day in days * 2]
        return f"({sql})", [self.assistant_bonus, *speakers, *bounds]

    def _day_ranges(self) -> list[tuple[int, int]]:
        """A date without a year stands for that day in the last ten years and the next."""
        ranges = []
        for _, period, any_year in self.question.dates:
            this_year = self.request.now.year - period.first.year
            for years in range(this_year - 10, this_year + 2) if any_year else (0,):
                shift = round(years * 365.25)
                ranges.append((day_number(period.first) + shift, day_number(period.last) + shift))
        return ranges

    def _serials(self, sql: str, values: Sequence[object]) -> list[int]:
        return [serial for (serial,) in self.mirror.db.rows(sql, values)]
