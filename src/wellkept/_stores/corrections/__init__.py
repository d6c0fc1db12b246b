from wellkept._stores.corrections.store import Corrections

__all__ = ["Corrections"]
