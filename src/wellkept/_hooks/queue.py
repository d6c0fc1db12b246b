"""Captured events wait here, redacted, until the database has taken them."""

import hashlib
import json
from pathlib import Path

from wellkept._hooks.events import Event
from wellkept._hooks.state import write_atomically

REFUSED = ".refused"


def put(folder: Path, tenant: str, user: str, event: Event) -> None:
    """Putting the same event again changes nothing."""
    from wellkept._hooks.redaction import redacted

    content = json.dumps([tenant, user, redacted(event)._asdict()]).encode()
    name = f"{event.at:017.6f}-{hashlib.sha256(content).hexdigest()[:12]}.json"
    write_atomically(folder / "queue" / name, content)


def waiting(folder: Path) -> list[Path]:
    """The oldest first."""
    return sorted(folder.glob("queue/[0-9]*.json"))


def refused(folder: Path) -> list[Path]:
    """Those that the database would never take."""
    return sorted(folder.glob(f"queue/*{REFUSED}"))


def read(file: Path) -> tuple[str, str, Event]:
    """Its tenant, its user and the event."""
    tenant, user, fields = json.loads(file.read_bytes())
    return tenant, user, Event(**fields)
