"""Making a request into a trigger: the same words, without the values of that one run."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from wellkept._core.secrets import find_secrets
from wellkept._stores.arguments import scalar_texts

BLANK = "…"

_KEPT_CHARS = 400
_READ_CHARS = 4000
_FOUND_INSIDE_WORDS = 4  # a shorter value, such as "no", must be a whole word
_CODE = re.compile(r"[\d@]")
_PART = re.compile(r"[^\W\d_]+|\d+")
_TOKEN = re.compile(r"[\w@+#-]+(?:[./:,][\w@+#-]+)*", re.ASCII)


class ArgumentValues:
    """The argument values of a run, in the forms in which a request may hold them."""

    def __init__(self, arguments: Iterable[dict[str, Any]]) -> None:
        self._anywhere: set[str] = set()
        self._as_names: set[str] = set()  # the "Ann" of ann_lee_42
        for value in scalar_texts(list(arguments)):
            self._anywhere.add(_letters_and_digits(value[:_READ_CHARS]))
            if len(value) < 100 and " " not in value and _CODE.search(value):
                for part in _PART.findall(value):
                    if part.isdigit():
                        self._anywhere |= {part, part.lstrip("0")}
                    else:
                        self._as_names.add(_letters_and_digits(part))

    def blanked(self, request: str) -> str:
        """The start of the request, with a blank for each value, secret, address and number."""
        text = " ".join(request[: 2 * _READ_CHARS].split())
        spans = [*find_secrets(text), *self._spans(text)]
        for token in _TOKEN.finditer(text):
            if "@" in token[0] or sum(map(str.isdigit, token[0])) >= 3:
                spans.append(token.span())
        kept, position = [], 0
        for start, end in sorted(spans):
            if start >= position:
                kept.append(text[position:start])
            position = max(position, end)
        joined = BLANK.join([*kept, text[position:]])
        return re.sub(rf"{BLANK}(?:[\W_]*{BLANK})+", BLANK, joined)[:_KEPT_CHARS]

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        pieces = [_letters_and_digits(character) for character in text]
        places = [place for place, piece in enumerate(pieces) for _ in piece]
        squeezed = "".join(pieces)
        for value in filter(None, self._anywhere | self._as_names):
            at = -1
            while (at := squeezed.find(value, at + 1)) >= 0:
                start, end = places[at], places[at + len(value) - 1] + 1
                whole = _whole_word(text, start, end)
                exact = whole == (start, end) or (value.isdigit() and _is_number(text, start, end))
                inside = len(value) >= _FOUND_INSIDE_WORDS and " " not in text[start:end]
                if value not in self._anywhere:
                    if exact and text[start].isupper():
                        yield whole
                elif exact or inside or len(value) >= 3 * _FOUND_INSIDE_WORDS:
                    yield whole


def _letters_and_digits(text: str) -> str:
    """Letters and digits alone, so that `basic_economy` is found in "Basic Economy"."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _whole_word(text: str, start: int, end: int) -> tuple[int, int]:
    while start and _joins(text[start - 1], text[start]):
        start -= 1
    while end < len(text) and _joins(text[end], text[end - 1]):
        end += 1
    return start, end


def _joins(outer: str, inner: str) -> bool:
    """Scripts without case mostly have no spaces either, so there a value ends where it ends."""
    return all(
        character.isdigit() or character.lower() != character.upper()
        for character in (outer, inner)
    )


def _is_number(text: str, start: int, end: int) -> bool:
    """The 20 of "20th", but not of "2024"."""
    return not text[start - 1 : start].isdigit() and not text[end : end + 1].isdigit()
