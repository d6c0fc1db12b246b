"""The `wellkept` command."""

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
        case _:
            from wellkept._cli import app

            app.main()
