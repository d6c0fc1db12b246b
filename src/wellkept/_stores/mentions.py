"""Finding the records that a text names. Whole words count, so `Tigran` does not name `Iran`."""

from collections.abc import Iterable
from itertools import groupby
from unicodedata import east_asian_width

from wellkept._language.text import words
from wellkept._language.word_lists import STOP_WORDS

_LABEL_TOKENS = 3
_READ_CHARS = 8000
_READ_TOKENS = 800


def tokens(text: str) -> list[str]:
    """Folded words. Chinese, Japanese and Korean are cut into signs, as names join other words."""
    found: list[str] = []
    for word in words(text):
        if word.isascii():
            found.append(word)
            continue
        for is_wide, signs in groupby(word, lambda sign: east_asian_width(sign) == "W"):
            run = "".join(signs)
            found += run if is_wide else [run]
    return found


def name_labels(names: Iterable[str]) -> list[str]:
    """Labels by which `Mentions.labels` finds a record with these names."""
    parts = (tokens(name) for name in names)
    return [_label(part[:_LABEL_TOKENS]) for part in parts if not STOP_WORDS.issuperset(part)]


class Mentions:
    def __init__(self, text: str) -> None:
        self._tokens = tokens(text[:_READ_CHARS])[:_READ_TOKENS]
        self._joined = f" {' '.join(self._tokens)} "

    def labels(self) -> list[str]:
        """They find candidates, of which `position` tells the ones that are named in full."""
        runs = (
            self._tokens[start : start + length]
            for start in range(len(self._tokens))
            for length in range(1, _LABEL_TOKENS + 1)
        )
        return list(dict.fromkeys(map(_label, runs)))

    def position(self, names: Iterable[str]) -> int | None:
        """Where the first of these names stands, if any does."""
        places = (self._joined.find(f" {' '.join(name)} ") for name in map(tokens, names) if name)
        return min((place for place in places if place >= 0), default=None)


def _label(run: list[str]) -> str:
    return f"named:{' '.join(run)}"
