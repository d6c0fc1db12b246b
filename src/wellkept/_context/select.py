"""Step 2 of a context, which is pure: choosing the lines that fit the budget."""

from dataclasses import dataclass

from wellkept._context.candidates import Omission
from wellkept._context.core import CoreCandidates
from wellkept._context.gather import Gathered
from wellkept._context.lines import LineFormatter
from wellkept._context.packing import BlockPacker, ChosenLine, block_text
from wellkept._core.tokens import TokenCounter

CORE_TITLE = "About the user"
SEPARATOR = "\n\n"  # between the core and the recalled block
NO_ROOM = "no room in the budget"

_CHANGES_TITLE = "More about the user"
_IN_HISTORY = "already in the session's history"
_SMALL_BUDGET = 200  # up to here the core may take everything; of a larger budget, half


@dataclass(frozen=True, slots=True)
class SelectedBlock:
    titles: list[str]  # of its sections, in the order in which they are shown
    lines: list[ChosenLine]  # the most wanted first
    omitted: list[Omission]

    def text(self) -> str:
        return block_text(self.lines, self.titles)


@dataclass(frozen=True, slots=True)
class Selection:
    core: SelectedBlock
    recalled: SelectedBlock


def select(gathered: Gathered, budget: int, count: TokenCounter) -> Selection:
    """The core goes first, and all sections' candidates compete by rank for what it leaves."""
    core = select_core(gathered.core, budget, count, gathered.formatter)
    in_core = {line.candidate.id for line in core.lines}
    candidates = [(_CHANGES_TITLE, change) for change in gathered.core.changes] + [
        (title, candidate)
        for title, section in gathered.sections.items()
        for candidate in section
        if candidate.id not in in_core
    ]
    room = budget - (count(core.text() + SEPARATOR) if core.lines else 0)
    packer = BlockPacker(room, count, gathered.formatter)
    omitted = list(gathered.rejected_hits)
    seen: set[str] = set()
    for title, candidate in sorted(candidates, key=lambda pair: pair[1].rank):
        if candidate.id in seen:
            continue
        seen.add(candidate.id)
        if candidate.id in gathered.in_history:
            omitted.append(Omission(candidate, title, _IN_HISTORY))
        elif not packer.add(title, candidate):
            omitted.append(Omission(candidate, title, NO_ROOM))
    return Selection(
        core, SelectedBlock([_CHANGES_TITLE, *gathered.sections], packer.lines, omitted)
    )


def select_core(
    core: CoreCandidates, budget: int, count: TokenCounter, formatter: LineFormatter
) -> SelectedBlock:
    """A frozen core may take the whole budget, so that a smaller one does not change it."""
    share = budget if core.is_frozen else max(budget // 2, min(budget, _SMALL_BUDGET))
    packer = BlockPacker(share, count, formatter)
    omitted = [
        Omission(candidate, CORE_TITLE, NO_ROOM)
        for candidate in core.candidates
        if not packer.add(CORE_TITLE, candidate)
    ]
    return SelectedBlock([CORE_TITLE], packer.lines, omitted)
