"""The types and defaults of the public methods' arguments."""

import os
from collections.abc import Callable, Sequence
from typing import IO, Literal

PathLike = str | os.PathLike[str]
Importable = PathLike | Sequence[PathLike] | IO[bytes]
Destination = PathLike | IO[bytes]
DateOrder = Literal["dmy", "mdy", "ymd"]
ExportFormat = Literal["jsonl", "markdown"]
Progress = Callable[[float], None]  # is told the fraction done

MAX_BYTES = 8 * 2**30  # of one import, unpacked
IN_MEMORY_BYTES = 16 * 2**20  # of a copy; a larger one goes to a temporary file with no name
