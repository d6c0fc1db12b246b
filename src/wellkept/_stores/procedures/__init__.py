"""Procedures: sequences of tool calls that got a request done."""

from wellkept._stores.procedures.store import Procedures

__all__ = ["Procedures"]
