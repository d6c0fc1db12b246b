from wellkept._stores.learnings.store import Learnings

__all__ = ["Learnings"]
