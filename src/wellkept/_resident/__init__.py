"""The process that the hooks start, which keeps the database open and the embedder loaded."""
