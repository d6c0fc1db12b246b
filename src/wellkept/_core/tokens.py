"""Counting tokens offline, and cutting text to a count."""

import re
from collections.abc import Callable

TokenCounter = Callable[[str], int]

_PIECE = re.compile(r"[A-Z]?[a-z]{1,4}|[A-Z]{1,2}|[0-9]{1,2}|[ \t]{2,8}|[^ \x80-\U0010ffff]")
# Long runs of letters and clusters of consonants are ids or noise, which tokenise badly.
_ODD = re.compile(r"[a-z]{12}|[b-df-hj-np-tv-xz]{4}")
_SPACED_NUMBER = re.compile(r" [0-9]")


def estimate_tokens(text: str) -> int:
    """Estimate a text's tokens without a tokenizer. It is meant to err high, in any script."""
    count = len(_PIECE.findall(text)) + 2 * len(_ODD.findall(text))
    count += len(_SPACED_NUMBER.findall(text))
    if not text.isascii():
        # Each byte after a character's first: 1 for Cyrillic, 2 for Chinese, 3 for an emoji.
        count += len(text.encode(errors="surrogatepass")) - len(text)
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
