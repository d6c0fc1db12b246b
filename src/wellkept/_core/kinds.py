"""Names that the low layers must know without importing the stores and tools."""

# The kinds of record that search can return, and the store that each belongs to.
SEARCHABLE_KINDS = {
    "message": "sessions",
    "summary": "summaries",
    "fact": "facts",
    "entity": "entities",
    "entity_fact": "entities",
    "edge": "graph",
    "pattern": "patterns",
    "procedure": "procedures",
    "learning": "learnings",
    "correction": "corrections",
    "decision": "decisions",
    "decision_outcome": "decisions",
    "goal": "goals",
    "file": "files",
    "store_item": "values",
    "mem0": "facts",
}

OWN_TOOLS = frozenset(
    (
        *("memory", "memory_context", "memory_search", "memory_get_category", "memory_get_recent"),
        *("memory_get_all_topics", "memory_remember", "memory_forget"),
        *("search_entities", "create_entity", "query_graph", "traverse_entity", "add_relationship"),
        *("log_decision", "record_outcome", "search_decisions"),
        *("save_learning", "search_learnings", "record_correction", "search_corrections"),
        *("recall_procedure", "create_goal", "view_goal", "update_goal"),
    )
)

# Bookkeeping. It sends no events.
SILENT_KINDS = frozenset(
    (
        *("session", "forgotten", "extraction", "link", "folder", "file_version"),
        *("goal_step", "goal_plan", "tool_totals", "api_key", "receipt"),
    )
)
