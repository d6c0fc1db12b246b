"""Finds the public modules, their names, and the classes that those lead to."""

import dataclasses
import importlib
import inspect
import pkgutil
import typing
from functools import cached_property

import wellkept
from wellkept import types

# Handles that the library makes. Their constructors are private.
_HANDLES = {"Scope", "Session", "AsyncScope", "AsyncSession"}
_PROTOCOLS = ("__enter__", "__exit__", "__aenter__", "__aexit__", "__iter__", "__call__", "__str__")


def modules():
    yield wellkept
    for package in (wellkept, importlib.import_module("wellkept.integrations")):
        for _, name, is_package in pkgutil.iter_modules(package.__path__):
            if not name.startswith("_") and not is_package:
                yield importlib.import_module(f"{package.__name__}.{name}")


def exported():
    """Each public object once, with the first module and name under which it is offered."""
    seen = set()
    for module in modules():
        for name in module.__all__:
            if id(thing := getattr(module, name)) not in seen:
                seen.add(id(thing))
                yield module, name, thing


def is_ours(thing) -> bool:
    return inspect.isclass(thing) and thing.__module__.startswith("wellkept")


def is_constructed(module, name: str, cls) -> bool:
    is_error = issubclass(cls, BaseException)
    return module is not types and name not in _HANDLES and not is_error and not is_protocol(cls)


def is_protocol(cls) -> bool:
    return typing.Protocol in cls.__bases__


def fields(cls) -> list[str]:
    if dataclasses.is_dataclass(cls):
        names = [field.name for field in dataclasses.fields(cls)]
    else:
        names = list(inspect.get_annotations(cls))
    return [name for name in names if not name.startswith("_")]


def members(cls) -> dict:
    """The methods and properties that we wrote, as functions or properties."""
    found = {}
    for owner in filter(is_ours, reversed(cls.__mro__)):
        for name, member in vars(owner).items():
            if isinstance(member, cached_property):
                member = property(member.func)
            member = getattr(member, "__func__", member)
            is_public = not name.startswith("_") or name in _PROTOCOLS
            if is_public and (inspect.isfunction(member) or isinstance(member, property)):
                found[name] = member
    return found


def unnamed_classes() -> list[type]:
    """Those that a public call returns, but that no public module offers."""
    named = [thing for _, _, thing in exported() if is_ours(thing)]
    found = list(named)
    for cls in found:
        functions = [getattr(member, "fget", member) for member in members(cls).values()]
        results = [inspect.unwrap(function).__annotations__.get("return") for function in functions]
        results += [inspect.get_annotations(cls).get(name) for name in fields(cls)]
        for result in results:
            found += [
                reached for reached in dict.fromkeys(_classes_in(result)) if reached not in found
            ]
    return found[len(named) :]


def _classes_in(annotation):
    if is_ours(annotation):
        yield annotation
    for part in typing.get_args(annotation):
        yield from _classes_in(part)
