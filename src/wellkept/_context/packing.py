"""Filling one block with lines, never past its budget."""

from collections.abc import Iterable
from typing import NamedTuple

from wellkept._context.offers import Offer
from wellkept._core import blocks
from wellkept._core.tokens import TokenCounter, estimate_tokens
from wellkept._recall.request import Room

_SHORTEST_LINE = 18  # tokens, of which the id and the date take most
_WORTH_SHORTENING = 80
_SHORTEST_TEXT = 16
_SPARSEST_TEXT = 6  # characters of an excerpt's allowance for each of its tokens
_MISSES = 4  # stop rendering lines once this many in a row did not fit


class Placed(NamedTuple):
    offer: Offer
    section: str
    line: str
    tokens: int


def room_for_hits(budget: int, already_shown: Iterable[str]) -> Room:
    """What a block could take, erring high. Hits that the history shows need no room in it."""
    spared = sum(map(estimate_tokens, already_shown))
    return Room(budget + spared, _SHORTEST_LINE, _longest_text(budget) // _SPARSEST_TEXT)


def _longest_text(budget: int) -> int:
    return min(max(budget // 2, 300), 2000)


class Block:
    def __init__(self, budget: int, count: TokenCounter, titles: list[str]) -> None:
        self._count = count
        self._titles = titles
        self._room = budget - count(f"{blocks.OPEN}\n{blocks.NOTICE}\n{blocks.CLOSE}")
        self._max_chars = _longest_text(budget)
        self._misses = 0
        self._begun: set[str] = set()
        self.placed: list[Placed] = []

    def place(self, section: str, offer: Offer, line: str | None = None) -> bool:
        """Add an offer if it fits. A given `line` is used as it is."""
        heading = 0 if section in self._begun else self._count(blocks.heading(section)) + 1
        room = self._room - heading - 1
        if room < _SHORTEST_LINE or self._misses >= _MISSES:
            return False
        line, tokens = (line, self._count(line)) if line else self._rendered(offer, room)
        if tokens > room:
            self._misses += 1
            return False
        self._misses = 0
        self._room = room - tokens
        self._begun.add(section)
        self.placed.append(Placed(offer, section, line, tokens))
        return True

    def text(self) -> str:
        lines: dict[str, list[str]] = {title: [] for title in self._titles}
        for one in sorted(self.placed, key=lambda one: (bool(one.offer.order), one.offer.order)):
            lines[one.section].append(one.line)
        return blocks.render(lines)

    def _rendered(self, offer: Offer, room: int) -> tuple[str, int]:
        chars = self._max_chars
        while True:
            line = blocks.item(offer.label or offer.id, offer.render(chars))
            tokens = self._count(line)
            if tokens <= room or (self.placed and room < _WORTH_SHORTENING):
                return line, tokens
            chars = min(chars, len(line)) * (room - _SHORTEST_LINE) // tokens
            if chars < _SHORTEST_TEXT:
                return line, tokens
