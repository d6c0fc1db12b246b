"""Memory for LLM agents. Result and store types are in `wellkept.types`."""

from typing import TYPE_CHECKING

__version__ = "0.1.0"

# The library loads at the first use of a name: a coding agent's hook cannot wait for NumPy.
if TYPE_CHECKING:
    from wellkept._public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name == "__all__" or not name.startswith("_"):
            import wellkept._public as public

            globals().update({key: vars(public)[key] for key in ("__all__", *public.__all__)})
        if name not in globals():
            raise AttributeError(f"module 'wellkept' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        __getattr__("__all__")
        return sorted(globals().keys() - {"TYPE_CHECKING"})
