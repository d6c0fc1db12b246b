"""The PostgreSQL backend. Importing it needs the `postgres` extra."""

from wellkept._storage.postgres.backend import PostgresBackend

__all__ = ["PostgresBackend"]
