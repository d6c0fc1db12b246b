"""`wellkept serve` as a real process on loopback."""

import re
import subprocess
import sys
import time
from contextlib import contextmanager


@contextmanager
def serving(log, *arguments, command="serve"):
    """Yields the address and the process, whose standard error goes to the file `log`."""
    line = [sys.executable, "-m", "wellkept", command, "--port", "0", *map(str, arguments)]
    with log.open("w") as errors, subprocess.Popen(line, stdout=errors, stderr=errors) as process:
        try:
            deadline = time.monotonic() + 120
            while not (found := re.search(r"http://\S+(?=\n)", log.read_text())):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            yield found[0], process
        finally:
            process.terminate()
            process.wait(60)
