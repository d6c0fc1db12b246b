"""A tool of the application's own: a function, with a schema made from its signature."""

import inspect
import re
from collections.abc import Callable, Collection, Mapping
from copy import copy
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, ValidationError, create_model

from wellkept._core import checks
from wellkept._tools.operation import declaration, without_titles, wrong_arguments
from wellkept.errors import InvalidInput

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
        self._description = description or inspect.getdoc(function) or ""
        self._function = function
        self._retries = checks.count(retries, "retries")
        self._arguments, self._schema = _describe(self.name, function)
        optional = [
            one.alias for one in self._arguments.model_fields.values() if not one.is_required()
        ]
        names = [learnable] if isinstance(learnable, str) else learnable
        if not isinstance(names, Collection) or any(one not in optional for one in names):
            raise InvalidInput(f"learnable must name parameters of {self.name} that have defaults.")
        self._learnable = tuple(names)

    def __repr__(self) -> str:
        return f"Tool({self.name!r})"

    def _wrapped(self, wrap: Callable[[Callable[..., object]], Callable[..., object]]) -> "Tool":
        tool = copy(self)
        tool._function = wrap(self._function)
        return tool

    def _declaration(self, form: str) -> dict[str, Any]:
        return declaration(form, self.name, self._description, self._schema)

    def _checked(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The function's keyword arguments. Those not given are left to its own defaults."""
        fields = self._arguments.model_fields
        try:
            checked = self._arguments.model_validate(arguments)
        except ValidationError as error:
            known = [str(one.alias) for one in fields.values()]
            raise wrong_arguments(self.name, error, known) from None
        return {str(fields[key].alias): getattr(checked, key) for key in checked.model_fields_set}


def _describe(name: str, function: Callable[..., object]) -> tuple[type[BaseModel], dict[str, Any]]:
    try:
        parameters = inspect.signature(function, eval_str=True).parameters.values()
        if any(one.kind is one.POSITIONAL_ONLY for one in parameters):
            raise InvalidInput(f"The tool {name} must take its arguments by name.")
        # By alias, because pydantic keeps names such as `json` and `copy` for itself.
        fields: dict[str, Any] = {
            f"field{number}": (
                Any if one.annotation is one.empty else one.annotation,
                Field(... if one.default is one.empty else one.default, alias=one.name),
            )
            for number, one in enumerate(parameters)
            if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
        }
        model = create_model(name, __config__=ConfigDict(extra="forbid"), **fields)
        return model, without_titles(model.model_json_schema())
    except InvalidInput:
        raise
    except (PydanticUserError, NameError, ValueError) as error:
        raise InvalidInput(
            f"No schema can be made for the tool {name} ({type(error).__name__}). "
            "Annotate its parameters with JSON types, dataclasses or pydantic models."
        ) from error
