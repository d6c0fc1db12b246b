"""Entities, and the facts about them."""
