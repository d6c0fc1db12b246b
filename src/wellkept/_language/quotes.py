"""Finding a model's quote in a message, in any language."""

import unicodedata
from bisect import bisect_left
from functools import lru_cache
from itertools import islice

from wellkept._language.clauses import QUOTED_BLOCK, Utterance
from wellkept._language.support import Evidence
from wellkept._language.text import fold, is_unspaced, sentences

_SENTENCE_START = 200  # enough to tell whether the model was shown it, whole or cut
_MOST_LETTERS = 100_000  # far more than a model is shown
_MOST_PLACES = 100


class QuotableMessage:
    """Only letters and digits are compared, since models tidy case, spacing and punctuation."""

    def __init__(self, said: Utterance) -> None:
        self.said = said
        self._blocks = [match.span() for match in QUOTED_BLOCK.finditer(said.text)]
        self._sentences = [
            (start, end)
            for start, end in sentences(said.text)
            if said.text[start:end][:_SENTENCE_START] in said.shown or said.has_secret(start, end)
        ]
        every = (
            (letter, at)
            for start, end in self._sentences
            for at in range(start, end)
            for letter in _letters(said.text[at])
        )
        letters = [*islice(every, _MOST_LETTERS)]
        self._letters = "".join(letter for letter, _ in letters)
        self._offsets = [at for _, at in letters]

    def find(self, quote: str) -> Evidence | None:
        """Where the speaker wrote these whole words, outside code blocks and lines after `>`."""
        wanted = "".join(map(_letters, quote.replace("&lt;", "<")))
        text, at = self.said.text, -1
        for _ in range(_MOST_PLACES):
            if not wanted or (at := self._letters.find(wanted, at + 1)) < 0:
                break
            start, end = self._offsets[at], self._offsets[at + len(wanted) - 1] + 1
            is_pasted = any(first <= start and end <= last for first, last in self._blocks)
            if not (is_pasted or _splits_a_word(text, start) or _splits_a_word(text, end)):
                span = self._sentence_at(start)[0], self._sentence_at(end - 1)[1]
                english = self.said.is_plain_english
                return Evidence(said=self.said, text=text[start:end], span=span, english=english)
        return None

    def _sentence_at(self, offset: int) -> tuple[int, int]:
        return self._sentences[bisect_left(self._sentences, offset + 1, key=lambda span: span[1])]


@lru_cache(maxsize=4096)
def _letters(sign: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", fold(sign))))


def _splits_a_word(text: str, at: int) -> bool:
    around = text[max(at - 1, 0) : at + 1]
    return len(around) == 2 and around.isalnum() and not any(map(is_unspaced, around))
