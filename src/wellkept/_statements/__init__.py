"""Statements: what each sentence of a user's says, and which earlier one it changes."""
