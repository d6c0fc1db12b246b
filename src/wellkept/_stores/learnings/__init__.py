"""Learnings: reusable insights."""
