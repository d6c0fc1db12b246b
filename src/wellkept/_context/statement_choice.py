"""Choosing the user's sentences for a context. It works on the table, and gives plain data."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from wellkept._context.changes import ChosenText, changes_of_seen, prompt_of, texts_with_changes
from wellkept._context.message import AnalyzedMessage
from wellkept._core.clock import to_micros
from wellkept._core.records import Record
from wellkept._statements.changes import LIKELY
from wellkept._statements.choosing import (
    best_rows,
    newest_of_repeats,
    rows_worth_showing,
    with_antecedents,
    with_continuations,
)
from wellkept._statements.labels import COLUMN
from wellkept._statements.ranking import Scored, score_statements
from wellkept._statements.recap import spread_over_subjects
from wellkept._statements.statement import CERTAIN
from wellkept._statements.view import StatementView

_FAINT = 0.05  # what answers a question is worth a look at even so unlikely a change
_BRIEF = 3  # sentences
_PROBABLE = 0.5  # a longer message has many sentences that resemble a later one by chance
_BEST_FEW = 2


@dataclass(slots=True)
class ChosenStatements:
    """All by record id."""

    best: dict[str, dict[str, float]] = field(default_factory=dict)  # best first, with its signals
    texts: dict[str, ChosenText] = field(default_factory=dict)
    uninformative: set[str] = field(default_factory=set)  # messages that say nothing of use
    repeats: set[str] = field(default_factory=set)  # messages that a later one says again
    # Replies to a message that asked nothing, each with that message.
    acknowledges: dict[str, str] = field(default_factory=dict)
    updates: list[str] = field(default_factory=list)  # change what the model has seen
    is_answered: bool = False  # the best statement surely holds what the message asks for


def choose_statements(
    view: StatementView,
    message: AnalyzedMessage,
    found: Sequence[Record],
    *,
    count: int,
    in_history: Collection[str],
    seen: Mapping[str, str],
    is_filtered: bool,
) -> ChosenStatements:
    """`found` are the messages and facts that search found.

    `seen` has, by record id, the text that the model has before it in this session.
    """
    table, query, chosen = view.table, message.query, ChosenStatements()
    found = [record for record in found if record.audience == table.audience]
    if not view.any_by_the_user():  # a chat between other people is shown as search finds it
        return ChosenStatements(texts=_likely_changes(view, found))
    of_found = [row for record in found for row in table.rows_of(record.id)]
    scored = score_statements(view, query, of_found)
    best: list[int] = []
    if message.recap_period:
        since, until = message.recap_period
        best = spread_over_subjects(view, to_micros(since), to_micros(until), count)
    elif not message.is_small_talk:
        best, chosen.is_answered = best_rows(view, query, scored, count, in_history)
        best = with_continuations(view, query, best)
    worth_showing = rows_worth_showing(view, query, scored, of_found)

    # A filter may yet hide a statement, so it cannot stand in for the others.
    newest = {} if is_filtered else newest_of_repeats(view, [*best, *worth_showing])
    chosen.is_answered &= not is_filtered
    best = list(dict.fromkeys(newest.get(row, row) for row in best))
    shown: dict[str, list[int]] = defaultdict(list)
    for row in best:
        if table.ids[row] not in chosen.best:
            chosen.best[table.ids[row]] = _signals(scored, row)
    for row in (*with_antecedents(view, best), *worth_showing):
        if newest.get(row, row) == row:
            shown[table.ids[row]].append(row)
    chosen.repeats = {table.ids[row] for row in worth_showing} - shown.keys()
    for record in found:
        if table.rows_of(record.id):
            chosen.uninformative |= {record.id} - shown.keys() - chosen.repeats
            shown.setdefault(record.id, [*table.rows_of(record.id)])
        elif (prompt := prompt_of(view, record)) and not _asks_something(view, prompt):
            chosen.acknowledges[record.id] = table.ids[prompt.start]

    for change in changes_of_seen(view, seen):
        shown[table.ids[change]].insert(0, change)
        chosen.updates.append(table.ids[change])
    in_long_talk = chain(*(rows for id, rows in shown.items() if len(table.rows_of(id)) > _BRIEF))
    least = dict.fromkeys(in_long_talk, _PROBABLE)
    if query.asks("general", "nothing", "advice") < 0.5:
        least |= dict.fromkeys(best[:_BEST_FEW], _FAINT)
    chosen.texts = texts_with_changes(view, shown, found, least)
    return chosen


def _likely_changes(view: StatementView, found: Sequence[Record]) -> dict[str, ChosenText]:
    rows_of = {record.id: view.table.rows_of(record.id) for record in found}
    changed = {id: rows for id, rows in rows_of.items() if view.any_outdated(rows, LIKELY)}
    least = dict.fromkeys(chain(*changed.values()), LIKELY)
    return texts_with_changes(view, changed, (), least) if changed else {}


def _signals(scored: Scored, row: int) -> dict[str, float]:
    place = int(scored.rows.searchsorted(row))
    if place == len(scored.rows) or scored.rows[place] != row:
        return {}
    return {name: value for name, part in scored.signals.items() if (value := part.item(place))}


def _asks_something(view: StatementView, rows: range) -> bool:
    labels = view.table.statements["labels"][rows.start : rows.stop]
    return bool(labels[:, COLUMN["asks=nothing"]].min() < 0.8 * CERTAIN)
