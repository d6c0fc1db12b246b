"""The `wellkept` command."""

from wellkept._cli.app import main

__all__ = ["main"]
