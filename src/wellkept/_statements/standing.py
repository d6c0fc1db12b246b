"""The statements that should be in every context: who the user is, their rules and their limits."""

from collections.abc import Container, Sequence
from itertools import chain, islice, repeat, zip_longest
from typing import Literal, NamedTuple

import numpy as np

from wellkept._recall.arrays import Floats, Ints, Mask, largest
from wellkept._statements.changes import DOUBTFUL, LIKELY, PARTIAL, SURE
from wellkept._statements.evidence import log_odds_of_standing
from wellkept._statements.index import SHORT_BACKLOG
from wellkept._statements.labels import COLUMN, GROUPS, LASTING, SLOTS
from wellkept._statements.statement import (
    CERTAIN,
    RARITY_SCALE,
    Flag,
    has_few_terms,
    names_something,
)
from wellkept._statements.table import StatementTable
from wellkept._statements.view import Sentence, StatementView, carried_sentences

Group = Literal["identity", "constraint", "instruction", "project"]

# The slots that belong in the core, each with its worth there.
_WORTH: dict[Group, dict[str, float]] = {
    "constraint": {
        "allergy": 1.5, "diet": 0.9, "access": 0.9, "condition": 0.85, "medication": 0.85,
        "sobriety": 0.85, "phobia": 0.5,
    },
    "identity": {
        "name": 1.4, "home": 0.95, "job": 0.95, "employer": 0.85, "pronouns": 0.85, "study": 0.8,
        "partner": 0.8, "children": 0.8, "household": 0.8, "age": 0.65, "pets": 0.6,
        "faith": 0.55, "origin": 0.55, "languages": 0.55, "timezone": 0.5,
    },
    "instruction": {
        "reply_language": 1.0, "address_as": 1.0, "reply_length": 1.0, "units": 1.0,
        "reply_format": 1.0, "reply_tone": 1.0, "code_style": 1.0, "reply_rule": 1.0,
    },
}  # fmt: skip
_LOWEST_ODDS = -0.3  # log-odds, as is the next
_ODDS_RISE = 1.2
_FADING: dict[Group, float] = {"identity": 0.93, "constraint": 0.75, "instruction": 0.9}
_LENGTH_MATTERS = 0.4  # as a power
_ANY_SLOT = 0.3  # what a statement adds even where its slot is covered
# A limit is dropped only when it is surely over. An instruction is soon given again.
_OVER: dict[Group, float] = {"identity": LIKELY, "constraint": SURE, "instruction": LIKELY}
_REPLACED: dict[Group, float] = {"identity": 0.4, "constraint": LIKELY, "instruction": 0.4}
_NEVER = Flag.OF_SOMEONE_ELSE.value | Flag.NOT_A_TRAIT.value
_RARE = 6 * RARITY_SCALE
_SAME_SLOT = 0.25
_ODDS_SOFTENING = 1.5  # the odds are rough, so the likeliest must not win by them alone
_ONLY_AN_END = 0.6  # such a sentence withdraws something, and does not stand itself
_CONSIDERED = 40  # of each group
_KEPT = 16
_RULES_CONSIDERED = 200  # people repeat their rules
_SLOT_WORTH = {
    group: np.array([worth.get(slot, 0) for slot in GROUPS["slot"]], np.float32)
    for group, worth in _WORTH.items()
}


class Standing(NamedTuple):
    group: Group
    sentence: Sentence
    changes: tuple[Sentence, ...]  # that may have outdated it, and so are shown with it


def standing_of(views: Sequence[StatementView]) -> list[Standing]:
    """None during a long backlog, as a message that is still unread may change any of them."""
    of_each = [
        _in_project(view, carried_sentences(views))
        if view.table.audience.project
        else view.remembered(_by_value)
        for view in views
        if len(view.table.unread) <= SHORT_BACKLOG
    ]
    return [*filter(None, chain.from_iterable(zip_longest(*of_each)))]  # they take turns


def _by_value(view: StatementView) -> list[Standing]:
    """The most important first. Each of a group makes the rest of that group matter less."""
    valued = [pair for group in _WORTH for pair in _best_of(view, group)]
    return [found for _, found in sorted(valued, key=lambda pair: -pair[0])]


def _in_project(view: StatementView, carried: Container[int]) -> list[Standing]:
    """A project's rules, the newest first, then what else the user said there that stands."""
    rules = view.remembered(_rules)
    known = {rule.sentence.checksum for rule in rules}
    others = [found for found in view.remembered(_by_value) if found.sentence.checksum not in known]
    return [found for found in (*rules, *others) if found.sentence.checksum not in carried]


def _rules(view: StatementView) -> list[Standing]:
    table = view.table
    rows = np.flatnonzero(Flag.PROJECT_RULE.is_set(table.statements[: table.size]))
    newest_first = sorted(rows[_is_own_word(view, rows)].tolist(), key=table.in_order)[::-1]
    holding = (row for row in newest_first if not _is_replaced(view, row))
    kept = _without_repeats(view, np.fromiter(islice(holding, _RULES_CONSIDERED), np.intp))
    return [Standing("project", rule, ()) for rule in view.sentences(kept[:_CONSIDERED].tolist())]


def _is_replaced(view: StatementView, rule: int) -> bool:
    """Rules mostly hold side by side, so a change must be announced, and name the subject."""
    statements = view.table.statements
    subject = set(statements["terms"][rule, :2].tolist()) - {0}
    for later, probability in view.changes(rule):
        change = statements[later]
        if (
            probability >= (LIKELY if Flag.PROJECT_RULE.is_set(change) else SURE)
            and change["labels"][COLUMN["change=none"]] < 0.6 * CERTAIN
            and not subject.isdisjoint(change["terms"].tolist())
        ):
            return True
    return False


def _best_of(view: StatementView, group: Group) -> list[tuple[float, Standing]]:
    """Each with its value in the core."""
    table = view.table
    rows = np.unique(table.newest_with_labels([COLUMN[f"kind={group}"]], table.size))
    rows = rows[_is_own_word(view, rows)]
    worth = _worth(table, rows, group)
    best = largest(worth + rows / (20 * table.size + 1), _CONSIDERED)
    best = best[worth[best] > 0]
    found = dict(zip(rows[best].tolist(), worth[best].tolist(), strict=True))
    for row, value in [*found.items()]:
        # What replaces a standing statement is one too, however it is worded.
        for later in _announced_change(view, row, _REPLACED[group]):
            old, new = table.labels(np.array([row, later]))
            same_slot = np.sqrt(old[SLOTS] * new[SLOTS]).max()
            if new[COLUMN["change=replaces"]] > 0.5 and same_slot > _SAME_SLOT:
                found.setdefault(later, value)
    holding = {row: value for row, value in found.items() if view.outdated(row) < _OVER[group]}
    newest_first = np.array(sorted(holding, key=table.in_order, reverse=True), np.intp)
    kept = _by_variety(view, _without_repeats(view, newest_first), holding, group)
    changes = (tuple(view.sentences(_announced_change(view, row, DOUBTFUL))) for row in kept)
    standing = map(Standing, repeat(group), view.sentences(kept), changes)
    return list(zip(kept.values(), standing, strict=True))


def _is_own_word(view: StatementView, rows: Ints) -> Mask:
    is_typed: Mask = ~view.table.sources["is_fact"][rows]
    return view.visible(rows) & view.by_the_user(rows) & is_typed


def _announced_change(view: StatementView, row: int, least: float) -> list[int]:
    """The newest of its changes that is the user's, lasts, and says that something changed.

    Of a message such as "Bought a flat in Leith. Moved in today." it is the part with the name.
    """
    if not (changes := view.likeliest_changes(row, least)):
        return []
    rows = np.array(changes)
    labels = view.table.labels(rows)
    statements = view.table.statements.take(rows)
    is_evident = np.isin(rows, view.likeliest_changes(row, PARTIAL - 0.01))
    counts = (labels[:, COLUMN["change=none"]] < 0.7) | is_evident
    counts &= labels[:, LASTING].sum(axis=1) > 0.5
    counts &= statements["flags"] & _NEVER == 0
    # Taken out of its message, "New location." tells nothing.
    is_vague = has_few_terms(statements, 2) & (statements["rarity"][:, 0] < _RARE)
    is_vague &= labels[:, COLUMN["kind=instruction"]] + labels[:, COLUMN["change=ends"]] < 0.5
    counts &= ~is_vague | names_something(statements) | Flag.FIRST_PERSON.is_set(statements)
    counts &= labels[:, COLUMN["asks=nothing"]] > 0.5
    counts &= _is_own_word(view, rows) & (labels[:, COLUMN["about=self"]] > 0.5)
    sources, has_a_name = view.table.sources.take(rows), names_something(statements)
    order = np.lexsort((rows, has_a_name, sources["serial"], sources["said_at"]))
    newest: list[int] = rows[order[counts[order]]][-1:].tolist()
    return newest and (_announced_change(view, newest[0], LIKELY) or newest)


def _worth(table: StatementTable, rows: Ints, group: Group) -> Floats:
    """How likely each is to be the user's own, lasting and of this group. 0 if it is not enough."""
    labels, statements = table.labels(rows), table.statements.take(rows)
    sentences = np.array([len(table.rows_of(table.ids[row])) for row in rows.tolist()])
    odds = log_odds_of_standing(group, statements, _SLOT_WORTH[group] > 0, sentences)
    # The more that has been said, the more of it looks like a standing statement by chance.
    fits = odds >= _LOWEST_ODDS + _ODDS_RISE * np.log1p(table.size / 300)
    kinds = labels[:, [COLUMN[f"kind={name}"] for name in _WORTH]]
    fits &= (kinds.argmax(axis=1) == list(_WORTH).index(group)) & (kinds.sum(axis=1) > 1 / 3)
    fits &= (labels[:, COLUMN["change=ends"]] < _ONLY_AN_END) & (statements["flags"] & _NEVER == 0)
    worth: Floats = fits / (1 + np.exp(-odds / _ODDS_SOFTENING))
    return worth


def _without_repeats(view: StatementView, newest_first: Ints) -> Ints:
    """An older statement goes if a newer one has all its terms."""
    statements = view.table.statements[newest_first]
    terms = [set(row) - {0} for row in statements["terms"].tolist()]
    negated = Flag.NEGATED.is_set(statements).tolist()
    kept: list[int] = []
    for old in range(len(newest_first)):
        if not any(negated[old] == negated[new] and terms[old] <= terms[new] for new in kept):
            kept.append(old)
    return newest_first[kept]


def _by_variety(
    view: StatementView, rows: Ints, worth: dict[int, float], group: Group
) -> dict[int, float]:
    """With their values. Each adds the most that those before it do not say, for its length."""
    slots, uncovered = np.sqrt(view.table.labels(rows)[:, SLOTS]), _SLOT_WORTH[group].copy()
    fading = 0.8 if group == "identity" else 0.15  # one can have many allergies, but one name
    length = np.ptp(view.table.statements["gist"][rows].astype(np.float32), axis=1)
    value = np.array([worth[row] for row in rows.tolist()]) * (length + 60.0) ** -_LENGTH_MATTERS
    value *= 0.99 ** np.arange(len(rows))  # of equals, the newest comes first
    ordered = {}
    for place in range(min(len(rows), _KEPT)):
        adds = slots * uncovered
        gain = _ANY_SLOT + adds.max(axis=1) + 0.5 * (adds * (slots > 0.6)).sum(axis=1)
        best = int((value * gain).argmax())
        ordered[int(rows[best])] = float(value[best] * gain[best]) * _FADING[group] ** place
        uncovered *= 1 - fading * slots[best] ** 2
        value[best] = -1
    return ordered
