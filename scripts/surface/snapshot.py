"""One line for each thing that a program may rely on. A `!` marks what is required."""

import inspect
import json
import re
import typing
from pathlib import Path

from typer.main import get_command

from scripts.surface import names
from wellkept import Grants, Memory
from wellkept._cli.app import app
from wellkept.server import create_app

FILE = Path(__file__).parents[2] / "tests" / "surface.txt"


def lines() -> list[str]:
    with Memory(":memory:", embedder=None) as memory:
        found = [*_python(), *_command(get_command(app), "wellkept"), *_tools(memory)]
        return sorted({*found, *_routes(memory)})


def _python():
    for module in names.modules():
        yield from (f"name {module.__name__}.{name}" for name in module.__all__)
    for module, name, thing in names.exported():
        if "integrations" in module.__name__:  # these reuse names such as Memory
            name = f"{module.__name__.rpartition('.')[2]}.{name}"
        if names.is_ours(thing):
            yield from _class(name, thing)
            if names.is_constructed(module, name, thing):
                yield _function(name, thing)
        elif inspect.isfunction(thing):
            yield _function(name, thing)
        elif typing.get_origin(thing) is typing.Literal:
            yield from (f"choice {name} {value!r}" for value in typing.get_args(thing))
    for cls in names.unnamed_classes():
        yield from _class(cls.__name__, cls)


def _class(name: str, cls):
    if issubclass(cls, BaseException):
        yield f"error {name} : {' '.join(base.__name__ for base in cls.__bases__)}"
    if fields := names.fields(cls):
        yield _line(f"fields {name}", fields)
    for own, member in names.members(cls).items():
        if isinstance(member, property):
            yield f"property {name}.{own}"
        else:
            yield _function(f"{name}.{own}", member)


def _function(name: str, function) -> str:
    """An argument that may be given by place has its place. A default is shown if it is plain."""
    shown = []
    parameters = inspect.signature(function).parameters.values()
    for place, parameter in enumerate(
        parameter for parameter in parameters if parameter.name not in ("self", "cls")
    ):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            shown.append("*" if parameter.kind is parameter.VAR_POSITIONAL else "**")
            continue
        own = (
            parameter.name
            if parameter.kind is parameter.KEYWORD_ONLY
            else f"{place}:{parameter.name}"
        )
        is_plain = isinstance(parameter.default, str | int | float | None)
        default = json.dumps(parameter.default).replace(" ", "·") if is_plain else "…"
        shown.append(f"{own}!" if parameter.default is parameter.empty else f"{own}={default}")
    kind = "async" if inspect.iscoroutinefunction(function) else "call"
    return _line(f"{kind} {name}", shown)


def _command(command, name: str):
    shown, place = [], 0
    for option in command.params:
        mark = "!" * option.required
        if option.param_type_name == "argument":
            shown.append(f"{place}:{option.name}{mark}")
            place += 1
        else:
            shown += [f"{flag}{mark}" for flag in (*option.opts, *option.secondary_opts)]
    yield _line(f"command {name}", shown)
    for own, child in getattr(command, "commands", {}).items():
        yield from _command(child, f"{name} {own}")


def _tools(memory: Memory):
    grants = Grants(write=Grants().read)  # a schema offers only what its scope can do
    scope = memory.user("any", agent="any", project="any", grants=grants, private_to_project=True)
    for tool in scope.tools().schemas("openai"):
        schema = tool["function"]["parameters"]
        yield _line(f"tool {tool['function']['name']}", _shape(schema, schema))


def _routes(memory: Memory):
    server = create_app(memory)
    document = server.openapi()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            asked = [
                f"{parameter['in']}:{parameter['name']}{'!' * parameter.get('required', False)}"
                for parameter in operation.get("parameters", ())
            ]
            asked += _shape(_json_schema(operation.get("requestBody", {})), document)
            yield _line(f"route {route}", asked)
            for status, answer in operation["responses"].items():
                if status.startswith("2"):
                    given = _shape(_json_schema(answer), document, depth=1)
                    yield _line(
                        f"answer {route} {status}",
                        [argument for argument in given if argument[-1] != "!"],
                    )
    for route in server.routes:
        if not getattr(route, "include_in_schema", True):
            yield f"route {route.path}"


def _json_schema(body: dict) -> dict:
    return body.get("content", {}).get("application/json", {}).get("schema", {})


def _shape(schema: dict, document: dict, path: str = "", depth: int = 3) -> list[str]:
    """The fields of a JSON schema with their types and choices."""
    if reference := schema.get("$ref"):
        target = document
        for step in reference.split("/")[1:]:
            target = target[step]
        return _shape(target, document, path, depth)
    found = [f"{path}={choice}" for choice in schema.get("enum", ())]
    if path and schema.get("type") not in (None, "null", "object") and not found:
        found.append(f"{path}:{schema['type']}")
    for part in (*schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else ())):
        found += _shape(part, document, path, depth)
    for name, part in schema.get("properties", {}).items() if depth else ():
        own = f"{path}.{name}".lstrip(".")
        found += _shape(part, document, own, depth - 1) or [own]
        found += [f"{own}!"] * (name in schema.get("required", ()))
    return list(dict.fromkeys(found))


def _line(subject: str, parts) -> str:
    return f"{subject} : {' '.join(parts)}".removesuffix(" : ")


def breaks(released: list[str], now: list[str]) -> list[str]:
    """What a program that was written for the released lines would now trip over."""
    current, found = dict(map(_parsed, now)), []
    for subject, parts in map(_parsed, released):
        if subject not in current:
            found.append(f"{subject} is gone")
            continue
        for part in sorted(parts - current[subject]):
            optional = re.compile(rf"{re.escape(part[:-1])}(?:$|[=:.])")
            if not (part.endswith("!") and any(map(optional.match, current[subject]))):
                found.append(f"{subject} lost {part}")
        required = sorted(part for part in current[subject] - parts if part.endswith("!"))
        found += [f"{subject} now requires {part[:-1]}" for part in required]
    return found


def _parsed(line: str) -> tuple[str, set[str]]:
    subject, _, parts = line.partition(" : ")
    return subject, set(parts.split())
