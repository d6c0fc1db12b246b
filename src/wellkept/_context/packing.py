"""Filling one block with lines, never past its budget."""

from dataclasses import dataclass

from wellkept._context.offers import Offer
from wellkept._core import blocks
from wellkept._core.tokens import TokenCounter

_SHORTEST_LINE = 18  # tokens, of which the id and the date take most
_WORTH_SHORTENING = 80
_SHORTEST_TEXT = 16
_MISSES = 4  # stop rendering lines once this many in a row did not fit


@dataclass(frozen=True, slots=True)
class Placed:
    offer: Offer
    section: str
    line: str
    tokens: int


class Block:
    def __init__(self, budget: int, count: TokenCounter, titles: list[str]) -> None:
        self._count = count
        self._titles = titles
        self._room = budget - count(f"{blocks.OPEN}\n{blocks.NOTICE}\n{blocks.CLOSE}")
        self._max_chars = min(max(budget // 2, 300), 2000)
        self._misses = 0
        self.placed: list[Placed] = []

    def place(self, section: str, offer: Offer, line: str | None = None) -> bool:
        """Add an offer if it fits. A given `line` is used as it is."""
        is_new = all(one.section != section for one in self.placed)
        heading = self._count(blocks.heading(section)) + 1 if is_new else 0
        room = self._room - heading - 1
        if room < _SHORTEST_LINE or self._misses >= _MISSES:
            return False
        line, tokens = (line, self._count(line)) if line else self._rendered(offer, room)
        if tokens > room:
            self._misses += 1
            return False
        self._misses = 0
        self._room = room - tokens
        self.placed.append(Placed(offer, section, line, tokens))
        return True

    def text(self) -> str:
        ordered = sorted(self.placed, key=lambda one: (bool(one.offer.order), one.offer.order))
        return blocks.render(
            {title: [one.line for one in ordered if one.section == title] for title in self._titles}
        )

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
