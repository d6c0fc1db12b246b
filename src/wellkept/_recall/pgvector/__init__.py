"""Search on PostgreSQL with pgvector, where a large audience stays in the database."""
