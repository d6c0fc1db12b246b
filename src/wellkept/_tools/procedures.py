"""The tool that recalls workflows."""

from wellkept._runtime.access import Access
from wellkept._stores import outcomes, pooling
from wellkept._stores.procedures.store import KIND, ranked
from wellkept._tools.listing import Listing, record_rows
from wellkept._tools.operation import Limit, Offset, QueryText, operation


@operation("procedures", "read")
def recall_procedure(
    access: Access, query: QueryText, limit: Limit = 3, offset: Offset = 0
) -> Listing:
    """Find the sequences of tool calls that worked for requests like this one.
    Use it before a task that takes several calls."""
    found = ranked(access, pooling.relevant(access, KIND, query))
    pools = [pool for _, pool in found[offset : offset + limit + 1]]
    notes = {pool.record.id: outcomes.evidence(pool.score) for pool in pools}
    rows = record_rows(access, "Procedures", (pool.record for pool in pools), notes=notes)
    return Listing(rows, limit, offset)


OPERATIONS = (recall_procedure,)
