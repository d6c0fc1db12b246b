"""A user's statements as one reader sees them at one moment."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from wellkept._language.text import words
from wellkept._recall.arrays import Ints, Mask
from wellkept._recall.passages import Span
from wellkept._statements.changes import LIKELY, POSSIBLE
from wellkept._statements.statement import NO_SESSION, sentence_checksum
from wellkept._statements.table import UNNAMED, Change, StatementTable

_Result = TypeVar("_Result")

_MINUTE = 60 * 10**6
_MOST_CHANGES = 3  # that one statement brings
_RIVAL = 0.7  # beside a likely change, one that is less likely than this share of it adds little


class Sentence(NamedTuple):
    """A statement as plain data, which outlives the table's lock."""

    record_id: str
    span: Span
    gist: Span
    checksum: int

    def is_in(self, text: str) -> bool:
        return sentence_checksum(text, *self.span) == self.checksum


class UserNames(NamedTuple):
    id: str
    name: str  # in their profile, if any

    def is_speaker(self, speaker: str) -> bool:
        """A named speaker is someone else, unless it is the user's id or the start of the name."""
        said, name = words(speaker), words(self.name)
        if not speaker or said in (["user"], words(self.id)):
            return True
        return bool(said and name) and name[: len(said)] == said[: len(name)]


class StatementView:
    """Hold the table's lock while using it."""

    def __init__(self, table: StatementTable, user: UserNames, moment: int, horizon: int) -> None:
        """Facts count as they stand at `moment`. Messages after `horizon` are unseen."""
        self.table = table
        self.moment = moment
        self.horizon = horizon
        # What was worked out for the last reader mostly holds for the next.
        self._memo = table.memo((user, moment // _MINUTE, horizon))
        self._changes: dict[int, list[Change]] = self._memo.setdefault("changes", {})
        if len(self._memo.get("is_user", ())) != len(table.speakers):
            self._memo["is_user"] = np.array([*map(user.is_speaker, table.speakers)])
        self._is_user: Mask = self._memo["is_user"]

    def visible(self, rows: Ints) -> Mask:
        sources = self.table.sources.take(rows)
        begun = sources["said_at"] <= np.where(sources["is_fact"], self.moment, self.horizon)
        visible: Mask = sources["alive"] & (sources["until"] > self.moment) & begun
        return visible

    def by_the_user(self, rows: Ints) -> Mask:
        return self._is_user.take(self.table.sources["speaker"][rows])

    def any_by_the_user(self) -> bool:
        return any(self._is_user[speaker] for speaker in self.table.heard)

    def remembered(self, work_out: Callable[["StatementView"], _Result]) -> _Result:
        """Its result, which is kept until the table or the reader changes."""
        if work_out not in self._memo:
            self._memo[work_out] = work_out(self)
        result: _Result = self._memo[work_out]
        return result

    def sentences(self, rows: Collection[int]) -> list[Sentence]:
        found = self.table.statements.take(np.fromiter(rows, np.intp))
        columns = (found[name].tolist() for name in ("span", "gist", "checksum"))
        return [
            Sentence(self.table.ids[row], tuple(span), tuple(gist), checksum)
            for row, span, gist, checksum in zip(rows, *columns, strict=True)
        ]

    def changes(self, row: int) -> list[Change]:
        """The later statements that may outdate it, the likeliest first."""
        if not (linked := self.table.changes_of(row)):
            return []
        if row not in self._changes:
            # Another speaker's words change nothing of the user's.
            speaker = self._speaker_if_visible(row, or_hidden=True)
            found = [link for link in linked if self._speaker_if_visible(link.row) == speaker]
            self._changes[row] = sorted(found, key=lambda link: (-link.probability, -link.row))
        return self._changes[row]

    def outdated(self, row: int) -> float:
        """How likely it is that it no longer holds."""
        changes = self.changes(row)
        return changes[0].probability if changes else 0.0

    def any_outdated(self, rows: Iterable[int], least: float) -> bool:
        """Most links are faint, so they are looked at before their speakers and times."""
        links = self.table.changes_of
        likely = (row for row in rows for _, probability in links(row) if probability >= least)
        return any(self.outdated(row) >= least for row in likely)

    def likeliest_changes(self, row: int, least: float) -> list[int]:
        bar = max(least, _RIVAL * self.outdated(row))
        return [link.row for link in self.changes(row)[:_MOST_CHANGES] if link.probability >= bar]

    def all_changes(self, row: int, least: float = POSSIBLE) -> list[int]:
        """What must be shown with it: its changes, and theirs in turn. Of many, the newest."""
        if self.outdated(row) < least:
            return []
        found: list[int] = []
        waiting = [row]
        while waiting and len(found) < 4 * _MOST_CHANGES:
            fresh = self.likeliest_changes(waiting.pop(), least)
            waiting += [later for later in fresh if later not in found]
            found += [later for later in fresh if later not in found]
            least = max(least, POSSIBLE)
        return [found[0], *sorted(found[1:], key=self.table.in_order)[1 - _MOST_CHANGES :]]

    def latest_changes(self, count: int) -> list[tuple[Sentence, Sentence, float]]:
        """The user's likely changes, newest first: the old statement, the new, and how likely."""
        likeliest: dict[int, tuple[float, int]] = {}  # by the later row
        for row in self.table.changed_rows():
            if self._speaker_if_visible(row) == UNNAMED and self.outdated(row) >= LIKELY:
                later, probability = self.changes(row)[0]
                likeliest[later] = max(likeliest.get(later, (0, 0)), (probability, row))
        found = []
        for later in sorted(likeliest, key=self.table.in_order, reverse=True)[:count]:
            probability, row = likeliest[later]
            old, new = self.sentences([row, later])
            found.append((old, new, probability))
        return found

    def _speaker_if_visible(self, row: int, *, or_hidden: bool = False) -> int | None:
        """`visible` for one row, which is much quicker without arrays. The user is `UNNAMED`."""
        source = self.table.source(row)
        has_begun = source.said_at <= (self.moment if source.is_fact else self.horizon)
        if or_hidden or (source.alive and has_begun and source.until > self.moment):
            return UNNAMED if self._is_user[source.speaker] else source.speaker
        return None


def carried_sentences(views: Sequence[StatementView]) -> frozenset[int]:
    """The checksums of a project's sentences for which the person's own copies stand in.

    Only a copy is outdated by what the user says in another project.
    """
    return views[-1].remembered(_copies) if len(views) > 1 else frozenset()


def _copies(view: StatementView) -> frozenset[int]:
    rows = view.table.rows_in_session(NO_SESSION)
    return frozenset(view.table.statements["checksum"][rows].tolist())
