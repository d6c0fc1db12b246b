"""The context of a tool call, and how alike two of them are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from wellkept._core import checks
from wellkept._language.cues import COMPLEXITY_CUE
from wellkept._language.text import terms
from wellkept._runtime.access import Access
from wellkept._stores.arguments import checked_list, optional_choice

TaskType = Literal["query", "analysis", "creation", "modification"]
DataVolume = Literal["small", "medium", "large"]
Length = Literal["short", "medium", "long"]
Complexity = Literal["low", "medium", "high"]

QUERY_CHARS = 500  # of a query are kept and compared
_PREVIOUS_TOOLS = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolContext:
    task_type: TaskType
    query_length: Length
    complexity: Complexity
    data_volume: DataVolume | None
    previous_tools: tuple[str, ...]  # the last three


def read_context(
    access: Access,
    query: str,
    task_type: object,
    complexity: object = None,
    data_volume: object = None,
    previous_tools: object = (),
) -> ToolContext:
    settings, length = access.settings, len(query)
    if complexity is None:
        complexity = estimate_complexity(query)
    level = checks.fraction(complexity, "complexity")
    tools = checked_list(previous_tools, "previous_tools")
    previous = [access.check.id(tool, "Each of previous_tools") for tool in tools]
    lengths = (length > settings.query_medium_length) + (length > settings.query_long_length)
    levels = (level > settings.complexity_medium) + (level > settings.complexity_high)
    return ToolContext(
        task_type=checks.choice(task_type, "task_type", get_args(TaskType)),
        query_length=get_args(Length)[lengths],
        complexity=get_args(Complexity)[levels],
        data_volume=optional_choice(data_volume, "data_volume", DataVolume),
        previous_tools=tuple(previous[-_PREVIOUS_TOOLS:]),
    )


def estimate_complexity(query: str) -> float:
    """Complexity from 0 to 1: half by length, half by clauses and words of analysis."""
    demands = len(COMPLEXITY_CUE.findall(query[:QUERY_CHARS]))
    return min(len(query) / 800, 0.5) + min(demands / 8, 0.5)


def similarity(first: ToolContext, other: ToolContext) -> float:
    """From 0 to 1, field by field. Different task types have nothing in common."""
    if first.task_type != other.task_type:
        return 0.0
    same_tools = first.previous_tools == other.previous_tools
    tools = 1 if same_tools else 0.8 * overlap({*first.previous_tools}, {*other.previous_tools})
    return round(
        0.3 * _nearness(first.query_length, other.query_length, get_args(Length))
        + 0.3 * _nearness(first.complexity, other.complexity, get_args(Complexity))
        + 0.2 * _nearness(first.data_volume, other.data_volume, get_args(DataVolume))
        + 0.2 * tools,
        6,
    )


def query_terms(query: str) -> set[str]:
    return set(terms(query[:QUERY_CHARS]))


def overlap(first: set[str], other: set[str]) -> float:
    return len(first & other) / len(first | other) if first or other else 0.0


def _nearness(first: str | None, other: str | None, scale: Sequence[str]) -> float:
    if first == other:
        return 1.0
    if first is None or other is None:
        return 0.5
    return 1 - abs(scale.index(first) - scale.index(other)) / 2
