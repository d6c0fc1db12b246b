"""The kinds of record that search can return, and the store that each belongs to."""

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
    "goal": "goals",
    "file": "files",
}
