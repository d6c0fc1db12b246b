"""Scoring the user's statements for a message.

The scores are on the scale of the default embedder's cosines. The weights were set by hand on the
live sets and the tuning probes in `benchmarks`.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wellkept._language.statement_cues import SAME_RELATION
from wellkept._language.text import stems, term_hash
from wellkept._recall.arrays import Floats, Ints, Mask, largest
from wellkept._recall.lexicon import lexicon
from wellkept._statements.labels import COLUMN, DOMAINS, LASTING, SLOTS, columns
from wellkept._statements.statement import CERTAIN, RARITY_SCALE, RELATIVE
from wellkept._statements.table import NO_VECTOR
from wellkept._statements.view import StatementView

# What each signal adds at its strongest. Meaning adds its cosine.
_KEYWORDS = 0.15
_KEYWORDS_FOR_MEANING = 0.6  # where there is no vector
_SPECIFIC = 0.03
_SAME_SLOT = 0.25
_SAME_DOMAIN = 0.06
_CONSTRAINT = 0.5  # in the domain of a request for advice, as is the next
_PREFERENCE = 0.4
_LASTS = 0.1
_TELLS = 0.1
_IDLE_INSTRUCTION = 0.15  # taken away; it resembles many a request
_PLAN = 0.35
_DESCRIBES = 0.45
_OTHER_TIME = 0.15  # taken away
_OTHER_PERSON = 0.25  # taken away
_RECENT = 0.08
_LIKE_THE_BEST = 0.3
_ENOUGH_RARITY = 16  # of the shared terms together
_USUAL_RARITY = 5

_ABOUT_THE_USER = columns("kind", ("identity", "constraint", "preference"))
_RELATIONS = [frozenset(map(term_hash, stems(group))) for group in SAME_RELATION]
# The areas of life that such a limit bears on, whatever it was said about.
_BEARS_ON = {
    COLUMN["slot=budget"]: columns("domains", ("shopping", "travel", "money")),
    COLUMN["slot=access"]: columns("domains", ("travel", "transport", "outdoors", "fitness")),
}
_DAY = 86_400 * 10**6

# How many statements each way of finding them gives.
_BY_MEANING = 150
_BY_TERMS = 100
_BY_LABEL = 120
_MOST_NAMES = 3
_NAMED = 0.5  # the emphasis from which a message is about a relative
_ASKED_LABEL = 0.2  # how likely a message's label must be to find statements
_COMMON_TERM = 1000  # statements; a term that more have is not looked up
_BEST_FEW = 3
_PRIOR_TEXTS = 40  # of ordinary English, which steady the rarities of a small memory


class StatementQuery(NamedTuple):
    """A message, as statements are compared with it."""

    vector: Floats | None  # by the default embedder
    terms: Mapping[int, float]  # the hash of each, with its emphasis
    labels: Floats
    period: tuple[int, int] | None  # the past time that it asks about, in microseconds

    def asks(self, *what: str) -> float:
        """How likely it is to ask for one of these; see `labels.py`."""
        return float(sum(self.labels[COLUMN[f"asks={name}"]] for name in what))


class Scored(NamedTuple):
    rows: Ints  # sorted
    scores: Floats
    keywords: Floats  # the share of the message's terms that each has
    signals: dict[str, Floats]  # the parts of the scores


def score_statements(view: StatementView, query: StatementQuery, also: Sequence[int]) -> Scored:
    """Score the likely statements, and the rows in `also`."""
    table, person = view.table, _person_asked_about(view, query)
    with_terms, shares = _keyword_shares(view, {**person, **query.terms})
    is_candidate, keywords = np.zeros(table.size, np.bool_), np.zeros(table.size, np.float32)
    keywords[with_terms] = shares
    is_candidate[with_terms[largest(shares, _BY_TERMS)]] = True
    is_candidate[table.nearest(query.vector, _BY_MEANING)] = True
    is_candidate[table.newest_with_labels(_asked_labels(query), _BY_LABEL)] = True
    is_candidate[np.array(also, np.intp)] = True
    rows = np.flatnonzero(is_candidate)
    rows = rows[view.visible(rows)]
    signals = _signals(view, query, rows, keywords[rows])
    signals["about_another"] = -_OTHER_PERSON * _is_about_another(view, rows, person)
    scores = np.sum(list(signals.values()), axis=0)
    if (wants_all := query.asks("list", "upcoming")) > _ASKED_LABEL and len(rows):
        # The items of a list resemble each other more than they resemble the question.
        typical = table.unit_vectors(rows[largest(scores, _BEST_FEW)]).mean(axis=0)
        signals["like_the_best"] = _LIKE_THE_BEST * wants_all * table.cosines(rows, typical)
        scores += signals["like_the_best"]
    return Scored(rows, scores, keywords[rows], signals)


def _signals(
    view: StatementView, query: StatementQuery, rows: Ints, keywords: Floats
) -> dict[str, Floats]:
    table, asked = view.table, query.labels
    labels, sources = table.labels(rows), table.sources.take(rows)

    def kind(name: str) -> Floats:
        return labels[:, COLUMN[f"kind={name}"]]

    own, lasting = labels[:, COLUMN["about=self"]], labels[:, LASTING].sum(axis=1)
    bears_on_user = 0.5 + 0.5 * own
    slot = np.sqrt((labels[:, SLOTS] * asked[SLOTS]).max(axis=1))
    domain = (labels[:, DOMAINS] * asked[DOMAINS]).max(axis=1)
    for column, areas in _BEARS_ON.items():
        domain = np.maximum(domain, labels[:, column] * asked[areas].max())
    domain = np.sqrt(domain)
    limits = _CONSTRAINT * kind("constraint") + _PREFERENCE * kind("preference")
    describes = labels[:, _ABOUT_THE_USER].sum(axis=1) + (kind("identity") + kind("fact")) / 2
    still_to_come = kind("plan") * (1 - labels[:, COLUMN["change=ends"]])
    days_old = np.maximum(view.moment - sources["said_at"], 0) / _DAY
    can_compare = (sources["passage"] != NO_VECTOR) & (query.vector is not None)
    advice, upcoming = query.asks("advice", "followup", "nothing"), query.asks("upcoming")
    meaning = np.where(
        can_compare, table.cosines(rows, query.vector), _KEYWORDS_FOR_MEANING * keywords
    )
    rarity = table.statements["rarity"][rows, :2].mean(axis=1) / RARITY_SCALE
    says_nothing = 1 - lasting - kind("event")
    by_words = 1 - 0.7 * upcoming  # a task seldom has the word "task" in it
    return {
        "meaning": by_words * meaning,
        "keywords": by_words * _KEYWORDS * keywords,
        "specific": _SPECIFIC * (rarity - _USUAL_RARITY).clip(-2, 1),
        "same_slot": _SAME_SLOT * slot * bears_on_user,
        "same_domain": domain * (_SAME_DOMAIN + advice * bears_on_user * limits),
        "lasts": _LASTS * own * lasting - _TELLS * says_nothing,
        "is_an_instruction": -_IDLE_INSTRUCTION * kind("instruction") * (1 - slot),
        "plan": _PLAN * upcoming * still_to_come,
        "describes_the_user": _DESCRIBES * query.asks("self") * own * describes,
        "at_another_time": -_OTHER_TIME * kind("event") * _is_outside(query, sources["said_at"]),
        "recent": _RECENT * (1 + 2 * upcoming) / (1 + days_old / 14),
    }


def _is_outside(query: StatementQuery, said_at: Ints) -> Mask:
    """Whether each was said outside the period that is asked about, and the day after it."""
    if query.period is None:
        return np.zeros(len(said_at), np.bool_)
    return (said_at < query.period[0]) | (said_at > query.period[1] + _DAY)


def _keyword_shares(view: StatementView, emphasis: Mapping[int, float]) -> tuple[Ints, Floats]:
    """The rows that have some of the terms or related ones, each with its share of them."""
    postings = view.table.postings
    hashes = np.array(list(emphasis), np.uint64)
    lookup = lexicon().look_up(hashes)
    expected = postings.counts(hashes) + _PRIOR_TEXTS * lookup.share + 0.5
    weights = np.log((view.table.size + _PRIOR_TEXTS + 1) / expected) * list(emphasis.values())
    # In a long message, a few rare words are enough.
    weights /= min(max(float(weights.sum()), 1e-9), _ENOUGH_RARITY)
    term = np.concatenate([np.arange(len(hashes)), lookup.related_to])
    strength = np.concatenate([np.ones(len(hashes)), lookup.strength]).astype(np.float32)
    found = postings.find(np.concatenate([hashes, lookup.related]), _COMMON_TERM)
    rows, place = np.unique(found.row, return_inverse=True)
    best = np.zeros((len(hashes), len(rows)), np.float32)
    np.maximum.at(best.ravel(), term[found.term] * len(rows) + place, strength[found.term])
    return rows, np.minimum((weights[:, None] * best).sum(axis=0), 1)


def _person_asked_about(view: StatementView, query: StatementQuery) -> dict[int, float]:
    """The terms for each relative that the message names, with their emphasis.

    Once the user has said "my wife Divya", a message about their wife is about Divya too.
    """
    found: dict[int, float] = {}
    for relation in _RELATIONS:
        if emphasis := max(query.terms.get(term, 0) for term in relation):
            rows = view.table.postings.find(np.array([*relation], np.uint64)).row
            rows = np.unique(rows[view.visible(rows) & view.by_the_user(rows)])
            statements = view.table.statements[rows]
            said = relation.intersection(statements["terms"].ravel().tolist())
            names = statements["terms"][statements["term_types"] & RELATIVE > 0][-_MOST_NAMES:]
            found |= dict.fromkeys([*said, *relation.intersection(query.terms)], emphasis)
            found |= dict.fromkeys(names.tolist(), 2 * emphasis)
    return found


def _is_about_another(view: StatementView, rows: Ints, person: Mapping[int, float]) -> Floats:
    """How surely each tells of some other relative than the one that the message is about."""
    if max(person.values(), default=0) < _NAMED:
        return np.zeros(len(rows), np.float32)
    statements = view.table.statements.take(rows)
    others = [*frozenset().union(*_RELATIONS) - person.keys()]
    names_another = np.isin(statements["terms"], others).any(axis=1)
    names_another &= ~np.isin(statements["terms"], [*person]).any(axis=1)
    surely: Floats = names_another * statements["labels"][:, COLUMN["about=other"]] / CERTAIN
    return surely


def _asked_labels(query: StatementQuery) -> list[int]:
    """Of what may bear on the message without resembling it, as an allergy does on a meal out."""
    subject = query.labels[SLOTS.start :]  # its slots and its domains
    likely = [place for place in largest(subject, 4).tolist() if subject[place] >= _ASKED_LABEL]
    wanted = [COLUMN["kind=constraint"], *(SLOTS.start + place for place in likely)]
    if query.asks("upcoming") >= _ASKED_LABEL:
        wanted.append(COLUMN["kind=plan"])
    if query.asks("self") >= _ASKED_LABEL:
        wanted += _ABOUT_THE_USER.tolist()
    return wanted
