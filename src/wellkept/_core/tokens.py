"""Counting tokens offline, and cutting text to a count."""

import re
from collections.abc import Callable
from string import ascii_lowercase, ascii_uppercase, digits

TokenCounter = Callable[[str], int]


def _classes(**members: str) -> bytes:
    """A table that turns each byte into the name of its class, or into a space."""
    named = {byte: ord(name) for name, signs in members.items() for byte in signs.encode()}
    return bytes(named.get(byte, ord(" ")) for byte in range(256))


_ASCII = "".join(map(chr, range(128)))
# Small letter, capital, digit, space, other ASCII.
_SHAPE = _classes(o=_ASCII, a=ascii_lowercase, A=ascii_uppercase, d=digits, s=" \t")
_CONSONANT = _classes(c="bcdfghjklmnpqrstvwxz")
_LONG_RUN = b"a" * 12
_INDENT = re.compile(b"s{2,8}")


def estimate_tokens(text: str) -> int:
    """Estimate a text's tokens without a tokenizer. It is meant to err high, in any script.

    A token is up to four small letters with a capital before them, two capitals, two digits, up
    to eight spaces in a row, or any other ASCII sign. One space is free, except before a digit.
    Counting in bytes is several times as fast as a regular expression.
    """
    encoded = text.encode(errors="surrogatepass")
    shape = encoded.translate(_SHAPE)
    pieces = shape.replace(b"aaaa", b"W").replace(b"aaa", b"W").replace(b"aa", b"W")
    pieces = pieces.replace(b"a", b"W").replace(b"AA", b"o").replace(b"AW", b"W")
    count = len(pieces.translate(None, b" s")) - pieces.count(b"dd") + shape.count(b"sd")
    if b"ss" in shape:
        count += len(_INDENT.findall(shape))
    count += 2 * _noisy_runs(shape, encoded.translate(_CONSONANT))
    # Each byte after a character's first: 1 for Cyrillic, 2 for Chinese, 3 for an emoji.
    return count + len(encoded) - len(text)


def _noisy_runs(shape: bytes, consonants: bytes) -> int:
    """Long runs of letters and clusters of consonants are ids or noise, which tokenise badly."""
    between_runs = shape.split(_LONG_RUN)
    count, start = len(between_runs) - 1, 0
    for part in between_runs:
        count += consonants.count(b"cccc", start, start + len(part))
        start += len(part) + len(_LONG_RUN)
    return count


def clip(text: str, tokens: int, count: TokenCounter) -> str:
    """Return the text, or a start of it that ends in an ellipsis and is within `tokens`."""
    longest = 16 * (tokens + 1)
    if len(text) <= longest and count(text) <= tokens:
        return text
    length = min(len(text), longest)
    while length:
        clipped = text[:length].rstrip() + "…"
        used = count(clipped)
        if used <= tokens:
            return clipped
        length = min(length - 1, length * tokens // used)
    return ""
