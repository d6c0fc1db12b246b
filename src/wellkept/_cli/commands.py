"""Declaring a command: a function whose annotations say what its options are."""

import inspect
from collections.abc import Callable
from datetime import datetime
from functools import partial, wraps
from typing import Annotated, Any, get_args

import typer

from wellkept._cli.invocation import ENVIRONMENT, SCOPE, Invocation
from wellkept._cli.plain_arguments import flag, read_plainly
from wellkept._core.checks import parsed_time

_SHARED = inspect.signature(Invocation).parameters


class Commands(typer.Typer):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._declared: dict[str, tuple[Callable[..., None], dict[str, inspect.Parameter]]] = {}

    def plain_call(self, name: str, words: list[str]) -> Callable[[], None] | None:
        """The command with its arguments, if they are so plain that typer is not needed."""
        run, parameters = self._declared[name]
        arguments = read_plainly(parameters, words)
        return None if arguments is None else partial(run, **arguments)

    def group(self, name: str, help: str) -> "Commands":
        group = Commands(help=help, no_args_is_help=True)
        self.add_typer(group, name=name)
        return group

    def add(
        self,
        name: str | None = None,
        *,
        creates: bool = False,
        shared: tuple[str, ...] = (*SCOPE, "json"),
    ) -> Callable[[Callable[..., None]], None]:
        """Register a function that takes an `Invocation` and then its own arguments.

        `Annotated[int, "Its help."]` declares an option. `shared` names fields of `Invocation`.
        """

        def register(function: Callable[..., None]) -> None:
            _, *own = inspect.signature(function, eval_str=True).parameters.values()
            parameters = [*map(_for_typer, own), *map(_shared_option, shared)]
            times = [parameter.name for parameter in own if _is_time(parameter)]

            @wraps(function)
            def run(**arguments: Any) -> None:
                call = Invocation(creates=creates, **{key: arguments.pop(key) for key in shared})
                if "embedder" not in shared:  # it must not settle which one a new database uses
                    call.embedder = "none"
                for key in times:
                    if arguments[key] is not None:
                        arguments[key] = parsed_time(arguments[key], flag(key))
                with call.closing:
                    function(call, **arguments)

            run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
            run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
            self.command(name)(run)
            declared = {parameter.name: parameter for parameter in own}
            declared |= {key: _SHARED[key] for key in shared}
            self._declared[name or function.__name__] = run, declared

        return register


def _for_typer(parameter: inspect.Parameter, **settings: Any) -> inspect.Parameter:
    match get_args(parameter.annotation):
        case kind, str(help):
            if _is_time(parameter):  # typer reads only a few fixed forms of time
                kind, settings = str | None, {"metavar": "TIME"}
            option = typer.Option(flag(parameter.name), help=help, **settings)
            return parameter.replace(annotation=Annotated[kind, option])
    return parameter


def _shared_option(name: str) -> inspect.Parameter:
    return _for_typer(_SHARED[name], envvar=ENVIRONMENT.get(name), rich_help_panel="Shared options")


def _is_time(parameter: inspect.Parameter) -> bool:
    return get_args(parameter.annotation)[:1] == (datetime | None,)
