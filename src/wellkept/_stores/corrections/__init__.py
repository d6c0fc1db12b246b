"""Corrections: a person's fixes to an agent's output."""
