"""The PostgreSQL backend. Importing it needs the `postgres` extra."""
