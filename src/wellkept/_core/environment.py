"""Dataclasses of settings whose defaults can be set in the environment."""

import math
import os
from collections.abc import Callable
from dataclasses import field, fields
from functools import partial
from typing import Any, TypeVar

from wellkept.errors import InvalidInput

_Class = TypeVar("_Class", bound=type)
_SWITCHES = {"1": True, "true": True, "yes": True, "on": True}
_SWITCHES |= {"0": False, "false": False, "no": False, "off": False}


def defaults_from_environment(prefix: str) -> Callable[[_Class], _Class]:
    """Goes under `@dataclass`. Variables are read when an instance is made."""

    def decorate(cls: _Class) -> _Class:
        for name in cls.__annotations__:
            default = getattr(cls, name)
            look_up = partial(_read, prefix + name.upper(), default)
            setattr(cls, name, field(default_factory=look_up, metadata={"default": default}))
        return cls

    return decorate


def check_types(settings: Any) -> None:
    """Each value must be of its default's type, and no number may be negative."""
    for setting in fields(settings):
        value, default = getattr(settings, setting.name), setting.metadata["default"]
        if isinstance(default, frozenset):
            is_collection = isinstance(value, set | frozenset | list | tuple)
            if not is_collection or not all(isinstance(name, str) for name in value):
                raise InvalidInput(f"{setting.name} must be a set of names.")
            object.__setattr__(settings, setting.name, frozenset(value))
            continue
        if isinstance(default, bool | str):
            if not isinstance(value, type(default)):
                raise InvalidInput(f"{setting.name} must be a {type(default).__name__}.")
            continue
        kinds = (int,) if isinstance(default, int) else (int, float)
        if isinstance(value, bool) or not isinstance(value, kinds) or not 0 <= value < math.inf:
            whole = "whole " if kinds == (int,) else ""
            raise InvalidInput(f"{setting.name} must be a {whole}number of 0 or more.")


def _read(variable: str, default: Any) -> Any:
    text = os.environ.get(variable, "").strip()
    if not text:
        return default
    try:
        if isinstance(default, bool):
            return _SWITCHES[text.lower()]
        if isinstance(default, frozenset):
            return frozenset(text.replace(",", " ").split())
        return type(default)(text)
    except (KeyError, ValueError):
        raise InvalidInput(f"{variable} is {text!r}; give a value like {default!r}.") from None
