"""Step 2 of a context, which is pure: choosing the lines that fit the budget."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from wellkept._context.candidates import (
    SAID_ELSEWHERE,
    TITLE_OF_KIND,
    ContextCandidate,
    Omission,
    Sentences,
    TitledCandidate,
)
from wellkept._context.core import CoreCandidates
from wellkept._context.gather import Gathered
from wellkept._context.lines import LineFormatter
from wellkept._context.packing import BlockPacker, ChosenLine, Layout
from wellkept._context.standing import CORE_TITLE, INSTRUCTIONS_TITLE, PROJECT_TITLE, core_title
from wellkept._core import blocks
from wellkept._core.tokens import TokenCounter
from wellkept._language.coverage import is_quoted_in
from wellkept._recall.passages import Span

SEPARATOR = "\n\n"  # between the core and the recalled block
NO_ROOM = "no room in the budget"

_CHANGES_TITLE = "More about the user"
_IN_HISTORY = "already in the session's history"
_CORE_LAYOUT = Layout([CORE_TITLE, INSTRUCTIONS_TITLE, PROJECT_TITLE])
_LATE_TITLES = (_CHANGES_TITLE, INSTRUCTIONS_TITLE, PROJECT_TITLE)  # for what the core lacks
_LONG_LIST = 12  # messages
_LATE_INSTRUCTIONS = 2
_SMALL_BUDGET = 200  # up to here the core's facts may take everything; of a larger budget, half


@dataclass(frozen=True, slots=True)
class SelectedBlock:
    layout: Layout
    lines: list[ChosenLine]  # the most wanted first
    omitted: list[Omission]

    def text(self) -> str:
        return self.layout.arrange(self.lines)[0]


class _Shown:
    """What the model has before it, so that nothing is shown to it twice."""

    def __init__(self, whole: Iterable[str], lines: Mapping[str, list[str]]) -> None:
        """`whole` are the ids of what it has in full, and `lines` are by record id."""
        self._whole = set(whole)
        self._in_history = {*self._whole, *lines}
        self._texts = defaultdict(list, {id: [*some] for id, some in lines.items()})

    def add(self, candidate: ContextCandidate) -> None:
        content = candidate.content
        if isinstance(content, Sentences):
            self._texts[candidate.id] += [_part(content, span) for span in content.gist_of]
        elif isinstance(content, str):  # as a line of a frozen core is
            self._texts[candidate.id].append(content)
        elif not candidate.is_passage:
            self._whole.add(candidate.id)

    def why_not_new(self, candidate: ContextCandidate) -> str:
        ids = (candidate.id, *(message_id for message_id, _ in candidate.said_in))
        return SAID_ELSEWHERE if self._in_history.isdisjoint(ids) else _IN_HISTORY

    def rest_of(self, candidate: ContextCandidate) -> ContextCandidate | None:
        """The candidate, or the part of it that is new, or nothing."""
        texts, content = self._texts.get(candidate.id), candidate.content
        if candidate.id in self._whole:
            return None
        for message_id, clause in candidate.said_in:
            if any(is_quoted_in(clause, text) for text in self._texts.get(message_id, ())):
                return None
        if not texts or candidate.show_again:
            return candidate
        if candidate.is_passage:
            own, place = map(blocks.one_line, (candidate.preview, f"({candidate.note})"))
            shown = (line.partition(place)[2].strip(" …") for line in texts)
            return None if any(text and text in own for text in shown) else candidate
        if not isinstance(content, Sentences):
            return None
        rest = {
            span: gist
            for span, gist in content.gist_of.items()
            if not any(_part(content, gist) in text for text in texts)
        }
        return replace(candidate, content=content._replace(gist_of=rest)) if rest else None


def _part(sentences: Sentences, span: Span) -> str:
    return blocks.one_line(sentences.record.text[slice(*span)])


def select(gathered: Gathered) -> tuple[SelectedBlock, SelectedBlock]:
    """The core goes first, and all sections' candidates compete by rank for what it leaves."""
    budget, count, formatter = gathered.query.budget, gathered.count_tokens, gathered.formatter
    sections = gathered.recalled.sections
    core = select_core(gathered.core, budget, count, formatter)
    room = budget - (count(core.text() + SEPARATOR) if core.lines else 0)
    messages = TITLE_OF_KIND["message"]
    is_long = len(sections.get(messages, ())) > _LONG_LIST
    layout = Layout([*_LATE_TITLES, *sections], messages if is_long else None)
    packer = BlockPacker(room, count, formatter, layout)
    shown = _Shown(gathered.in_history, gathered.history_lines)
    for line in core.lines:
        shown.add(line.candidate)
    in_core = {line.candidate.id for line in core.lines}

    late = [*gathered.core.changes, *gathered.recalled.updates]
    titles = {fact.id: core_title(fact) for fact in gathered.core.facts}
    candidates = [(_late_title(titles.get(found.id, CORE_TITLE)), found) for found in late]
    fresh = core
    if gathered.core.is_frozen:  # the statements that a new session's core would hold
        unfrozen = replace(gathered.core, candidates=[], is_frozen=False)
        fresh = select_core(unfrozen, budget, count, formatter)
        for line in fresh.lines:
            candidates.append((_late_title(line.section), replace(line.candidate, changes=())))
    ranked = [(title, candidate) for title, some in sections.items() for candidate in some]
    # No message calls for an instruction, so one without room in the core would never be seen.
    if ranked or all(line.section != INSTRUCTIONS_TITLE for line in fresh.lines):
        left_out = [found for found, title, *_ in fresh.omitted if title == INSTRUCTIONS_TITLE]
        candidates += [(INSTRUCTIONS_TITLE, found) for found in left_out[:_LATE_INSTRUCTIONS]]
    candidates += sorted(ranked, key=lambda pair: pair[1].rank)
    omitted = [
        omission
        for omission in _add_all(packer, candidates, shown, gathered.recalled.titles_by_kind())
        if omission.reason == NO_ROOM or omission.candidate.id not in in_core
    ]
    return core, SelectedBlock(layout, packer.lines, gathered.omitted + omitted)


def _late_title(title_in_core: str) -> str:
    return _CHANGES_TITLE if title_in_core == CORE_TITLE else title_in_core


def select_core(
    core: CoreCandidates, budget: int, count: TokenCounter, formatter: LineFormatter
) -> SelectedBlock:
    """A frozen core may take the whole budget, so that a smaller one does not change it."""
    share = budget if core.is_frozen else max(budget // 2, min(budget, _SMALL_BUDGET))
    packer = BlockPacker(share, count, formatter, _CORE_LAYOUT)
    omitted = [
        Omission(candidate, title, NO_ROOM)
        for title, candidate in core.candidates
        if not packer.add(title, candidate)
    ]
    if not core.is_frozen:
        packer.limit_to(budget // 4)
        left_out = _add_all(packer, core.statements, _Shown((), {}), whole=True)
        omitted += [omission for omission in left_out if omission.reason == NO_ROOM]
    return SelectedBlock(_CORE_LAYOUT, packer.lines, [*omitted, *core.surplus])


def _add_all(
    packer: BlockPacker,
    candidates: Iterable[TitledCandidate],
    shown: _Shown,
    title_of_kind: Mapping[str, str] | None = None,
    *,
    whole: bool = False,
) -> list[Omission]:
    """Add each candidate together with its changes, or not at all. Returns those left out."""
    omitted = []
    for title, candidate in candidates:
        group = [
            (title if member is candidate else (title_of_kind or {}).get(member.kind, title), rest)
            for member in candidate.with_changes()
            if (rest := shown.rest_of(member))
        ]
        if not group:
            omitted.append(Omission(candidate, title, shown.why_not_new(candidate)))
        elif packer.add_together(group, whole=whole):
            for _, member in group:
                shown.add(member)
        else:
            omitted.append(Omission(candidate, title, NO_ROOM))
    return omitted
