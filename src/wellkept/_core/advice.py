"""Wording an error's advice for the interface that the call came through."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

# Whoever calls a tool, over MCP or not, is a model: it can change its arguments and nothing else.
# The inspector's page speaks HTTP, but its reader has only its buttons.
Interface = Literal["http", "tool", "page"]

# What the page calls an import's options, where that is not their name, and their values.
_FIELDS = {"me": "Which speaker are you?", "project": "Whose memory", "agent": "Whose memory"}
_CHOICES = {"dmy": "Day first", "mdy": "Month first"}

_current: ContextVar[Interface | None] = ContextVar("wellkept_interface", default=None)


@contextmanager
def called_through(interface: Interface) -> Iterator[None]:
    token = _current.set(interface)
    try:
        yield
    finally:
        _current.reset(token)


def advice(python: str, *, http: str, tool: str | None = None, page: str | None = None) -> str:
    """One of these. The command line gets Python's, and the others HTTP's if they have none."""
    interface = _current.get()
    if interface is None:
        return python
    own = {"tool": tool, "page": page}.get(interface)
    return http if own is None else own


def see(python: str, *, http: str) -> str:
    """A sentence to add, on where to look. The page shows those lists anyway."""
    return advice(f" See {python}.", http=f" See {http}.", page="")


def setting(name: str) -> str:
    """Words to add after a limit. The page's reader cannot change a setting."""
    return advice(f" ({name})", http=f" ({name})", page="")


def option(name: str, value: str = "") -> str:
    """An option of an import, as the command line, a request or the page spells it."""
    in_a_request = f"?{name}={value}" if value else f"the query parameter '{name}'"
    field = f"the field “{_FIELDS.get(name, name.capitalize())}”"
    on_the_page = f"“{_CHOICES[value]}”" if value in _CHOICES else field
    flag = f"--{name.replace('_', '-')} {value}".rstrip()
    return advice(flag, http=in_a_request, page=on_the_page)


def mapping() -> str:
    return advice("a dict", http="a JSON object")


def in_json_terms(fault: Mapping[str, Any]) -> str:
    """The message of one of pydantic's errors, which speaks of dictionaries and of our classes."""
    if fault["type"] in ("dict_type", "model_type", "model_attributes_type", "dataclass_type"):
        return "Input should be a JSON object"
    is_list = fault["type"] in ("list_type", "tuple_type", "sequence_str", "is_instance_of")
    return "Input should be a JSON array" if is_list else str(fault["msg"])


def grant(name: str) -> str:
    """One of the flags of `Grants`."""
    return advice(
        f"Grants({name}=True)", http=f"a key with the '{name}' grant", tool=f"the '{name}' grant"
    )
