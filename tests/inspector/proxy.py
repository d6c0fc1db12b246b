"""A real nginx on loopback, with TLS and the configuration that the docs give."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.backends import require
from tests.redis_server import eventually

_DOCS = Path(__file__).parents[2] / "docs" / "deployment.md"
_TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
_CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1"
    " -subj /CN=localhost -keyout key.pem -out cert.pem"
)


@contextmanager
def behind_nginx(backend, folder):
    """Yields the public address of the server whose own address is `backend`."""
    program = require(shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin"), "nginx")
    subprocess.run(_CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    site = re.search(r"```nginx\n(.*?)```", _DOCS.read_text(), flags=re.DOTALL)[1]
    for documented, ours in (
        ("listen 443", f"listen 127.0.0.1:{port}"),
        ("/etc/ssl/example", str(folder)),
        ("http://127.0.0.1:8000", backend),
    ):
        assert documented in site
        site = site.replace(documented, ours)
    paths = "".join(f"{name}_temp_path {folder}/{name};" for name in _TEMPORARY)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}\n"
        f"http {{ access_log off; {paths}\n{site}}}"
    )
    log = folder / "errors"
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", log]) as process:
        try:
            eventually(lambda: (folder / "pid").exists() or process.poll() is not None, 60)
            assert process.poll() is None, log.read_text()
            yield f"https://127.0.0.1:{port}/memory/"
        finally:
            process.terminate()
