"""Shows a long text by the part that bears on a query."""

import math
from collections import Counter

from wellkept._language.text import terms
from wellkept._recall.passages import Span, pieces

_CUT = "…"
_HINT_WEIGHT = 0.8  # of a word that only one sentence has


def excerpt(text: str, query: str, max_chars: int, hint: Span | None = None) -> str:
    """Return at most `max_chars` characters: the best run of sentences, with "…" at the cuts.

    `hint` is the passage closest in meaning. It decides where the query's words do not.
    """
    if len(text) <= max_chars:
        return text
    room = max_chars - 2 * len(_CUT)
    spans = list(pieces(text, max(room // 2, min(room, 40)))) if room > 0 else []
    if not spans:
        return _CUT[: max(max_chars, 0)]
    first, last = _best_run(spans, _gains(text, spans, query, hint), room)
    before, after = _CUT * (first > 0), _CUT * (last < len(spans) - 1)
    return f"{before}{text[spans[first][0] : spans[last][1]]}{after}"


def _gains(text: str, spans: list[Span], query: str, hint: Span | None) -> list[dict[str, float]]:
    """What each span would add. A word counts for more the fewer spans have it."""
    wanted = set(terms(query))
    matches = [wanted.intersection(terms(text[start:end])) for start, end in spans]
    spread = Counter(term for found in matches for term in found)
    gains = [{term: 1 / math.sqrt(spread[term]) for term in sorted(found)} for found in matches]
    for gain, (start, end) in zip(gains, spans, strict=True):
        if hint and hint[0] <= start < hint[1]:
            gain[f" {start}"] = _HINT_WEIGHT * (end - start) / (hint[1] - hint[0])
    return gains


def _best_run(spans: list[Span], gains: list[dict[str, float]], room: int) -> tuple[int, int]:
    def reach(first: int) -> int:
        last = first
        while last + 1 < len(spans) and spans[last + 1][1] - spans[first][0] <= room:
            last += 1
        return last

    def worth(first: int) -> tuple[float, float]:
        run = gains[first : reach(first) + 1]
        covered = {term: value for gain in run for term, value in gain.items()}
        return math.fsum(covered.values()), sum(gains[first].values())

    # A run opens on its best match, since what follows one tends to explain it.
    first = max((place for place, gain in enumerate(gains) if gain), key=worth, default=0)
    last = reach(first)
    while first > 0 and spans[last][1] - spans[first - 1][0] <= room:
        first -= 1
    return first, last
