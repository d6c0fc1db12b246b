"""An operation: a named, typed action. Its schema comes from its function's signature."""

import inspect
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_type_hints

from wellkept._core.advice import in_json_terms
from wellkept._core.plain import without_keyword
from wellkept._core.records import Visibility
from wellkept._core.secrets import REDACTED, redact_json
from wellkept._runtime.access import Access
from wellkept._tools.listing import Listing
from wellkept.errors import InvalidInput

if TYPE_CHECKING:  # pydantic is slow to import, so it waits for a tool's first use
    from pydantic import BaseModel, GetCoreSchemaHandler, GetJsonSchemaHandler


class Argument:
    """Describes a tool's argument inside `Annotated`. `limits` are those of pydantic's `Field`."""

    def __init__(self, description: str | None = None, **limits: Any) -> None:
        self._options = {"description": description, **limits}

    def __get_pydantic_core_schema__(self, source: Any, handler: "GetCoreSchemaHandler") -> Any:
        from pydantic import Field

        return handler.generate_schema(Annotated[source, Field(**self._options)])


class InPlace:
    """Inside `Annotated`, writes a class's schema out, since not every server follows a `$ref`."""

    def __get_pydantic_json_schema__(self, schema: Any, handler: "GetJsonSchemaHandler") -> Any:
        return handler.resolve_ref_schema(handler(schema))


Effect = Literal["read", "write", "delete"]
Function = Callable[..., str | Listing]
Parameters = dict[str, tuple[Any, Any]]  # each one's type and default
REQUIRED: Any = inspect.Parameter.empty

QueryText = Annotated[str, Argument("What to look for, in plain words.")]
Limit = Annotated[int, Argument("The most results to return.", ge=0, le=100)]
Offset = Annotated[int, Argument("Results to skip, for the next page.", ge=0, le=10**9)]
WhoMayRead = Annotated[Visibility, Argument("Who may read it.")]

_LOOKED_UP = ("id", "path", "old_path", "old_str")  # they must match what is stored
_REDACTION_NOTICE = f"A secret in it was stored as {REDACTED}: memory does not keep secrets."


@dataclass(frozen=True)
class Operation:
    # Takes an `Access` first. Identity comes from that alone, never from an argument.
    function: Function
    effect: Effect
    anthropic_type: str | None = None  # Claude knows the tool by this type, and takes no schema
    advice: str = ""  # a sentence for the system prompt, on when to call it
    keeps_secrets: bool = False  # otherwise they are taken out of what it writes
    only_adds: bool = False  # it replaces nothing that is stored

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @cached_property
    def arguments(self) -> "type[BaseModel]":
        hints = get_type_hints(self.function, include_extras=True)
        return arguments_model(self.name, parameters_of(self.function, hints))

    def schema(self, access: Access | None = None) -> dict[str, Any]:
        """A copy each time, since callers and SDKs add to it. It offers what `access` can do."""
        schema: dict[str, Any] = json.loads(self._schema_text)
        if access is not None and self.effect == "write":
            _narrow(schema, access)
        return schema

    @cached_property
    def _schema_text(self) -> str:
        return json.dumps(schema_of(self.arguments))

    def run(self, access: Access, arguments: Mapping[str, Any]) -> str:
        given = access.check.json(arguments, "The input")
        checked = validated(self.name, self.arguments, given, self.schema(access)["properties"])
        return self.perform(access, dict(checked))

    def perform(self, access: Access, checked: Mapping[str, Any]) -> str:
        safe = self._without_secrets(checked)
        result = self.function(access, **safe)
        if isinstance(result, Listing):
            return result.render(access, checked.get("limit"), checked.get("offset", 0))
        return result if safe == checked else f"{result}\n{_REDACTION_NOTICE}"

    def _without_secrets(self, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
        if self.effect == "read" or self.keeps_secrets:
            return arguments
        return {
            name: value if name in _LOOKED_UP else redact_json(value)
            for name, value in arguments.items()
        }


def _narrow(schema: dict[str, Any], access: Access) -> None:
    fields, writable = schema["properties"], access.writable_visibilities()
    if not access.own.project:
        fields.pop("everywhere", None)
    if "visibility" not in fields:
        return
    if not writable:  # an empty choice is no valid schema
        del fields["visibility"]
        return
    field = fields["visibility"]
    field.get("anyOf", [field])[0]["enum"] = writable
    if (field["default"] or ("agent" if access.agent else "user")) not in writable:
        del field["default"]
        field |= field.pop("anyOf", [{}])[0]
        schema["required"].append("visibility")


def operation(effect: Effect, **options: Any) -> Callable[[Function], Operation]:
    """Make an operation of a function. Its docstring is the description that a model reads."""
    return partial(Operation, effect=effect, **options)


def parameters_of(function: Callable[..., object], hints: Mapping[str, Any]) -> Parameters:
    """All but the first, which our own code passes."""
    _, *others = inspect.signature(function).parameters.values()
    return {parameter.name: (hints[parameter.name], parameter.default) for parameter in others}


def arguments_model(name: str, parameters: Parameters) -> "type[BaseModel]":
    from pydantic import ConfigDict, create_model

    fields: dict[str, Any] = {
        field: (hint, ... if default is REQUIRED else default)
        for field, (hint, default) in parameters.items()
    }
    return create_model(name, __config__=ConfigDict(extra="forbid"), **fields)


def schema_of(model: "type[BaseModel]") -> dict[str, Any]:
    """Titles only repeat the names, and every request would pay for them."""
    return dict(without_keyword(model.model_json_schema(), "title", str))


def validated(
    tool: str, model: "type[BaseModel]", arguments: object, offered: Iterable[str]
) -> "BaseModel":
    """A call's arguments. The error for wrong ones lists the `offered` names."""
    from pydantic import ValidationError

    try:
        return model.model_validate(arguments)
    except ValidationError as error:
        faults = "; ".join(
            f"{'.'.join(map(str, fault['loc']))[:60]}: {in_json_terms(fault)}"
            for fault in error.errors()[:5]
        )
    takes = ", ".join(offered) or "no arguments"
    raise InvalidInput(f"Wrong arguments for {tool} ({faults}). It takes: {takes}.")


def declaration(form: str, name: str, description: str, schema: dict[str, Any]) -> dict[str, Any]:
    """One entry of a request's `tools`."""
    named = {"name": name, "description": description}
    if form == "anthropic":
        return {**named, "input_schema": schema}
    return {"type": "function", "function": {**named, "parameters": schema}}
