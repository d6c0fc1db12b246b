"""Searching for what bears on a prompt, and how strong the evidence for each record is."""

from collections.abc import Iterator
from typing import NamedTuple

from wellkept._core.records import Record
from wellkept._language.code import name_terms
from wellkept._language.coding import is_routine, own_names
from wellkept._language.text import terms
from wellkept._recall.analysis import shown_text
from wellkept._resident.turns import View
from wellkept._runtime.access import Access

_LIMITS = {"message": 30, "fact": 5}
_WORDS_ALONE = 1.55  # their weight without an embedder
_SAME_NAME = 0.15
_READ_CHARS = 4000


class Match(NamedTuple):
    record: Record
    strength: float  # on the scale of the default embedder's cosines


def find_matches(access: Access, view: View, query: str, error: str) -> list[Match]:
    """The strongest first. An error is also searched for alone, as the talk round it is new."""
    queries = dict.fromkeys(filter(None, (query, error)))
    found = [match for text in queries for match in _search(access, view, text)]
    best: dict[str, Match] = {}
    for match in sorted(found, key=lambda match: match.strength, reverse=True):
        best.setdefault(match.record.id, match)
    return list(best.values())


def _search(access: Access, view: View, query: str) -> Iterator[Match]:
    hits = access.search(query, kind_limits=_LIMITS)
    if sum(view.holds(hit.record) for hit in hits) > _LIMITS["message"] / 2:
        # A long conversation on this very subject has crowded the others out.
        own = access.find("message", access.own, parent=view.session)
        in_view = frozenset(message.id for message in own if view.holds(message))
        hits = access.search(query, kind_limits=_LIMITS, exclude_ids=in_view)
    # Sharing the words of "run the tests" shows little, and sharing that of "fix it" nothing.
    worth = 0.5 * (len(terms(query)) > 1) if is_routine(query) else 1
    names = own_names(query)
    for hit in (hit for hit in hits if hit.relevant and not view.holds(hit.record)):
        words = worth * hit.keyword_share
        strength = _WORDS_ALONE * words if hit.closeness is None else hit.closeness + words / 2
        if names and names & name_terms(shown_text(hit.record)[:_READ_CHARS]):
            strength += _SAME_NAME
        yield Match(hit.record, strength)
