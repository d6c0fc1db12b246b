"""The parts of files that bear on a message."""

from wellkept._context.candidates import ContextCandidate
from wellkept._context.section import ContextRequest, Section

_MOST_FILES = 5
_WEIGHT = 0.5  # a model can open a file itself, so facts and messages go first


def _files(request: ContextRequest) -> list[ContextCandidate]:
    return request.by_relevance("file", weight=_WEIGHT, note=lambda file: str(file.key))


FILES = Section(
    title="Files",
    position=700,
    needs_kinds=("file",),
    candidates=_files,
    search_limits=lambda _: {"file": _MOST_FILES},
)
