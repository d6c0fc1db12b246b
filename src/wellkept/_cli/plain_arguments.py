"""Reading a plain command line without typer's parser, whose set-up imports pydantic."""

import os
import re
from collections.abc import Mapping, Sequence
from inspect import Parameter
from typing import Any, get_args

from wellkept._cli.invocation import ENVIRONMENT

_TEXT = (str, str | None)


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def read_plainly(
    parameters: Mapping[str, Parameter], words: Sequence[str]
) -> dict[str, Any] | None:
    """The values that typer would give, or `None` for anything but texts, counts and switches.

    Help, mistakes and every other form are left to typer.
    """
    kinds: dict[str, object] = {}  # of the options
    for name, parameter in parameters.items():
        match get_args(parameter.annotation):
            case kind, str():
                kinds[name] = kind
    values = {name: parameter.default for name, parameter in parameters.items()}
    for name in kinds.keys() & ENVIRONMENT.keys():
        if given := os.environ.get(ENVIRONMENT[name]):
            if kinds[name] not in _TEXT:
                return None
            values[name] = given
    options, left = {flag(name): name for name in kinds}, iter(words)
    wanted = [name for name, value in values.items() if value is Parameter.empty]
    for word in left:
        kind = kinds.get(name := options.get(word, ""))
        if wanted and not word.startswith("-") and parameters[wanted[0]].annotation is str:
            values[wanted.pop(0)] = word
        elif kind is bool:
            values[name] = True
        elif kind in _TEXT and (text := next(left, None)) is not None:
            values[name] = text
        elif kind is int and re.fullmatch("[0-9]{1,9}", digits := next(left, "")):
            values[name] = int(digits)
        else:
            return None
    return None if wanted else values
