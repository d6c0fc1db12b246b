"""The passages of files that bear on a message."""

from collections.abc import Sequence

from wellkept._context.candidates import ContextCandidate, candidate_for
from wellkept._context.section import Section, SectionRequest
from wellkept._core.records import Record
from wellkept._language.text import terms
from wellkept._recall.analysis import searched_text
from wellkept._recall.file_hits import as_part_of_file
from wellkept._recall.request import FILE_PASSAGE, Ranked
from wellkept._stores.files.passages import where_from

_MOST_HITS = 20
_MOST_SHOWN = 10
_MOST_WHOLE_FILES = 5
_MOST_IF_FAINT = 2
_CLEAR = 0.55  # on the scale of the default embedder's cosines
_CLEAR_BY_WORDS = 0.65
_WEIGHT = 0.5  # a model can open a file itself, so facts and messages go first
_SHARE_OF_BEST = 0.65  # of the strength, for a hit that has no word of the message to add
_NEW_WORDS_WEIGHT = 0.6
_CONTINUED = 2  # so many of the best passages are followed by the next
_CONTINUATION_DELAY = 2.5  # places


def _files(request: SectionRequest) -> list[ContextCandidate]:
    hits = _covering(request.relevant.get("file", ()), request.message)
    candidates = request.by_relevance("file", hits, weight=_WEIGHT, note=where_from)
    taken = {(hit.record.id, hit.record.position) for hit in hits}
    for hit, best in zip(hits[:_CONTINUED], candidates[:_CONTINUED], strict=True):
        after = _continuation(request, hit.record) if _is_clear(hit) else None
        if after and (after.id, after.position) not in taken:
            rank = best.rank + _CONTINUATION_DELAY * candidates[0].rank
            reason = "continues a relevant passage"
            candidates.append(candidate_for(after, reason, rank, note=where_from(after)))
    files = [*dict.fromkeys(candidate.id for candidate in candidates)]
    for candidate in candidates:
        if file := candidate.record:
            candidate.is_passage = file.parent is not None
            candidate.order = (files.index(file.id), file.position)
    return candidates


def _covering(hits: Sequence[Ranked], message: str) -> list[Ranked]:
    """The best first. A question may have several parts, so words that are still missing count."""
    if not any(hit.record.parent for hit in hits):  # they are short files, each shown whole
        return [*hits[:_MOST_WHOLE_FILES]]
    wanted = set(terms(message))
    left = [(hit, wanted.intersection(terms(searched_text(hit.record)))) for hit in hits]
    missing = {term for _, found in left for term in found}
    count, least = max(len(missing), 1), _SHARE_OF_BEST * max(map(_strength, hits))
    most = _MOST_SHOWN if any(map(_is_clear, hits)) else _MOST_IF_FAINT

    def worth(pair: tuple[Ranked, set[str]]) -> float:
        return _strength(pair[0]) + _NEW_WORDS_WEIGHT * len(pair[1] & missing) / count

    chosen: list[Ranked] = []
    while left and len(chosen) < _MOST_SHOWN:
        hit, found = best = max(left, key=worth) if chosen else left[0]
        if chosen and (worth(best) < least or (len(chosen) >= most and not found & missing)):
            break
        left = [pair for pair in left if pair[0].record.text != hit.record.text]
        chosen.append(hit)
        missing -= found
    return chosen


def _strength(hit: Ranked) -> float:
    return (hit.closeness or 0) + 0.5 * hit.keyword_share


def _is_clear(hit: Ranked) -> bool:
    """Among a manual's many passages, some match any message a little."""
    if hit.closeness is None or hit.keyword_share > 0.99:
        return hit.keyword_share >= _CLEAR_BY_WORDS
    return _strength(hit) >= _CLEAR


def _continuation(request: SectionRequest, passage: Record) -> Record | None:
    """The next passage, if it stands under the same headings."""
    if passage.parent is None:
        return None
    position = passage.position + 1
    after = request.access.first(
        FILE_PASSAGE, parent=passage.parent, min_position=position, max_position=position
    )
    return as_part_of_file(after) if after and after.hidden_text == passage.hidden_text else None


FILES = Section(
    title="Files",
    position=700,
    needs_kinds=("file",),
    candidates=_files,
    search_limits=lambda _: {"file": _MOST_HITS},
)
