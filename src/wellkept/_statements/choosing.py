"""Where to cut the scored statements, and which sentences of a found message to show."""

from collections.abc import Collection

import numpy as np

from wellkept._recall.arrays import largest
from wellkept._statements.labels import COLUMN, SAYS_LITTLE, SINGLE_VALUED_SLOTS, columns
from wellkept._statements.ranking import Scored, StatementQuery
from wellkept._statements.statement import CERTAIN, Flag, has_few_terms, has_label
from wellkept._statements.view import StatementView

# The score that a statement needs.
_FLOOR = 0.28
_RISE_IF_WIDE = 0.02
_RISE_IF_CHAT = 0.08
_RISE_IF_GENERAL = 0.45
_FALL_IF_LIST = 0.17  # an item seldom has the word for its kind
_RISE_WITH_SIZE = 0.02  # among more, the best by chance is better
_SURE_ANSWER = 0.7
_BEARS_ON_IT = ("meaning", "keywords", "same_slot", "same_domain", "plan", "describes_the_user")
_SOME_BEARING = 0.24

# Its share of the best score.
_SHARE = 0.55
_SHARE_IF_WIDE = 0.5
_SHARE_IF_ANSWERED = 0.8
_SHARE_FALL_IF_LIST = 0.25
_MANY = 8  # a narrow question gets no more, unless they are nearly as good as the best

_OUTDATED = 0.2  # taken from the score of what has changed, and again if it asks what is to come
_CLEAR_SLOT = 0.12  # signals from which the labels alone speak for a statement
_CLEAR_LABELS = 0.15
# How far below the best of its message a sentence may score: for a question, and for other talk.
_NEAR_THE_BEST = 0.15
_FAR_FROM_THE_BEST = 0.3
_SOME_KEYWORDS = 0.5
_CLEARLY_ANOTHER = -0.15  # the signal of a sentence about some other relative
_FEW_TERMS = 4
_GOES_ON = 3  # sentences after each of the best few
_CONTINUED = 8
_LISTS_CONTINUED = 3
_ONE_VALUE = columns(
    "slot", {*SINGLE_VALUED_SLOTS, "doctor", "vehicle", "device", "setting", "contact"}
)


def best_rows(
    view: StatementView,
    query: StatementQuery,
    scored: Scored,
    count: int,
    excluded: Collection[str],
) -> tuple[list[int], bool]:
    """The user's statements down to where the scores fall away, but for those of `excluded`.

    The best is first. Also returns whether it surely holds the one value that is asked for.
    """
    table, wide = view.table, query.asks("advice", "list", "upcoming", "self")
    floor = _FLOOR + _RISE_IF_WIDE * wide + _RISE_WITH_SIZE * np.log1p(table.size / 100)
    floor += _RISE_IF_CHAT * query.asks("nothing") + _RISE_IF_GENERAL * query.asks("general")
    floor -= _FALL_IF_LIST * query.asks("list")
    sources, same_slot = table.sources.take(scored.rows), scored.signals["same_slot"]
    eligible = sources["informative"] & view.by_the_user(scored.rows) & (scored.scores >= floor)
    # Being recent and lasting is not enough.
    bearing = sum(scored.signals[name] for name in _BEARS_ON_IT)
    eligible &= bearing >= _SOME_BEARING * (1 - query.asks("list", "recall") / 2)
    # Search ranks facts well. It misses only the limits and tastes that share no word.
    eligible &= ~sources["is_fact"] | (same_slot + scored.signals["same_domain"] >= _CLEAR_LABELS)
    places = np.flatnonzero(eligible)
    places = places[largest(scored.scores[places], 2 * count)]
    places = places[[table.ids[row] not in excluded for row in scored.rows[places].tolist()]]
    if not len(places):
        return [], False

    rows, first = scored.rows[places], places[scored.scores[places].argmax()]
    asks_for_one = query.asks("recall") > 0.8 and query.labels[_ONE_VALUE].max() > 0.5
    is_answered = (
        asks_for_one and scored.scores[first] >= _SURE_ANSWER and same_slot[first] > _CLEAR_SLOT
    )
    outdated = np.array([*map(view.outdated, rows.tolist())])
    ends = table.statements["labels"][rows, COLUMN["change=ends"]] / CERTAIN
    is_over = query.asks("upcoming", "self") * np.maximum(outdated, ends)
    scores = scored.scores[places] - _OUTDATED * (outdated + is_over)
    order = (-scores).argsort(stable=True)[:count]
    shares = np.full(len(order), _SHARE_IF_WIDE if wide > 0.3 else _SHARE)
    shares -= _SHARE_FALL_IF_LIST * query.asks("list")
    shares[0 if is_answered else len(order) if wide > 0.3 else _MANY :] = _SHARE_IF_ANSWERED
    return rows[order[scores[order] >= shares * scores.max()]].tolist(), bool(is_answered)


def rows_worth_showing(
    view: StatementView, query: StatementQuery, scored: Scored, rows: list[int]
) -> list[int]:
    """Those of the found messages' sentences that are worth showing, the best first."""
    given = np.array(rows, np.intp)
    given = given[view.visible(given)]
    places = scored.rows.searchsorted(given)
    scores, statements = scored.scores[places], view.table.statements.take(given)
    says_little = statements["labels"][:, SAYS_LITTLE].sum(axis=1) >= 0.7 * CERTAIN
    is_brief = has_few_terms(statements, _FEW_TERMS) & Flag.LABELLED.is_set(statements)
    says_little |= Flag.COURTESY.is_set(statements)
    sources = view.table.sources.take(given)
    is_specific = statements["term_types"].any(axis=1) & Flag.FIRST_PERSON.is_set(statements)
    tells = sources["informative"] | is_specific | ~(says_little | is_brief)
    _, message = np.unique(sources["serial"], return_inverse=True)
    best = np.full(len(given), -np.inf)
    np.maximum.at(best, message, scores)
    reach = _NEAR_THE_BEST if query.asks("recall", "list", "upcoming") > 0.5 else _FAR_FROM_THE_BEST
    tells &= (scores >= best[message] - reach) | ~Flag.LABELLED.is_set(statements)
    tells &= scored.signals["about_another"][places] > _CLEARLY_ANOTHER
    kept = np.flatnonzero(tells | (scored.keywords[places] > _SOME_KEYWORDS))
    telling: list[int] = given[kept[(-scores[kept]).argsort(stable=True)]].tolist()
    return telling


def newest_of_repeats(view: StatementView, rows: list[int]) -> dict[int, int]:
    """For each row, the newest of these that has the same terms. An event counts each time."""
    statements, sources = view.table.statements.take(rows), view.table.sources.take(rows)
    is_event = has_label(statements, "kind=event", 0.25)
    is_a_reply = ~sources["informative"] & has_few_terms(statements, _FEW_TERMS)  # as "Yes." is
    wording = statements["flags"] & (Flag.NEGATED.value | Flag.FIRST_PERSON.value)
    parts = (sources["speaker"], wording, (is_event | is_a_reply) * (np.array(rows, np.intp) + 1))
    forms = [form.tobytes() for form in np.column_stack([statements["terms"], *parts])]
    oldest_first = np.lexsort((np.array(rows), sources["said_at"]))
    newest = {forms[place]: rows[place] for place in oldest_first.tolist()}
    return {row: newest[form] for row, form in zip(rows, forms, strict=True)}


def with_continuations(view: StatementView, query: StatementQuery, rows: list[int]) -> list[int]:
    """Each row with what was said next of the same person, or for the same list."""
    table, found = view.table, []
    for place, row in enumerate(rows):
        found.append(row)
        if place >= _CONTINUED:
            continue
        after = np.array(table.rows_after(row, _GOES_ON), np.intp)
        after = after[view.visible(after) & view.by_the_user(after)]
        goes_on = Flag.OF_SOMEONE_ELSE.is_set(table.statements.take(after))
        if query.asks("list", "upcoming") > 0.5 and place < _LISTS_CONTINUED:
            goes_on |= table.sources["informative"][after]
        found += after[goes_on].tolist()
    return list(dict.fromkeys(found))


def with_antecedents(view: StatementView, rows: list[int]) -> list[int]:
    """A sentence such as "She is vegan" says nothing without the one before it."""
    table, statements = view.table, view.table.statements.take(rows)
    is_vague = Flag.REFERS_BACK.is_set(statements) & has_few_terms(statements, _FEW_TERMS - 1)
    leans = (is_vague | Flag.OF_SOMEONE_ELSE.is_set(statements)).tolist()
    before = [row - 1 for row, needs in zip(rows, leans, strict=True) if needs]
    return rows + [row for row in before if row in table.rows_of(table.ids[row + 1])]
