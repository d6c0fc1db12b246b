"""Throwaway PostgreSQL and PgBouncer servers on loopback. `scripts/install-servers` gets them."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg

_IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
_NOBODY = 65534  # neither server runs as root
_AS_USER = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if _IS_ROOT else {}
_FAST = {"fsync": "off", "full_page_writes": "off", "autovacuum": "off", "max_wal_size": "128MB"}
_RAM = Path("/dev/shm")  # making and dropping tables for each test is slow on a disk
_OTHER_SESSIONS = (
    "SELECT pid FROM pg_stat_activity "
    "WHERE backend_type = 'client backend' AND pid != pg_backend_pid()"
)


def installations():
    """The folders that hold PostgreSQL's programs, starting with one that has pgvector."""
    prefixes = (
        os.environ.get("WELLKEPT_TEST_SERVERS"),
        "/opt/wellkept-servers",
        Path.home() / ".cache/wellkept-servers",
    )
    folders = [Path(prefix, "bin") for prefix in prefixes if prefix]
    if on_path := shutil.which("initdb"):
        folders.append(Path(on_path).resolve().parent)
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return [folder for folder in folders if (folder / "initdb").exists()]


def find_pgbouncer():
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


def _signal_each(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):  # that session has ended since
            os.kill(pid, number)


class _Server:
    def __init__(self, *, on_disk=True):
        roomy = _RAM.is_dir() and shutil.disk_usage(_RAM).free > 2**31
        place = _RAM if roomy and not on_disk else None
        self.folder = Path(tempfile.mkdtemp(prefix="wellkept-server-", dir=place))
        if _IS_ROOT:
            os.chown(self.folder, _NOBODY, _NOBODY)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"
        self._process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop(crash=True)
        shutil.rmtree(self.folder)

    def start(self):
        # Where it can be arranged, the server ends with this process even if that is killed.
        tied = ["setpriv", "--pdeathsig", "QUIT"] if shutil.which("setpriv") else []
        log = self.folder / "log"
        with log.open("a") as output:
            self._process = subprocess.Popen(
                [*tied, *self.command], stdout=output, stderr=output, cwd=self.folder, **_AS_USER
            )
        deadline = time.monotonic() + 120
        while True:
            try:
                return self.sql("SELECT 1")
            except psycopg.OperationalError:
                if self._process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server did not start:\n{log.read_text()}") from None
                time.sleep(0.02)

    def stop(self, *, crash=False):
        """A crash writes no checkpoint, so the next start has to replay the log."""
        self._process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
        self._process.wait()

    def sql(self, statement, values=None):
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(statement, values)
            return cursor.fetchall() if cursor.description else None


class PostgresServer(_Server):
    def __init__(self, programs, *, durable=False, **settings):
        super().__init__(on_disk=durable)
        self._schemas = itertools.count()
        self.data = self.folder / "data"
        # A language's collation, so that anything that relies on the database's order shows.
        locale = ["--locale=C", "--locale-provider=icu", "--icu-locale=en", "--encoding=UTF8"]
        subprocess.run(
            [programs / "initdb", self.data, "-U", "postgres", "-A", "trust", "-N", *locale],
            check=True,
            stdout=subprocess.DEVNULL,
            cwd=self.folder,
            **_AS_USER,
        )
        settings |= {"port": self.port, "listen_addresses": "127.0.0.1"}
        settings |= {"unix_socket_directories": "", **({} if durable else _FAST)}
        options = [f"--{name}={value}" for name, value in settings.items()]
        self.command = [programs / "postgres", "-D", self.data, *options]

    @contextmanager
    def suspended(self, *, sessions_only=False):
        pids = [pid for (pid,) in self.sql(_OTHER_SESSIONS)]
        pids += [] if sessions_only else [self._process.pid]
        try:
            _signal_each(pids, signal.SIGSTOP)
            yield
        finally:
            _signal_each(pids, signal.SIGCONT)

    @contextmanager
    def database(self, through=None):
        """The URL of an empty schema of its own."""
        schema = f"test_{next(self._schemas)}"
        yield f"{(through or self).url}?schema={schema}"
        # A transaction that a test left open must not hang the run.
        self.sql(f"SET lock_timeout = '20s'; DROP SCHEMA IF EXISTS {schema} CASCADE")


class PgBouncer(_Server):
    """Transaction mode, with few sessions that it hands out in turn."""

    def stop(self, *, crash=False):
        # It has no handler for SIGQUIT, and a run in the background starts with that ignored.
        self._process.kill()
        self._process.wait()

    def __init__(self, server):
        super().__init__()
        (self.folder / "users").write_text('"postgres" ""\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\npostgres = host=127.0.0.1 port={server.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = trust\nauth_file = users\npool_mode = transaction\n"
            "default_pool_size = 4\nserver_round_robin = 1\n"
        )
        self.command = [find_pgbouncer(), "pgbouncer.ini"]
