"""Paths on this machine, as people write them."""

import os
from pathlib import Path


def user_path(given: str | os.PathLike[str]) -> Path:
    """A leading `~` is a home folder where a shell would take it for one."""
    # Path.expanduser also expands `./~name`, and raises RuntimeError if there is no such user.
    return Path(os.path.expanduser(given))  # noqa: PTH111
