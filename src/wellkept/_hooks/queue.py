"""Captured events wait here, redacted, until the database has taken them."""

import hashlib
import json
import re
from pathlib import Path
from typing import NamedTuple

from wellkept._hooks.events import Event, cut
from wellkept._hooks.state import write_atomically
from wellkept._hooks.tools import EDIT_TOOLS

_MESSAGE_CHARS = 16_000
_TOOL_CHARS = 3_000
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_FILE_OF_SECRETS = re.compile(
    r"(?:^|/)(?:\.env(?:\.(?!example|sample|template)[\w.-]+)?|\.netrc|\.pgpass|\.npmrc|\.pypirc"
    r"|credentials(?:\.json)?|id_(?:rsa|ecdsa|ed25519)|[^/]+\.(?:pem|key))$"
)


class QueuedEvent(NamedTuple):
    tenant: str
    user: str
    event: Event


def redacted(event: Event) -> Event:
    """As it may be written to disk: without secrets, and cut short."""
    # Its patterns take longer to compile than a whole hook may, so the resident process does this.
    from wellkept._core.secrets import redact, redact_json

    event = event.with_texts(lambda text: _COLOUR.sub("", text))
    path = event.tool in EDIT_TOOLS and event.arguments.get("file_path")
    if isinstance(path, str) and _FILE_OF_SECRETS.search(path):
        event = event._replace(arguments={"file_path": path}, text="")
    event = event._replace(text=redact(event.text), arguments=redact_json(event.arguments))
    most = _TOOL_CHARS if event.kind == "tool" else _MESSAGE_CHARS
    return event.with_texts(lambda text: cut(text, most))


def put(folder: Path, tenant: str, user: str, event: Event) -> None:
    """Putting the same event again changes nothing."""
    content = json.dumps([tenant, user, redacted(event)._asdict()]).encode()
    name = f"{event.at:017.6f}-{hashlib.sha256(content).hexdigest()[:12]}.json"
    write_atomically(folder / "queue" / name, content)


def waiting(folder: Path) -> list[Path]:
    """The oldest first."""
    return sorted(folder.glob("queue/[0-9]*.json"))


def read(file: Path) -> QueuedEvent:
    tenant, user, fields = json.loads(file.read_bytes())
    return QueuedEvent(tenant, user, Event(**fields))
