"""The changes that must be shown with the chosen sentences."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from wellkept._core.clock import to_micros
from wellkept._core.records import Record
from wellkept._language.text import term_hash, terms
from wellkept._statements.changes import LIKELY, POSSIBLE
from wellkept._statements.statement import Flag
from wellkept._statements.view import Sentence, StatementView

_REPLY_CHARS = 2000
_RAREST_TERMS = 2


@dataclass(slots=True)
class ChosenText:
    """What a context should show of one message or fact."""

    sentences: list[Sentence] = field(default_factory=list)  # the best first; none for all of it
    changes: list[str] = field(default_factory=list)  # the records that must be shown with it
    outdated: float = 0.0  # how likely it is that none of its sentences holds any longer


def texts_with_changes(
    view: StatementView,
    shown: Mapping[str, Sequence[int]],
    found: Sequence[Record],
    least: Mapping[int, float],
) -> dict[str, ChosenText]:
    """By record id. `shown` has each record's rows, and a reply in `found` may repeat an old value.

    `least` says of some rows how likely a change must be to come with them.
    """
    table, least = view.table, dict(least)
    rows_of = defaultdict(list, {record_id: [*rows] for record_id, rows in shown.items()})
    echoed = {reply.id: _echoed(view, reply) for reply in found if reply.id not in shown}
    changes: dict[int, list[int]] = {}
    waiting = [row for rows in (*shown.values(), *echoed.values()) for row in rows]
    for row in waiting:
        if row in changes:
            continue
        changes[row] = view.all_changes(row, least.get(row, POSSIBLE))
        for later in changes[row]:
            sentences = [later, *_news_after(view, later)]
            rows_of[table.ids[later]][:0] = sentences  # first, so that they are never cut
            least |= {new: LIKELY for new in sentences if new not in waiting}
            waiting += sentences

    def later_records(record_id: str, rows: Sequence[int]) -> list[str]:
        ids = (table.ids[change] for row in rows for change in changes[row])
        return [later for later in dict.fromkeys(ids) if later != record_id]

    texts = {id: ChosenText([], later_records(id, rows)) for id, rows in echoed.items() if rows}
    every = list(dict.fromkeys(row for rows in rows_of.values() for row in rows))
    for sentence in view.sentences(every):
        texts.setdefault(sentence.record_id, ChosenText()).sentences.append(sentence)
    for record_id, rows in rows_of.items():
        text = texts[record_id]
        if changed_by := later_records(record_id, rows):
            telling = [row for row in rows if changes[row] or table.source(row).informative]
            text.changes, text.outdated = changed_by, min(map(view.outdated, telling))
        if table.statements["flags"][table.rows_of(record_id)[-1]] & Flag.TEXT_GOES_ON.value:
            text.sentences = [] if record_id in shown else text.sentences
    return texts


def changes_of_seen(view: StatementView, seen: Mapping[str, str]) -> list[int]:
    """The likely changes of what the model has before it. `seen` has that text by record id."""
    found = []
    for record_id, text in seen.items():
        changed = [row for row in view.table.rows_of(record_id) if view.outdated(row) >= LIKELY]
        for row in _repeated_in(view, changed, text):
            found += view.all_changes(row, LIKELY)
    return found


def prompt_of(view: StatementView, reply: Record) -> range:
    """The rows of the user's message that a reply follows."""
    table, moment = view.table, (to_micros(reply.valid_from), reply.serial, 0)
    session = table.sessions.get(reply.parent, 0) if reply.kind == "message" else 0
    row = table.row_before(session, moment)
    return range(0) if row is None else table.rows_of(table.ids[row])


def _news_after(view: StatementView, change: int) -> list[int]:
    """In "I sold the van. I drive a Fiat now", the new value follows the change."""
    table, after = view.table, change + 1
    is_next = after in table.rows_of(table.ids[change])
    return [after] if is_next and table.source(after).informative else []


def _echoed(view: StatementView, reply: Record) -> list[int]:
    """The prompt's statements that have changed since, and that the reply repeats."""
    changed = [row for row in prompt_of(view, reply) if view.outdated(row) >= POSSIBLE]
    return _repeated_in(view, changed, reply.text[:_REPLY_CHARS])


def _repeated_in(view: StatementView, rows: list[int], text: str) -> list[int]:
    """Those of which the text has one of the rarest terms."""
    said = set(map(term_hash, terms(text))) if rows else set()
    rarest = view.table.statements["terms"][rows, :_RAREST_TERMS].tolist() if rows else []
    return [row for row, some in zip(rows, rarest, strict=True) if said.intersection(some)]
