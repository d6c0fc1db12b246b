"""Every operation by name. Model tools, MCP and HTTP are all made from this."""

from wellkept._tools import (
    corrections,
    decisions,
    entities,
    facts,
    files,
    goals,
    learnings,
    procedures,
)
from wellkept._tools.operation import Operation

_MODULES = (facts, entities, decisions, learnings, corrections, procedures, goals, files)

REGISTRY: dict[str, Operation] = {one.name: one for module in _MODULES for one in module.OPERATIONS}

# Small models choose better among few tools.
COMPACT = (
    "memory_search",
    "memory_remember",
    "memory_forget",
    "memory_get_category",
    "memory_get_recent",
)
