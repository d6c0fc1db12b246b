"""One module for each kind of memory, and the one list of them.

CONTRIBUTING.md shows how to add a kind.
"""

from wellkept._kinds.corrections import CORRECTIONS
from wellkept._kinds.decisions import DECISIONS
from wellkept._kinds.entities import ENTITIES
from wellkept._kinds.facts import FACTS
from wellkept._kinds.files import FILES
from wellkept._kinds.goals import GOALS
from wellkept._kinds.graph import GRAPH
from wellkept._kinds.learnings import LEARNINGS
from wellkept._kinds.patterns import PATTERNS
from wellkept._kinds.procedures import PROCEDURES
from wellkept._kinds.registry import register
from wellkept._kinds.sessions import SESSIONS
from wellkept._kinds.statements import STATEMENTS
from wellkept._kinds.summaries import SUMMARIES
from wellkept._kinds.tool_memory import TOOL_MEMORY
from wellkept._kinds.values import VALUES
from wellkept._kinds.working import WORKING

# Tools are offered, and the inspector lists kinds, in this order.
MEMORY_KINDS = (
    FACTS,
    SESSIONS,
    STATEMENTS,
    SUMMARIES,
    WORKING,
    VALUES,
    ENTITIES,
    GRAPH,
    DECISIONS,
    LEARNINGS,
    CORRECTIONS,
    TOOL_MEMORY,
    PATTERNS,
    PROCEDURES,
    GOALS,
    FILES,
)

register(MEMORY_KINDS)
