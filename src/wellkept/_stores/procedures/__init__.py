"""Procedures: sequences of tool calls that got a request done."""
