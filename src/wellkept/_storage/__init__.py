"""Databases. Backends differ only inside this package."""
