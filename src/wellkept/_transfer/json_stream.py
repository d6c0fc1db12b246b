"""The records of a JSON or JSON Lines file, one at a time.

This drives the standard decoder over a sliding window. ijson cannot serve: its whole parse ends
at one broken record, half of an emoji, a tab typed into a string, a trailing comma or a NaN.
"""

import json
import re
from collections.abc import Callable, Container, Iterator
from typing import Any, NamedTuple

from wellkept._transfer.sources import Unreadable

LONGEST_RECORD = 64 * 2**20  # characters
_MOST_MARKS = 4_000_000  # commas and opening brackets: each may cost 20 times its size in memory

# The keys under which a file may hold its list of records.
WRAPPERS = ("conversations", "results", "memories", "facts", "data", "items")

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_WRAPPER = re.compile(
    rf'\{{\s*(?:{_STRING}\s*:\s*(?:{_STRING}|[\w.+-]++)\s*,\s*)*?"(?:conversations|results)"\s*:\s*\['
    # ShareGPT calls the messages of one conversation its `conversations`.
    r'(?!\s*\{[^{}]*?"(?:from|value)"\s*:)',
    flags=re.IGNORECASE,
)
_KEY = re.compile(rf"({_STRING})\s*:")
_TOKEN = re.compile(rf'{_STRING}|[\[\]{{}},"]', flags=re.DOTALL)
_BETWEEN = re.compile(r"[\s,\ufeff\x1a\x1e]*")
_COMMENT = re.compile(r"//|#|```")  # a comment, or the fence around what was copied from a chat
_NEXT_LINE = re.compile(r"\n")
_NEXT_OBJECT = re.compile(r"\n(?=\{)")
_OPENS_BLOCK = re.compile(r"\{[ \t]*\n")
_LOOK_AHEAD = 4096
_DECODER = json.JSONDecoder(strict=False)  # people type tabs and line ends into strings


JsonPath = tuple[str | int, ...]  # the keys and indexes that lead to a value
EACH = -1  # in a path, for any index


class Element(NamedTuple):
    value: Any
    place: str
    array: int  # which of the file's outermost arrays it lies in, from 1; 0 for none


class _Broken(Exception):
    pass


def _cut_to_mark_limit(text: str) -> str:
    while len(text) > _MOST_MARKS and sum(map(text.count, ",[{")) > _MOST_MARKS:
        text = text[: len(text) * 3 // 4]
    return text


def _needs_more_text(error: json.JSONDecodeError) -> bool:
    return error.msg.startswith("Unterminated") or error.pos > len(error.doc) - 12


class JsonStream:
    def __init__(self, pieces: Iterator[str], on_broken: Callable[[str, str], None]) -> None:
        self._pieces = pieces
        self._on_broken = on_broken
        self._text = ""
        self._at = 0
        self._line = 1
        self._arrays = 0
        self._window = _LOOK_AHEAD  # how much of the text the decoder is given

    def __iter__(self) -> Iterator[Element]:
        while start := self._next_character():
            if wrapper := _WRAPPER.match(self._text, self._at, self._at + _LOOK_AHEAD):
                self._move_to(wrapper.end())
                yield from self._array()
                if self._next_character() == '"':  # the wrapper's other keys, as one object
                    self._text, self._at = "{" + self._text[self._at :], 0
                elif self._next_character() == "}":
                    self._move_to(self._at + 1)
            elif start == "[":
                self._move_to(self._at + 1)
                yield from self._array()
            else:
                place = f"line {self._line}"
                try:
                    yield Element(self._value(), place, 0)
                except _Broken as error:
                    self._on_broken(place, str(error))
                    spans_lines = _OPENS_BLOCK.match(self._text, self._at)
                    self._skip_past(_NEXT_OBJECT if spans_lines else _NEXT_LINE)

    def inside(self, opened: Container[JsonPath]) -> Iterator[tuple[JsonPath, str, Any]]:
        """For a file that is one large value: what the objects and arrays at these paths hold.

        Each value comes after its path and its place.
        """
        while self._next_character():
            yield from self._walk((), opened)

    def _walk(
        self, path: JsonPath, opened: Container[JsonPath]
    ) -> Iterator[tuple[JsonPath, str, Any]]:
        start, place = self._next_character(), f"line {self._line}"
        general = tuple(EACH if isinstance(step, int) else step for step in path)
        if start not in ("[", "{") or general not in opened:
            try:
                yield path, place, self._value()
            except _Broken as error:
                if general[-1:] != (EACH,) or not self._skip_element():
                    raise Unreadable(f"Nothing from {place} on can be read. {error}") from None
                self._on_broken(place, str(error))
            return
        self._move_to(self._at + 1)
        index = 0
        while (following := self._next_character()) != ("]" if start == "[" else "}"):
            if not following:
                raise Unreadable(f"It is cut short at line {self._line}.")
            yield from self._walk((*path, index if start == "[" else self._key()), opened)
            index += 1
        self._move_to(self._at + 1)

    def _key(self) -> str:
        found = _KEY.match(self._text, self._at, self._at + _LOOK_AHEAD)
        if not found:
            raise Unreadable(
                f"Nothing from line {self._line} on can be read. It is not valid JSON."
            )
        self._move_to(found.end())
        return found[1][1:-1]

    def _array(self) -> Iterator[Element]:
        self._arrays += 1
        number = 0
        while (start := self._next_character()) != "]":
            if not start:
                raise Unreadable(f"It is cut short at line {self._line}, after item {number}.")
            number += 1
            place = f"line {self._line}, item {number}"
            try:
                yield Element(self._value(), place, self._arrays)
            except _Broken as error:
                if not self._skip_element():
                    raise Unreadable(f"Nothing from {place} on can be read. {error}") from None
                self._on_broken(place, str(error))
        self._move_to(self._at + 1)

    def _value(self) -> Any:
        while True:
            try:
                value, length = self._decoded()
            except json.JSONDecodeError as error:
                if _needs_more_text(error) and self._read_more():
                    continue
                line = self._line + error.lineno - 1
                if error.msg.startswith("Unterminated") or error.pos >= len(error.doc):
                    raise _Broken(f"The JSON is cut short at line {line}.") from None
                raise _Broken(f"It is not valid JSON at line {line}: {error.msg}.") from None
            except RecursionError:
                raise _Broken("The JSON is nested too deeply.") from None
            except Unreadable:
                raise
            except ValueError:
                raise _Broken("The JSON holds a number that is too long.") from None
            self._move_to(self._at + length)
            return value

    def _decoded(self) -> tuple[Any, int]:
        """Each error counts the lines of all the text it is given, so it gets little to spare."""
        while True:
            offered = self._text[self._at : self._at + self._window]
            text = _cut_to_mark_limit(offered)
            try:
                value, length = _DECODER.raw_decode(text)
            except json.JSONDecodeError as error:
                if not _needs_more_text(error):
                    self._window = _LOOK_AHEAD
                    raise
                if len(text) < len(offered):
                    raise self._too_many_values() from None
                if len(text) < self._window:
                    raise
            else:
                if length < self._window:  # else a number may have been cut
                    self._window = max(4 * length, _LOOK_AHEAD)  # the next may well be as long
                    return value, length
            self._window *= 4

    def _skip_element(self) -> bool:
        """Find the end of a broken element by its brackets."""
        while True:
            depth = 0
            for count, token in enumerate(_TOKEN.finditer(self._text, self._at)):
                if count > _MOST_MARKS:
                    raise self._too_many_values()
                if token[0] == '"':
                    break
                depth += (token[0] in "[{") - (token[0] in "]}")
                if depth < 0 or (depth == 0 and token[0] in ",]}"):
                    self._move_to(token.start() if depth and token[0] == "]" else token.end())
                    return True
            if not self._read_more():
                return False

    def _too_many_values(self) -> Unreadable:
        return Unreadable(f"The record at line {self._line} holds too many values. Split it.")

    def _skip_past(self, pattern: re.Pattern[str]) -> None:
        while not (found := pattern.search(self._text, self._at)):
            self._move_to(max(self._at, len(self._text) - 1))
            if not self._read_more():
                self._move_to(len(self._text))
                return
        self._move_to(found.end())

    def _next_character(self) -> str:
        while True:
            gap = _BETWEEN.match(self._text, self._at)
            self._move_to(gap.end() if gap else self._at)
            if len(self._text) - self._at <= _LOOK_AHEAD and self._read_more():
                continue
            if not _COMMENT.match(self._text, self._at):
                return self._text[self._at : self._at + 1]
            self._skip_past(_NEXT_LINE)

    def _move_to(self, index: int) -> None:
        self._line += self._text.count("\n", self._at, index)
        self._at = index

    def _read_more(self) -> bool:
        """Double what is unread, so that a long record is parsed only a few times."""
        unread = len(self._text) - self._at
        if unread > LONGEST_RECORD:
            raise Unreadable(
                f"The record at line {self._line} is longer than {LONGEST_RECORD:,} characters."
            )
        pieces, wanted = [], min(unread, LONGEST_RECORD - unread)
        for piece in self._pieces:
            pieces.append(piece)
            if (wanted := wanted - len(piece)) < 0:
                break
        if pieces:
            self._text, self._at = "".join([self._text[self._at :], *pieces]), 0
        return bool(pieces)
