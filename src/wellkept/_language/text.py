"""Words, index terms and sentences, in any script."""

import hashlib
import re
import string
import threading
import unicodedata
import zlib
from collections.abc import Iterable

import Stemmer

from wellkept._language.lazy_regex import lazy_regex
from wellkept._language.word_lists import BASE_FORMS, STOP_WORDS

# Accents, Hebrew and Arabic vowel points, and invisible marks that may sit inside a word.
_OPTIONAL_MARKS = lazy_regex(
    "[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\u0670"
    "\u200c\u200d\ufe00-\ufe0f]"
)
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"}
)

_HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
# Thai, Lao, Tibetan, Burmese, Khmer and kana have no spaces; Korean joins particles to its words.
_UNSPACED = (
    f"{_HAN}\u0e01-\u0eff\u0f40-\u0fbc\u1000-\u1049\u1780-\u17d3"
    "\u3041-\u30fa\u30fc-\u30ff\uac00-\ud7a3"
)
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # `\w` leaves out their vowel signs
_ASCII_WORD = lazy_regex(r"[a-z0-9]+(?:(?<=\b[a-z])(?:\+\+|#))?")
_WORD = lazy_regex(
    rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_INDIC}])+(?:(?<=\b[a-z])(?:\+\+|#))?)"
)
_LETTER_RUN = lazy_regex(rf"[{_UNSPACED}]+|(?:[^\W\d_{_UNSPACED}]|[{_INDIC}])+")
_UNSPACED_SIGN = lazy_regex(f"[{_UNSPACED}]")
_WHOLE_WORD_SIGN = lazy_regex(f"[{_HAN}\uac00-\ud7a3]")
_CONTRACTION = lazy_regex(r"\b(?:ca|wo|ai|sha)n't\b|(?<=[a-z])(?:n't|'(?:s|m|d|re|ve|ll))\b")
_JOINED = lazy_regex(r"(?<![a-z0-9])[a-z0-9]++(?:[-_./:,@][a-z0-9]++)+")
_DIGIT = lazy_regex(r"\d")
_SEPARATOR = lazy_regex(r"[-_./:,@]")
_SENTENCE_END = lazy_regex(r"(?<![.!?…])[.!?…।؟]++[\"'”’)\]*]*+(?=\s)|[。！？]+|\n")
_NOT_AN_END = lazy_regex(r"(?:\b(?:mr|mrs|ms|dr|prof|st|vs|e\.g|i\.e)|^\s*\d{1,2})\.\Z", re.I)

_local = threading.local()


def fold(text: str) -> str:
    """Remove the differences of case, accent and width."""
    if text.isascii():
        return text.lower()
    apart = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", apart)).translate(_PLAIN_LETTERS)


def normalised(text: str) -> str:
    """Remove the differences of case and spacing, and no others."""
    return " ".join(unicodedata.normalize("NFC", text.casefold()).split())


def composed(text: str) -> str:
    """One spelling for a letter with an accent, which keyboards and systems write in two."""
    return unicodedata.normalize("NFC", text)


def spellings(key: str) -> list[str]:
    """The forms in which a key may be stored: composed, or by an earlier release as it came."""
    return [*dict.fromkeys((composed(key), unicodedata.normalize("NFD", key), key))]


def fingerprint(text: str) -> str:
    """A short hash of the normalised text. Stored labels hold it, so it must never change."""
    return hashlib.blake2b(normalised(text).encode(), digest_size=16).hexdigest()


def words(text: str) -> list[str]:
    """Return every word, folded. A run of an unspaced script counts as one word."""
    return _words(fold(text))


def letter_runs(text: str) -> list[str]:
    """Like `words`, but as they are written and without digits."""
    return _LETTER_RUN.findall(text)


def is_unspaced(sign: str) -> bool:
    """Whether it is of a script in which a word may end without a space."""
    return bool(_UNSPACED_SIGN.match(sign))


def starts_with_name(text: str, name: str) -> bool:
    """The whole name, since "Ann" alone may be another Ann."""
    wanted, opening = " ".join(words(name)), " ".join(words(text)) + " "
    if not wanted or not opening.startswith(wanted):
        return False
    following = opening[len(wanted)]
    return following == " " or is_unspaced(following)


def keywords(text: str) -> list[str]:
    """Return the content words, folded and unstemmed, in order and without repeats."""
    return list(dict.fromkeys(word for word in words(text) if word not in STOP_WORDS))


def terms(text: str) -> list[str]:
    """Return the index terms, with repeats. A text of stop words alone keeps them."""
    folded = fold(text)
    every = _words(folded)
    kept = [word for word in every if word not in STOP_WORDS] or every
    if not folded.isascii():
        kept = [piece for word in kept for piece in _pieces(word)]
    return stems(kept) + _codes(folded)


def stems(folded_words: Iterable[str]) -> list[str]:
    try:
        stemmer = _local.stemmer
    except AttributeError:
        # A stemmer serves one thread. Its cache is off, or an erased user's words would stay in it.
        stemmer = _local.stemmer = Stemmer.Stemmer("english", 0)
    return list(stemmer.stemWords([BASE_FORMS.get(word, word) for word in folded_words]))


def spelling_variants(word: str) -> list[str]:
    """A long word with a letter added, dropped or swapped with the next. The first stays."""
    if not (6 <= len(word) <= 16 and word.isascii() and word.isalpha()):
        return []
    cuts = [(word[:at], word[at:]) for at in range(1, len(word))]
    return [
        *(head + tail[1:] for head, tail in cuts),
        *(head + tail[1:2] + tail[0] + tail[2:] for head, tail in cuts),
        *(head + letter + tail for head, tail in cuts for letter in string.ascii_lowercase),
    ]


def term_hash(term: str) -> int:
    return zlib.crc32(term.encode(errors="surrogatepass"))


def sentences(text: str) -> list[tuple[int, int]]:
    """Return the span of each sentence or line, without the space around it."""
    spans = []
    start = 0
    for end in (*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)):
        if end < len(text) and _NOT_AN_END.search(text[max(start, end - 8) : end]):
            continue
        piece = text[start:end]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            spans.append((first, first + len(stripped)))
        start = end
    return spans


def _words(folded: str) -> list[str]:
    if "'" in folded:
        folded = _CONTRACTION.sub("", folded)
    if folded.isascii():
        return _ASCII_WORD.findall(folded)
    return [run or word for run, word in _WORD.findall(folded)]


def _pieces(word: str) -> list[str]:
    """Cut a run of an unspaced script into pairs, and into the signs that are words alone."""
    if word.isascii() or len(word) == 1 or not ((match := _WORD.match(word)) and match[1]):
        return [word]
    return [word[at : at + 2] for at in range(len(word) - 1)] + _WHOLE_WORD_SIGN.findall(word)


def _codes(folded: str) -> list[str]:
    """`AB-12-7` is also indexed as `ab127`, which tells it from `AB-7-12`."""
    if not _DIGIT.search(folded):
        return []
    return [_SEPARATOR.sub("", code) for code in _JOINED.findall(folded) if _DIGIT.search(code)]
