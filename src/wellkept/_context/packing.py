"""Filling one block with lines, never past its budget."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wellkept._context.candidates import ContextCandidate
from wellkept._context.lines import LineFormatter
from wellkept._core import blocks
from wellkept._core.tokens import TokenCounter, estimate_tokens
from wellkept._recall.request import Room

_SHORTEST_LINE = 18  # tokens, of which the id and the date take most
_WORTH_SHORTENING = 80
_SHORTEST_TEXT = 16
_SPARSEST_TEXT = 6  # characters of an excerpt's allowance for each of its tokens
_MISSES = 4  # stop formatting lines once this many in a row did not fit


class ChosenLine(NamedTuple):
    candidate: ContextCandidate
    section: str
    text: str
    tokens: int


def room_for_hits(budget: int, already_shown: Iterable[str]) -> Room:
    """What a block could take, erring high. Hits that the history shows need no room in it."""
    spared = sum(map(estimate_tokens, already_shown))
    return Room(budget + spared, _SHORTEST_LINE, _longest_text(budget) // _SPARSEST_TEXT)


def _longest_text(budget: int) -> int:
    return min(max(budget // 2, 300), 2000)


def block_text(lines: Iterable[ChosenLine], titles: Sequence[str]) -> str:
    by_section: dict[str, list[str]] = {title: [] for title in titles}
    for line in sorted(lines, key=lambda line: line.candidate.order):
        by_section[line.section].append(line.text)
    return blocks.render(by_section)


class BlockPacker:
    def __init__(self, budget: int, count: TokenCounter, formatter: LineFormatter) -> None:
        self._count = count
        self._formatter = formatter
        self._room = budget - count(f"{blocks.OPEN}\n{blocks.NOTICE}\n{blocks.CLOSE}")
        self._max_chars = _longest_text(budget)
        self._misses = 0
        self._begun_sections: set[str] = set()
        self.lines: list[ChosenLine] = []

    def add(self, section: str, candidate: ContextCandidate) -> bool:
        """Add a candidate's line if it fits, shortened if need be."""
        heading = 0 if section in self._begun_sections else self._count(blocks.heading(section)) + 1
        room = self._room - heading - 1
        if room < _SHORTEST_LINE or self._misses >= _MISSES:
            return False
        text, tokens = self._fitted_line(candidate, room)
        if tokens > room:
            self._misses += 1
            return False
        self._misses = 0
        self._room = room - tokens
        self._begun_sections.add(section)
        self.lines.append(ChosenLine(candidate, section, text, tokens))
        return True

    def _fitted_line(self, candidate: ContextCandidate, room: int) -> tuple[str, int]:
        chars, is_finished = self._max_chars, isinstance(candidate.content, str)
        while True:
            line = self._formatter.candidate_line(candidate, chars)
            tokens = self._count(line)
            if tokens <= room or is_finished or (self.lines and room < _WORTH_SHORTENING):
                return line, tokens
            chars = min(chars, len(line)) * (room - _SHORTEST_LINE) // tokens
            if chars < _SHORTEST_TEXT:
                return line, tokens
