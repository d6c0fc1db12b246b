"""The `wellkept` command."""

import gc
import os
import sys

__all__ = ["main"]


def main() -> None:
    """What a coding agent starts goes to the resident process, and loads none of the library."""
    match sys.argv[1:]:
        case ["hook", *arguments]:
            from wellkept._hooks.hook import run_hook

            run_hook(arguments)
        case ["mcp", "--client", *arguments]:
            from wellkept._hooks.relay import run_relay

            run_relay(arguments)
        case ["context" | "search" | "remember" as name, *arguments]:
            _run_everyday_command(name, arguments)
        case _:
            from wellkept._cli import app

            app.main()


def _run_everyday_command(name: str, arguments: list[str]) -> None:
    """Scripts run these for each message, and most of their time is the start."""
    gc.disable()  # importing makes many objects and no garbage
    names_embedder = any(argument.startswith("--embedder") for argument in arguments)
    if not names_embedder and os.environ.get("WELLKEPT_EMBEDDER", "auto") == "auto":
        from wellkept._embedders.onnx import local_embedder

        local_embedder().load_ahead()
    from wellkept._cli import memories, program

    gc.freeze()
    gc.enable()
    if call := memories.commands.plain_call(name, arguments):
        program.run_command(call)
    else:
        program.run(program.new_app([memories.commands]))
