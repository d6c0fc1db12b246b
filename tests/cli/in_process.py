"""The real command without the second that a new process costs. `tests.helpers.cli` starts one."""

import io
import sys
import warnings
from functools import partial
from subprocess import CompletedProcess
from unittest.mock import patch

import pytest

from tests import helpers
from wellkept._cli.app import main


def cli(*arguments, input=""):
    given = {"stdin": input.encode(), "stdout": b"", "stderr": b""}
    streams = {
        name: io.TextIOWrapper(io.BytesIO(data), "utf-8", write_through=True)
        for name, data in given.items()
    }
    argv = ["wellkept", *map(str, arguments)]
    with (
        patch.multiple(sys, argv=argv, excepthook=sys.excepthook, **streams),
        warnings.catch_warnings(action="default"),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    printed = (streams[name].buffer.getvalue().decode() for name in ("stdout", "stderr"))
    return CompletedProcess(argv, ended.value.code, *printed)


cli_json = partial(helpers.cli_json, run=cli)
