"""Reading a tool's entries to advise a call. `choosing.py` holds the rules."""

from collections.abc import Mapping
from typing import Any

from wellkept._core.records import Visibility
from wellkept._runtime.access import Access
from wellkept._stores.outcome_groups import OutcomeRecords, latest
from wellkept._stores.tool_memory import choosing
from wellkept._stores.tool_memory.context import ToolContext, query_terms, read_context
from wellkept._stores.tool_memory.entries import term_label
from wellkept._stores.tool_memory.payloads import TOOL_ENTRY, EntryGroup

_MOST_READ = 10  # times `tool_entries`, which limits one person, since many may share a tool
_ENTRIES_COMPARED = 30
_SIMILAR_QUERY = 0.4  # share of terms in common


def entries_of(access: Access, tool: str, visibility: Visibility | None = None) -> list[EntryGroup]:
    most = max(access.settings.tool_entries, 1) * _MOST_READ
    parent = access.check.id(tool, "tool")
    return OutcomeRecords(access, TOOL_ENTRY).find(visibility, parent=parent, **latest(most))


def best_entry(
    access: Access,
    tool: str,
    query: str,
    context: ToolContext,
    given: Mapping[str, Any],
    visibility: Visibility | None = None,
) -> EntryGroup | None:
    """What has worked best in a context like this, and agrees with the `given` parameters."""
    matches = choosing.nearest(entries_of(access, tool, visibility), context)
    return choosing.advised(matches.values(), query, given, access.settings)


def entries_for_request(access: Access, message: str, limit: int) -> list[EntryGroup]:
    """The best entry of each tool that the user has called for a query like this message.

    Only the user's own are given, because an entry that is dropped to make room is not taken out
    of the context blocks that showed it.
    """
    if not (asked := query_terms(message)):
        return []
    labels = [term_label(term) for term in asked]
    candidates = access.find(TOOL_ENTRY.name, "user", label=labels, **latest(_ENTRIES_COMPARED))
    uses = dict.fromkeys(
        (str(record.parent), TOOL_ENTRY.read(record).context.task_type)
        for record in candidates
        if choosing.query_overlap(TOOL_ENTRY.read(record), asked) >= _SIMILAR_QUERY
    )
    best = [
        best_entry(access, tool, message, read_context(access, message, task_type), {}, "user")
        for tool, task_type in list(uses)[:limit]
    ]
    return [entry for entry in best if entry and entry.payload.parameters]
