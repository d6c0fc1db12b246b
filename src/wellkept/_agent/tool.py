"""A tool of the application's own: a function, with a schema made from its signature."""

import inspect
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from wellkept._core import checks
from wellkept._messages.parts import Json
from wellkept._tools.operation import Parameters, arguments_model, schema_of, validated
from wellkept.errors import InvalidInput

if TYPE_CHECKING:  # pydantic is slow to import, so it waits for the first tool
    from pydantic import BaseModel

_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


class Tool:
    """A function that a model may call. A plain function will do where no option is needed."""

    def __init__(
        self,
        function: Callable[..., object],
        *,
        name: str | None = None,
        description: str | None = None,
        retries: int = 0,
        learnable: Collection[str] = (),
    ) -> None:
        """The name and description default to the function's name and docstring.

        `retries` runs it again after an exception, so leave it at 0 unless that is safe.
        `learnable` names optional parameters that tool memory may fill in when the model omits
        them.
        """
        if not callable(function):
            raise InvalidInput("A tool must be a function.")
        self.name: str = getattr(function, "__name__", "") if name is None else name
        if not isinstance(self.name, str) or not _NAME.fullmatch(self.name):
            raise InvalidInput(
                "A tool's name is 1 to 64 letters, digits, '_' or '-'. "
                "Give one with Tool(function, name=...)."
            )
        if not isinstance(description, str | None):
            raise InvalidInput("A tool's description must be text.")
        retries = checks.count(retries, "retries")
        arguments, schema = _describe(self.name, function)
        optional = [
            field.alias for field in arguments.model_fields.values() if not field.is_required()
        ]
        names = [learnable] if isinstance(learnable, str) else learnable
        if not isinstance(names, Collection) or any(given not in optional for given in names):
            raise InvalidInput(f"learnable must name parameters of {self.name} that have defaults.")
        description = description or inspect.getdoc(function) or ""
        self._spec = ToolSpec(
            self.name, description, function, retries, tuple(names), arguments, schema
        )

    def __repr__(self) -> str:
        return f"Tool({self.name!r})"


def spec_of(tool: Tool) -> "ToolSpec":
    return replace(tool._spec, name=tool.name)  # noqa: SLF001


@dataclass(frozen=True, slots=True)
class ToolSpec:
    """A `Tool`'s checked options, as the rest of this package reads them."""

    name: str
    description: str
    function: Callable[..., object]
    retries: int
    learnable: tuple[str, ...]
    arguments: "type[BaseModel]"
    schema: Json

    def keywords(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The function's keyword arguments. Those not given are left to its own defaults."""
        names = {key: str(field.alias) for key, field in self.arguments.model_fields.items()}
        checked = validated(self.name, self.arguments, arguments, names.values())
        return {names[key]: getattr(checked, key) for key in checked.model_fields_set}


def _describe(name: str, function: Callable[..., object]) -> "tuple[type[BaseModel], Json]":
    from pydantic import Field, PydanticUserError

    try:
        fields: Parameters = {}
        for parameter in inspect.signature(function, eval_str=True).parameters.values():
            if parameter.kind is parameter.POSITIONAL_ONLY:
                raise InvalidInput(f"The tool {name} must take its arguments by name.")
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                hint = Any if parameter.annotation is parameter.empty else parameter.annotation
                default = ... if parameter.default is parameter.empty else parameter.default
                # By alias, because pydantic keeps names such as `json` and `copy` for itself.
                fields[f"field{len(fields)}"] = hint, Field(default, alias=parameter.name)
        model = arguments_model(name, fields)
        return model, schema_of(model)
    except InvalidInput:
        raise
    except (PydanticUserError, NameError, ValueError) as error:
        raise InvalidInput(
            f"No schema can be made for the tool {name} ({type(error).__name__}). "
            "Annotate its parameters with JSON types, dataclasses or pydantic models."
        ) from error
