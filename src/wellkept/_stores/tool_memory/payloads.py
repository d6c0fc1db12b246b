"""The records of tool memory. An entry is one set of parameters for a tool, in one context."""

from typing import Annotated, Any

from msgspec import Meta

from wellkept._core.payloads import Micros, Payload
from wellkept._stores.outcome_groups import OutcomeGroup
from wellkept._stores.outcomes import Outcome, OutcomesPayload, outcome_kind
from wellkept._stores.tool_memory.context import ToolContext


class Example(Payload, frozen=True):
    query: str
    outcome: Outcome
    source: str | None  # the id of its message


class PrivateExamples(Payload, frozen=True):
    examples: tuple[Example, ...] = ()


class ToolEntryPayload(OutcomesPayload, kw_only=True, frozen=True):
    parameters: dict[str, Any]
    context: ToolContext
    # The time, outcome and duration of each of the latest calls.
    history: list[tuple[Micros, Outcome, Annotated[float, Meta(ge=0)] | None]]
    private: PrivateExamples = PrivateExamples()

    def successful_queries(self) -> list[str]:
        """The example queries on which it succeeded, the latest first and each once."""
        examples = reversed(self.private.examples)
        queries = (example.query for example in examples if example.outcome == "success")
        return list(dict.fromkeys(queries))


EntryGroup = OutcomeGroup[ToolEntryPayload]

TOOL_ENTRY = outcome_kind("tool_entry", ToolEntryPayload, has_parent=True)
# All of a tool's outcomes, including those of entries that were dropped to make room.
TOOL_TOTALS = outcome_kind("tool_totals", OutcomesPayload, sends_events=False)
