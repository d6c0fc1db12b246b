"""The tool that recalls workflows."""

from wellkept._runtime.access import Access
from wellkept._stores import outcomes
from wellkept._stores.procedures.store import recall_procedures
from wellkept._tools.listing import Listing, record_rows
from wellkept._tools.operation import Limit, Offset, QueryText, operation


@operation("read", advice="Before a task of several steps, see what worked: recall_procedure.")
def recall_procedure(
    access: Access, query: QueryText, limit: Limit = 3, offset: Offset = 0
) -> Listing:
    """Find the sequences of tool calls that worked for requests like this one.
    Use it before a task that takes several calls."""
    found = recall_procedures(access, query)[offset : offset + limit + 1]
    notes = {hit.record.id: outcomes.evidence(group.score) for hit, group in found}
    records = (hit.record for hit, _ in found)
    return Listing(record_rows(access, "Procedures", records, note=lambda record: notes[record.id]))
