"""Filling one block with lines, never past its budget."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from wellkept._context.candidates import ContextCandidate, Sentences, TitledCandidate
from wellkept._context.lines import LineFormatter
from wellkept._core import blocks
from wellkept._core.tokens import TokenCounter

_SHORTEST_LINE = 18  # tokens, of which the id and the date take most
_USUAL_LINE = 30
_MOST_LINES = 300
_WORTH_SHORTENING = 80
_SHORTEST_TEXT = 60  # characters; a shorter part of a text is a fragment that tells nothing
_MISSES = 6  # stop formatting lines once this many in a row did not fit


class ChosenLine(NamedTuple):
    candidate: ContextCandidate
    section: str
    text: str
    tokens: int


def most_lines(budget: int) -> int:
    return min(budget // _USUAL_LINE + 1, _MOST_LINES)


def longest_text(budget: int) -> int:
    return min(max(budget // 2, 300), 2000)


def estimated_tokens(
    candidate: ContextCandidate, preview: str, budget: int, count: TokenCounter
) -> int:
    """Of its line, judged by the start of its text, since formatting every line would be slow."""
    content = candidate.content
    if isinstance(content, Sentences):
        chars = sum(end - start for start, end in content.spans())
    else:
        chars = max(len(candidate.preview), len(preview))
    chars = min(chars, longest_text(budget))
    return _SHORTEST_LINE + round(count(preview) * chars / max(len(preview), 1))


class Layout(NamedTuple):
    titles: Sequence[str]  # of a block's sections, in the order in which they are shown
    long_list: str | None = None  # in this section, a day's lines give its date only once

    def arrange(self, lines: Sequence[ChosenLine]) -> tuple[str, list[str]]:
        """The block, and the final text of each of the lines."""
        by_section: dict[str, list[str]] = {title: [] for title in self.titles}
        texts, last_day = [line.text for line in lines], None
        for place in sorted(
            range(len(lines)), key=lambda at: (lines[at].section, lines[at].candidate.order)
        ):
            if lines[place].section == self.long_list:
                day, last_day = last_day, blocks.day_of(texts[place])
                texts[place] = blocks.without_day(texts[place]) if day == last_day else texts[place]
            by_section[lines[place].section].append(texts[place])
        return blocks.render(by_section), texts


class BlockPacker:
    def __init__(
        self, budget: int, count: TokenCounter, formatter: LineFormatter, layout: Layout
    ) -> None:
        self._count = count
        self._formatter = formatter
        self._layout = layout
        self._frame = count(f"{blocks.OPEN}\n{blocks.NOTICE}\n{blocks.CLOSE}")
        self._date = count(" 2000-01-01")
        self._room = budget - self._frame
        self._max_chars = longest_text(budget)
        self._misses = 0
        self._paid_for: set[str | None] = set()  # the headings, and the dates in a long list
        self._place_of: dict[tuple[str, str], int] = {}  # of a message's line, by section and id
        self.lines: list[ChosenLine] = []

    def add(self, section: str, candidate: ContextCandidate, *, whole: bool = False) -> bool:
        """Add a candidate's line if it fits. Unless `whole`, it is shortened if need be.

        More sentences of a message that has a line in this section join that line.
        """
        heading = 0 if section in self._paid_for else self._count(blocks.heading(section)) + 1
        room, place = self._room - heading - 1, self._place_of.get((section, candidate.id))
        if place is not None:
            candidate, whole = _joined(self.lines[place].candidate, candidate), True
            room += self.lines[place].tokens + 1
        if room < _SHORTEST_LINE or self._misses >= _MISSES:
            return False
        text, tokens = self._fitted_line(candidate, room, whole)
        self._misses = self._misses + 1 if tokens > room else 0
        if tokens > room:
            return False
        line, self._room = ChosenLine(candidate, section, text, tokens), room - tokens
        if place is not None:
            self.lines[place] = line
            return True
        day = blocks.day_of(text) if section == self._layout.long_list else None
        self._room += self._date if day and day in self._paid_for else 0
        self._paid_for |= {section, day}
        if isinstance(candidate.content, Sentences):
            self._place_of[section, candidate.id] = len(self.lines)
        self.lines.append(line)
        return True

    def add_together(self, lines: Sequence[TitledCandidate], *, whole: bool) -> bool:
        """Add all of these or none."""
        if len(lines) == 1:
            return self.add(*lines[0], whole=whole)
        before = self._room, {*self._paid_for}, {**self._place_of}, [*self.lines]
        if all(self.add(section, candidate, whole=True) for section, candidate in lines):
            return True
        self._room, self._paid_for, self._place_of, self.lines = before
        return False

    def limit_to(self, tokens: int) -> None:
        """Let the lines from now on take no more, the block's frame included if they open it."""
        frame = 0 if self.lines else self._frame
        self._room, self._misses = min(self._room, tokens - frame), 0

    def _fitted_line(self, candidate: ContextCandidate, room: int, whole: bool) -> tuple[str, int]:
        chars, is_finished = self._max_chars, whole or isinstance(candidate.content, str)
        while True:
            line = self._formatter.candidate_line(candidate, chars)
            tokens = self._count(line)
            if tokens <= room or is_finished or (self.lines and room < _WORTH_SHORTENING):
                return line, tokens
            chars = min(chars, len(line)) * (room - _SHORTEST_LINE) // tokens
            if chars < _SHORTEST_TEXT:
                return line, tokens


def _joined(first: ContextCandidate, second: ContextCandidate) -> ContextCandidate:
    if not isinstance(first.content, Sentences) or not isinstance(second.content, Sentences):
        return second
    parts = {**first.content.gist_of, **second.content.gist_of}
    note = first.note if first.note == second.note else ""
    return replace(first, content=first.content._replace(gist_of=parts), note=note)
