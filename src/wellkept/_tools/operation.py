"""An operation: a named, typed action. Its schema comes from its function's signature."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from wellkept._runtime.access import Access
from wellkept._tools.listing import Listing
from wellkept.errors import InvalidInput

Effect = Literal["read", "write", "delete"]
Function = Callable[..., str | Listing]

QueryText = Annotated[str, Field(description="What to look for, in plain words.")]
Limit = Annotated[int, Field(ge=0, le=100, description="The most results to return.")]
Offset = Annotated[int, Field(ge=0, le=10**9, description="Results to skip, for the next page.")]


@dataclass(frozen=True, kw_only=True)
class Operation:
    name: str
    description: str
    store: str
    effect: Effect
    # Takes an `Access` first. Identity comes from that alone, never from an argument.
    function: Function
    anthropic_type: str | None = None  # Claude knows the tool by this type, and takes no schema

    @cached_property
    def arguments(self) -> type[BaseModel]:
        hints = get_type_hints(self.function, include_extras=True)
        fields: dict[str, Any] = {
            one.name: (hints[one.name], ... if one.default is one.empty else one.default)
            for one in list(inspect.signature(self.function).parameters.values())[1:]
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    def schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = _without_titles(self.arguments.model_json_schema())
        return schema

    def run(self, access: Access, arguments: Mapping[str, Any]) -> str | Listing:
        try:
            checked = self.arguments.model_validate(access.check.json(arguments, "The arguments"))
        except ValidationError as error:
            raise InvalidInput(self._explain(error)) from None
        return self.function(access, **dict(checked))

    def _explain(self, error: ValidationError) -> str:
        faults = (
            f"{'.'.join(map(str, fault['loc']))[:60]}: {fault['msg']}"
            for fault in error.errors()[:5]
        )
        known = ", ".join(self.arguments.model_fields) or "no arguments"
        return f"Wrong arguments for {self.name} ({'; '.join(faults)}). It takes: {known}."


def operation(store: str, effect: Effect) -> Callable[[Function], Operation]:
    """Make an operation of a function. Its docstring is the description that a model reads."""

    def decorate(function: Function) -> Operation:
        description = " ".join((function.__doc__ or "").split())
        name = function.__name__
        return Operation(
            name=name, description=description, store=store, effect=effect, function=function
        )

    return decorate


def _without_titles(schema: Any) -> Any:
    """Titles only repeat the names, and every request would pay for them."""
    if isinstance(schema, list):
        return [_without_titles(one) for one in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _without_titles(value)
        for key, value in schema.items()
        if not (key == "title" and isinstance(value, str))
    }
