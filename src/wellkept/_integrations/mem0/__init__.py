"""mem0's memories, kept as records."""
