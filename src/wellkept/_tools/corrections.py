"""Tools for corrections. Their results show no input, as a result may be passed on."""

from typing import Annotated

from wellkept._context.sections.lessons import correction_note
from wellkept._core.records import Visibility
from wellkept._runtime.access import Access
from wellkept._stores.corrections import store
from wellkept._stores.corrections.recalling import recall
from wellkept._tools.listing import Listing, record_rows
from wellkept._tools.operation import Argument, Limit, Offset, operation

EntityKey = Annotated[str | None, Argument("The customer, vendor or the like concerned.")]


@operation("write")
def record_correction(
    access: Access,
    input: Annotated[str, Argument("What you were working on. Others never see it.")],
    field: Annotated[str, Argument("The part of your output that was wrong.")],
    original: str,
    corrected: str,
    reason: str | None = None,
    entity_key: EntityKey = None,
    visibility: Annotated[Visibility | None, Argument("Who may read it.")] = None,
) -> str:
    """Record that the user corrected your output, so that the mistake is not repeated."""
    correction = store.ModelCorrections(access).record(
        input=input,
        field=field,
        original=original,
        corrected=corrected,
        reason=reason,
        entity_key=entity_key or None,
        visibility=visibility,
    )
    return f"Recorded as {correction.id}."


@operation("read", advice="Before a task, see what people corrected: search_corrections.")
def search_corrections(
    access: Access,
    query: Annotated[str, Argument("The input that you are about to work on.")],
    entity_key: EntityKey = None,
    limit: Limit = 10,
    offset: Offset = 0,
) -> Listing:
    """Find what was corrected for similar inputs or the same entity. People's fixes come first."""
    text = access.check.query(query)
    key = store.checked_entity_key(access.check, entity_key or None)
    found = recall(access, text, key, offset + limit + 1, relevant_only=False)[offset:]
    return Listing(record_rows(access, "Corrections", found, query, correction_note))
