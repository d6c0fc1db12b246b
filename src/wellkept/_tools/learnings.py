"""Tools for learnings."""

from typing import Annotated

from wellkept._context.sections.lessons import learning_note
from wellkept._runtime.access import Access
from wellkept._stores.learnings.store import find_learnings, save_text
from wellkept._tools.listing import Listing, record_rows
from wellkept._tools.operation import Argument, Limit, Offset, QueryText, WhoMayRead, operation


@operation("write", only_adds=True)
def save_learning(
    access: Access,
    text: Annotated[str, Argument("The insight, in a sentence that stands alone.")],
    visibility: WhoMayRead = "user",
) -> str:
    """Save an insight that will help with later tasks of the same kind. Never store secrets."""
    return f"Saved as {save_text(access, text, visibility, 'model').id}."


@operation("read")
def search_learnings(
    access: Access, query: QueryText, limit: Limit = 10, offset: Offset = 0
) -> Listing:
    """Search the insights from earlier tasks. Each shows who may read it and where it came from."""
    found = find_learnings(access, query, None, offset + limit + 1)[offset:]
    return Listing(record_rows(access, "Learnings", found, query, learning_note))
