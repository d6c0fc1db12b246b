"""A text is embedded in passages, since one vector blurs a long text and a model cuts it short."""

import math
from collections.abc import Iterator

from wellkept._language.text import sentences

Span = tuple[int, int]

PASSAGE_CHARS = 700
MAX_PASSAGES = 48


def passages(text: str) -> list[Span]:
    """Cut a text at sentences into passages of about equal size. A huge one is sampled evenly."""
    if len(text) <= PASSAGE_CHARS:
        return [(0, len(text))] if text.strip() else []
    target = len(text) / math.ceil(len(text) / PASSAGE_CHARS)
    spans: list[Span] = []
    for start, end in pieces(text, PASSAGE_CHARS):
        if spans and (start + end) / 2 - spans[-1][0] <= target:
            spans[-1] = (spans[-1][0], end)
        else:
            spans.append((start, end))
    if len(spans) <= MAX_PASSAGES:
        return spans
    step = (len(spans) - 1) / (MAX_PASSAGES - 1)
    return [spans[round(place * step)] for place in range(MAX_PASSAGES)]


def pieces(text: str, max_chars: int) -> Iterator[Span]:
    """Yield the sentences. One that is too long is cut, at a space if there is one."""
    for start, end in sentences(text):
        while end - start > max_chars:
            space = text.rfind(" ", start + max_chars // 2 + 1, start + max_chars + 1)
            yield start, (space if space > 0 else start + max_chars)
            start = space + 1 if space > 0 else start + max_chars
        yield start, end
