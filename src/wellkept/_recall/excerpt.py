"""Shows a long text by the part that bears on a query."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from wellkept._language.code import search_terms
from wellkept._language.text import term_hash
from wellkept._recall.lexicon import lexicon
from wellkept._recall.passages import Span, pieces

_CUT = "…"
_GAP = " … "
_LINE = re.compile(r"^[^\S\n]*+\S.*", re.MULTILINE)
_LINES_BEFORE = 3  # an error follows what caused it, and a line of code its heading
_SHORTEST_CODE = 80  # characters
_MOST_DIGESTED = 120  # sentences
_COMMON = 3.0  # the rarity of a word that tells next to nothing
_MATCH_WEIGHT = 0.5  # of a query's word in a digest, beside a sentence's density of rare words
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


def code_excerpt(text: str, query: str, max_chars: int, hint: Span | None = None) -> str:
    """Like `excerpt`, in whole lines with their indentation. Each "…" has a line of its own."""
    room = max_chars - 2 * len(f"{_CUT}\n")
    if len(text) <= max_chars or room < _SHORTEST_CODE:
        return excerpt(text, query, max_chars, hint)
    spans: list[Span] = []
    for line in _LINE.finditer(text):
        start, end = line.span()
        parts = [(0, end - start)] if end - start <= room // 2 else pieces(line[0], room // 2)
        spans += [(start + first, start + last) for first, last in parts]
    first, last = _best_run(spans, _gains(text, spans, query, hint), room, _LINES_BEFORE)
    before, after = f"{_CUT}\n" * (first > 0), f"\n{_CUT}" * (last < len(spans) - 1)
    return f"{before}{text[spans[first][0] : spans[last][1]]}{after}"


def digest(text: str, query: str, max_chars: int, hint: Span | None = None) -> str:
    """Like `excerpt`, for talk, where much is courtesy: the sentences that tell the most."""
    spans = list(pieces(text, max(max_chars // 2, 40))) if len(text) > max_chars else []
    if not 1 < len(spans) <= _MOST_DIGESTED:
        return excerpt(text, query, max_chars, hint)
    found = [set(search_terms(text[start:end])) for start, end in spans]
    spread = Counter(term for some in found for term in some)
    rarity = lexicon().rarities([*map(term_hash, spread)]).tolist()
    telling = {term: max(value - _COMMON, 0.3) for term, value in zip(spread, rarity, strict=True)}
    wanted = set(search_terms(query))

    def worth(place: int) -> float:
        (start, end), own = spans[place], found[place]
        density = 10 * sum(map(telling.__getitem__, own)) / (end - start + 30)
        matches = sum(1 / math.sqrt(spread[term]) for term in own & wanted)
        is_close = bool(hint and hint[0] <= start < hint[1])
        return density + _MATCH_WEIGHT * matches + 0.5 * is_close - 0.5 * (text[end - 1] == "?")

    chosen, room = [], max_chars
    for place in sorted(range(len(spans)), key=worth, reverse=True):
        if (length := spans[place][1] - spans[place][0] + len(_GAP)) <= room:
            chosen.append(spans[place])
            room -= length
    return joined(text, sorted(chosen)) if chosen else excerpt(text, query, max_chars, hint)


def joined(text: str, spans: Sequence[Span]) -> str:
    """Parts of a text in order, with an ellipsis where something between them is left out."""
    parts = [text[slice(*spans[0])]]
    for (_, last_end), (start, end) in pairwise(spans):
        between = text[last_end:start]
        parts += [_GAP if any(map(str.isalnum, between)) else between[: len(_GAP)], text[start:end]]
    return "".join(parts)


def _gains(text: str, spans: list[Span], query: str, hint: Span | None) -> list[dict[str, float]]:
    """What each span would add. A word counts for more the fewer spans have it."""
    wanted = set(search_terms(query))
    matches = [wanted.intersection(search_terms(text[start:end])) for start, end in spans]
    spread = Counter(term for found in matches for term in found)
    gains = [{term: 1 / math.sqrt(spread[term]) for term in sorted(found)} for found in matches]
    for gain, (start, end) in zip(gains, spans, strict=True):
        if hint and hint[0] <= start < hint[1]:
            gain[f" {start}"] = _HINT_WEIGHT * (end - start) / (hint[1] - hint[0])
    return gains


def _best_run(
    spans: list[Span], gains: list[dict[str, float]], room: int, lead: int = 0
) -> tuple[int, int]:
    """Up to `lead` spans before the best match are taken too, if they leave most of the room."""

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
    earliest = spans[first][0] - room // 3 if lead else 0
    first = next(at for at in range(max(first - lead, 0), first + 1) if spans[at][0] >= earliest)
    last = reach(first)
    while first > 0 and spans[last][1] - spans[first - 1][0] <= room:
        first -= 1
    return first, last
