"""Goals: trees of steps that outlive the process that works on them."""

from wellkept._stores.goals.store import Goals

__all__ = ["Goals"]
