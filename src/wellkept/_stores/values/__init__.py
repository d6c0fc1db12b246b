"""Key-value memory with lifetimes and tags."""

from wellkept._stores.values.store import Values
from wellkept._stores.values.value import Lifetime, Value

__all__ = ["Lifetime", "Value", "Values"]
