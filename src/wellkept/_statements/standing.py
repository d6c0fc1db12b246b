"""The statements that should be in every context: who the user is, their rules and their limits."""

from collections.abc import Container, Iterable
from itertools import chain, islice, zip_longest
from typing import Literal, NamedTuple

import numpy as np

from wellkept._recall.arrays import Floats, Ints, Mask, largest
from wellkept._statements.changes import LIKELY, SURE
from wellkept._statements.labels import COLUMN, COLUMNS_OF_GROUP, GROUPS, LASTING_KINDS, columns
from wellkept._statements.statement import CERTAIN, Flag
from wellkept._statements.table import StatementTable
from wellkept._statements.view import Sentence, StatementView

Group = Literal["identity", "constraint", "instruction", "project"]

# The slots that belong in the core, each with its worth there.
_WORTH: dict[Group, dict[str, float]] = {
    "constraint": {
        "allergy": 1.0, "diet": 0.9, "access": 0.9, "condition": 0.85, "medication": 0.85,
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
_CONFIDENT = 0.55
_LOWEST_BAR = 0.9  # for the evidence of kind, slot and wording together
_BAR_RISE = 0.3
_DOUBTFUL = 0.3  # from here on a change is shown in the core beside the old statement
# A limit is dropped only when it is surely over. An instruction is soon given again.
_OVER: dict[Group, float] = {"identity": LIKELY, "constraint": SURE, "instruction": LIKELY}
_REPLACED: dict[Group, float] = {"identity": 0.4, "constraint": LIKELY, "instruction": 0.4}
_NEVER = Flag.OF_SOMEONE_ELSE.value | Flag.NOT_A_TRAIT.value
_CONSIDERED = 40  # of each group
_KEPT = 16
_RULES_CONSIDERED = 200  # people repeat their rules
_LASTING = columns("kind", LASTING_KINDS)
_SLOTS = COLUMNS_OF_GROUP["slot"]
_SLOT_WORTH = {
    group: np.array([worth.get(slot, 0) for slot in GROUPS["slot"]], np.float32)
    for group, worth in _WORTH.items()
}


class Standing(NamedTuple):
    group: Group
    sentence: Sentence
    changes: tuple[Sentence, ...]  # that may have outdated it, and so are shown with it


def standing_statements(view: StatementView) -> list[Standing]:
    """The most important first. The groups take turns, so that none crowds out another."""
    if "standing" not in view.memo:
        groups = [_best_of(view, group) for group in _WORTH]
        view.memo["standing"] = taking_turns(groups)
    standing: list[Standing] = view.memo["standing"]
    return standing


def standing_in_project(view: StatementView, carried: Container[int]) -> list[Standing]:
    """A project's rules, the newest first, then what else the user said there that stands."""
    if "rules" not in view.memo:
        view.memo["rules"] = _rules(view)
    rules: list[Standing] = view.memo["rules"]
    known = {rule.sentence.checksum for rule in rules}
    others = [found for found in standing_statements(view) if found.sentence.checksum not in known]
    return [found for found in (*rules, *others) if found.sentence.checksum not in carried]


def taking_turns(groups: Iterable[list[Standing]]) -> list[Standing]:
    return [*filter(None, chain.from_iterable(zip_longest(*groups)))]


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
            probability >= (LIKELY if change["flags"] & Flag.PROJECT_RULE.value else SURE)
            and change["labels"][COLUMN["change=none"]] < 0.6 * CERTAIN
            and not subject.isdisjoint(change["terms"].tolist())
        ):
            return True
    return False


def _best_of(view: StatementView, group: Group) -> list[Standing]:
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
            if table.statements["labels"][later, COLUMN["change=replaces"]] > CERTAIN / 2:
                found.setdefault(later, value)
    holding = {row: value for row, value in found.items() if view.outdated(row) < _OVER[group]}
    newest_first = np.array(sorted(holding, key=table.in_order, reverse=True), np.intp)
    kept = _by_variety(view, _without_repeats(view, newest_first), holding, group)
    return [
        Standing(group, sentence, tuple(view.sentences(_announced_change(view, row, _DOUBTFUL))))
        for row, sentence in zip(kept, view.sentences(kept), strict=True)
    ]


def _is_own_word(view: StatementView, rows: Ints) -> Mask:
    is_typed: Mask = ~view.table.sources["is_fact"][rows]
    return view.visible(rows) & view.by_the_user(rows) & is_typed


def _announced_change(view: StatementView, row: int, least: float) -> list[int]:
    """The newest of its changes that is the user's, lasts, and says that something changed."""
    if not (changes := view.all_changes(row, least)):
        return []
    rows = np.array(changes)
    labels = view.table.labels(rows)
    counts = (labels[:, COLUMN["change=none"]] < 0.6) & (labels[:, _LASTING].sum(axis=1) > 0.5)
    counts &= view.table.statements["flags"][rows] & _NEVER == 0
    counts &= labels[:, COLUMN["asks=nothing"]] > 0.5
    counts &= _is_own_word(view, rows) & (labels[:, COLUMN["about=self"]] > 0.5)
    return sorted(rows[counts].tolist(), key=view.table.in_order)[-1:]


def _worth(table: StatementTable, rows: Ints, group: Group) -> Floats:
    """0 for what is not surely the user's own, lasting and of this group.

    Thousands of sentences pass for each one that belongs here, so its kind, its slot and its
    wording must agree.
    """
    labels, statements = table.labels(rows), table.statements.take(rows)
    kinds = labels[:, [COLUMN[f"kind={name}"] for name in _WORTH]]
    in_slot = (labels[:, _SLOTS] * (_SLOT_WORTH[group] > 0)).max(axis=1)
    # A move or a new job is often taken for a plain fact, but its slot tells it apart.
    lasting = kinds.sum(axis=1) + labels[:, COLUMN["kind=fact"]] * in_slot
    confidence = lasting * labels[:, COLUMN["about=self"]]
    # A long message is mostly a brief for one task, full of orders and of other people's details.
    sentences = np.array([len(table.rows_of(table.ids[row])) for row in rows.tolist()])
    in_a_brief = np.clip((sentences - 2) / 3, 0, 1)
    if group == "instruction":
        lasts = Flag.FROM_NOW_ON.is_set(statements)
        wording = np.where(lasts, 0.6, -0.2 - in_a_brief - Flag.FOR_NOW.is_set(statements))
        wording -= 2 * in_a_brief * (statements["terms"][:, 1] == 0)
    else:
        asks = 1 - labels[:, COLUMN["asks=nothing"]]
        wording = ~Flag.FIRST_PERSON.is_set(statements) * -(0.5 * in_a_brief + 2 * asks)
    # The more that has been said, the more of it looks like a standing statement by chance.
    bar = _LOWEST_BAR + _BAR_RISE * np.log1p(table.size / 300)
    fits = (confidence >= _CONFIDENT) & (confidence + in_slot + wording >= bar)
    fits &= kinds.argmax(axis=1) == list(_WORTH).index(group)
    fits &= (labels[:, COLUMN["change=ends"]] < 0.5) & (statements["flags"] & _NEVER == 0)
    worth: Floats = fits * confidence * np.clip(in_slot + wording + 0.3, 0.5, 1)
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
) -> list[int]:
    """Best first: each adds the most that those before it do not say, for its length."""
    slots, uncovered = np.sqrt(view.table.labels(rows)[:, _SLOTS]), _SLOT_WORTH[group].copy()
    fading = 0.8 if group == "identity" else 0.15  # one can have many allergies, but one name
    length = np.ptp(view.table.statements["gist"][rows].astype(np.float32), axis=1)
    value = np.array([worth[row] for row in rows.tolist()]) * (length + 60.0) ** -0.4
    value *= 0.99 ** np.arange(len(rows))  # of equals, the newest comes first
    ordered = []
    for _ in range(min(len(rows), _KEPT)):
        adds = slots * uncovered
        gain = 0.3 + adds.max(axis=1) + 0.5 * (adds * (slots > 0.6)).sum(axis=1)
        best = int((value * gain).argmax())
        ordered.append(int(rows[best]))
        uncovered *= 1 - fading * slots[best] ** 2
        value[best] = -1
    return ordered
