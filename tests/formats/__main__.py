"""Keep a specimen of today's formats: `python -m tests.formats`. It needs PostgreSQL installed.

One that a release wrote is never replaced: it is what proves that stored data keeps opening.
"""

import argparse
import re
import shutil
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from tests.formats.specimen import FOLDER, SCHEMA, make_specimen, open_specimen
from tests.postgres_server import PostgresServer, installations
from wellkept import Settings
from wellkept._storage.copying import copy_database
from wellkept._storage.migrations import FORMAT_VERSION
from wellkept._storage.opening import open_backend
from wellkept._transfer.lines import VERSION


def dump(backend):
    """From the oldest server that is installed, so that every newer one can load it."""
    programs = installations()[-1]
    with PostgresServer(programs) as server:
        with closing(open_backend(f"{server.url}?schema={SCHEMA}", Settings())) as target:
            copy_database(backend, target, lambda *_: None)
        options = ["--inserts", "--no-owner", "--no-privileges", f"--schema={SCHEMA}"]
        text = subprocess.check_output([programs / "pg_dump", *options, server.url])
    return re.sub(rb"(?m)^(--( .*)?|\\(un)?restrict .*)\n+", b"", text)  # what is not SQL


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replace", action="store_true", help="for a format not yet released")
    folder = FOLDER / f"database-{FORMAT_VERSION}-export-{VERSION}"
    if not parser.parse_args().replace and folder.exists():
        parser.error(f"{folder.name} exists. If no release wrote it, add --replace.")
    with tempfile.TemporaryDirectory() as name:
        make_specimen(database := Path(name, "memory.sqlite"))
        with open_specimen(database) as memory:
            memory.export_tenant("default", Path(name, "export.jsonl"))
            Path(name, "postgres.sql").write_bytes(dump(memory._runtime.backend))
        folder.mkdir(exist_ok=True)
        for file in Path(name).iterdir():
            shutil.copyfile(file, folder / file.name)
    print(f"Wrote {folder.name}.")


if __name__ == "__main__":
    main()
