"""Typed views over records, each with its own rules."""
