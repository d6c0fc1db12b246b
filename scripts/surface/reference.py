"""The API reference, from the signatures and docstrings as they are written."""

import ast
import inspect
import re
import textwrap
import typing
from pathlib import Path

from scripts.surface import names

FILE = Path(__file__).parents[2] / "docs" / "api.md"

_HEAD = """# API reference

Every public name. Any other, and any that starts with an underscore, is private. Each `Async` class
has its twin's methods as coroutines: see [Async](async.md). The [command line](cli.md),
[tools](tools.md), [routes](server.md) and [settings](settings.md) have their own pages.

<!-- Made from the source by `python -m scripts.surface`. -->
"""
_ON_OTHER_PAGES = {"Settings", "ServerSettings"}
_WIDTH = 100


def page() -> str:
    parts, current = [_HEAD], None
    for module, name, thing in names.exported():
        if module is not current:
            gap = "" if parts[-1].endswith("\n") else "\n"
            parts.append(f"{gap}## `{module.__name__}`\n\n{_summary(module)}\n")
            current = module
        if not name.startswith("Async") or name == "AsyncMemoryTool":
            parts.append(_entry(module, name, thing))
    return "\n".join(parts)


def _entry(module, name: str, thing) -> str:
    if typing.get_origin(thing):
        choices = (
            getattr(option, "__name__", None) or repr(option) for option in typing.get_args(thing)
        )
        return f"### `{name}`\n\n{' or '.join(f'`{choice}`' for choice in choices)}.\n"
    if inspect.isfunction(thing):
        return f"### `{name}`\n\n{_code(_function(thing))}"
    if issubclass(thing, BaseException):
        bases = ", ".join(base.__name__ for base in thing.__bases__)
        return f"- `{name}({bases})`: {_summary(thing)}"
    lines = [] if name in _ON_OTHER_PAGES else _fields(thing)
    if names.is_constructed(module, name, thing) and not _is_declared(thing):
        lines += _function(thing.__init__)
    for own, member in names.members(thing).items():
        if isinstance(member, property):
            lines.append(f"{own}: {_property_type(member.fget)}{_remark(member.fget)}")
        elif not own.startswith("__"):
            lines += _function(member)
    parts = (f"### `{name}`\n", _summary(thing) and f"{_summary(thing)}\n", lines and _code(lines))
    return "\n".join(filter(None, parts))


def _property_type(getter) -> str:
    """A store's property is made by a function, so its source does not name the store."""
    returned = getter.__annotations__["return"]
    return returned.__name__ if names.is_ours(returned) else _source(_tree(getter).returns)


def _is_declared(cls) -> bool:
    """As a dataclass, so that its fields say how it is made."""
    return "__dataclass_fields__" in vars(cls)


def _fields(cls) -> list[str]:
    source = textwrap.dedent(inspect.getsource(cls)).splitlines()
    found = [line for base in cls.__bases__ if names.is_ours(base) for line in _fields(base)]
    for node in _tree(cls).body:
        if isinstance(node, ast.AnnAssign) and node.target.id in names.fields(cls):
            _, mark, remark = source[node.end_lineno - 1].partition("  # ")
            found.append(_source(node) + mark + remark)
    return found


def _function(function) -> list[str]:
    node = _tree(function)
    node.args.args = [
        argument for argument in node.args.args if argument.arg not in ("self", "cls")
    ]
    for argument in (*node.args.args, *node.args.kwonlyargs):
        if isinstance(argument.annotation, ast.Constant):
            argument.annotation = ast.parse(argument.annotation.value, mode="eval").body
    arguments = re.sub(r"(?<=[\w\]])=(?!=)", " = ", _source(node.args))
    start = "async def" if inspect.iscoroutinefunction(function) else "def"
    line = f"{start} {node.name}({arguments}) -> {_source(node.returns)}"
    # Lines break only between arguments.
    kept = re.sub(r"(?<!,) |(?<=,) (?![\w*]+[:,])", "\0", line)
    lines = textwrap.wrap(
        kept, _WIDTH, subsequent_indent=" " * 8, break_long_words=False, break_on_hyphens=False
    )
    about = textwrap.wrap(" ".join((function.__doc__ or "").split()), _WIDTH - 6)
    return [
        *(line.replace("\0", " ") for line in lines),
        *(f"    # {sentence}" for sentence in about),
    ]


def _tree(thing):
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def _source(node) -> str:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return re.sub(r"\bbuiltins\.|\b_(?=[A-Z])", "", ast.unparse(node)).replace("'", '"')


def _summary(thing) -> str:
    written = ast.get_docstring(_tree(thing)) if inspect.isclass(thing) else thing.__doc__
    return " ".join((written or "").split("\n\n")[0].split())


def _remark(function) -> str:
    return f"  # {_summary(function)}" if function.__doc__ else ""


def _code(lines: list[str]) -> str:
    return "\n".join(["```pyi", *lines, "```\n"])
