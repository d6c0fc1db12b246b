"""Data in and out: the importers, and our own export format."""
