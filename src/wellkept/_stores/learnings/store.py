"""Learnings: reusable insights, found by meaning."""

import builtins
from dataclasses import replace
from functools import partial
from typing import Literal

from wellkept._core import checks
from wellkept._core.records import Record, Visibility
from wellkept._runtime.access import Access
from wellkept._stores.arguments import optional_choice
from wellkept._stores.base import Store
from wellkept._stores.corrections.overruling import overruled, search_standing
from wellkept._stores.forgetting import revise
from wellkept._stores.learnings.learning import Learning, Origin, reword, save_learning, to_learning
from wellkept._stores.paging import newest_first
from wellkept._stores.timeline import retract
from wellkept._stores.wording import own_words

_CALLERS: tuple[Origin, ...] = ("person", "code")  # the origins that a caller may claim


class Learnings(Store):
    _store = "learnings"

    def save(
        self,
        text: str,
        *,
        visibility: Visibility = "user",
        origin: Literal["person", "code"] = "code",
    ) -> Learning:
        """Store an insight. Saving the same text again gives the same learning."""
        return save_text(self._access, text, visibility, checks.choice(origin, "origin", _CALLERS))

    def get(self, id: str) -> Learning:
        """One learning, retired or not."""
        return self._results([self._access.get("learning", id)])[0]

    def list(
        self,
        *,
        visibility: Visibility | None = None,
        origin: Origin | None = None,
        include_retired: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> builtins.list[Learning]:
        """The learnings, the last recorded first."""
        access, page = self._access, newest_first("recorded_at", limit, offset)
        state = optional_choice(origin, "origin", Origin)
        now = None if checks.flag(include_retired, "include_retired") else access.runtime.now()
        return self._results(access.find("learning", visibility, state=state, valid_at=now, **page))

    def search(
        self, query: str, *, visibility: Visibility | None = None, limit: int = 10, offset: int = 0
    ) -> builtins.list[Learning]:
        """Learnings by keywords and meaning, best first, without those that were overruled."""
        most = checks.count(limit, "limit") + checks.count(offset, "offset")
        found = find_learnings(self._access, query, visibility, most)[offset:]
        return [to_learning(self._access, record) for record in found]

    def update(self, id: str, text: str, *, origin: Literal["person", "code"] = "code") -> Learning:
        """Reword a learning. It keeps its id, and the old text is not kept."""
        by = checks.choice(origin, "origin", _CALLERS)
        checked = own_words(self._check, text, "A learning's text")
        change = partial(reword, text=checked, origin=by)
        return self._results([revise(self._access, "learning", id, change)])[0]

    def retire(self, id: str) -> Learning:
        """Stop recalling a learning. It stays in the history."""
        return to_learning(self._access, retract(self._access, "learning", id, None))

    def _results(self, records: builtins.list[Record]) -> builtins.list[Learning]:
        by = overruled(self._access, records)
        return [to_learning(self._access, record, by.get(record.id)) for record in records]


def save_text(access: Access, text: object, visibility: object, origin: Origin) -> Learning:
    checked = own_words(access.check, text, "A learning's text")
    with access.write(visibility) as writer:
        record = save_learning(writer, checked, origin=origin)
        if not access.reads(record):  # so that the result does not reveal a stored learning
            record = replace(writer.draft("learning", text=checked, state=origin), id=record.id)
        return to_learning(access, record)


def find_learnings(access: Access, query: object, visibility: object, limit: int) -> list[Record]:
    asked, kinds = access.check.query(query), frozenset({"learning"})
    return search_standing(access, asked, visibility, kinds=kinds, limit=limit)
