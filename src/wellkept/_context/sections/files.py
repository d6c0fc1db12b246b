"""The parts of files that bear on a message."""

from wellkept._context.offers import Offer, Section, Turn

_MOST_FILES = 5
_WEIGHT = 0.5  # a model can open a file itself, so facts and messages go first


def _files(turn: Turn) -> list[Offer]:
    return turn.by_relevance("file", weight=_WEIGHT, note=lambda file: str(file.key))


SECTIONS = (
    Section(
        title="Files",
        store="files",
        needs=("file",),
        offers=_files,
        searches=lambda _: {"file": _MOST_FILES},
    ),
)
