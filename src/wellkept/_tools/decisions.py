"""Tools for the decision log."""

from typing import Annotated

from wellkept._context.sections.lessons import decision_note
from wellkept._runtime.access import Access
from wellkept._stores.decisions import Decisions, find_decisions, outcomes_of
from wellkept._stores.outcomes import Outcome
from wellkept._tools.listing import Listing, record_rows
from wellkept._tools.operation import Argument, Limit, Offset, QueryText, WhoMayRead, operation


@operation("write", only_adds=True)
def log_decision(
    access: Access,
    decision: str,
    reasoning: str | None = None,
    alternatives: Annotated[list[str] | None, Argument("What was not chosen.")] = None,
    context: Annotated[str | None, Argument("The situation.")] = None,
    confidence: Annotated[float | None, Argument(ge=0, le=1)] = None,
    visibility: WhoMayRead = "user",
) -> str:
    """Log a choice that matters later, with its reasons. It cannot be edited."""
    logged = Decisions(access).log(
        decision,
        reasoning=reasoning,
        alternatives=[option for option in alternatives or () if option],
        context=context,
        confidence=confidence,
        visibility=visibility,
    )
    return f"Logged as {logged.id}."


@operation("write", only_adds=True)
def record_outcome(
    access: Access,
    id: Annotated[str, Argument("The decision's id.")],
    outcome: Annotated[str, Argument("What came of it.")],
    result: Outcome | None = None,
) -> str:
    """Add what came of a logged decision."""
    Decisions(access).record_outcome(id.strip("[] "), outcome, result=result)
    return "Outcome recorded."


@operation("read")
def search_decisions(
    access: Access, query: QueryText, limit: Limit = 10, offset: Offset = 0
) -> Listing:
    """Search earlier decisions. Each is followed by its outcomes."""
    decisions = find_decisions(access, query, offset + limit + 1)
    outcomes = outcomes_of(access, decisions)
    lines = [line for decision in decisions for line in (decision, *outcomes[decision.id])]
    page = lines[offset : offset + limit + 1]
    return Listing(record_rows(access, "Decisions", page, query, decision_note))
