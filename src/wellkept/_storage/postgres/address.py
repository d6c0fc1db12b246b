"""Reading a URL. It may hold a password, so no error repeats any of it."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from wellkept.errors import InvalidInput

_SCHEMA_OPTION = re.compile(r"(?<=[?&])schema=([^&]*)&?")
_SCHEMA_NAME = re.compile(r"(?!pg_)[a-z_][a-z0-9_]{0,62}")

# Without these, a server that vanished would keep a call waiting for many minutes.
_DEFAULTS = {
    "connect_timeout": "10",
    "keepalives_idle": "15",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
    "fallback_application_name": "wellkept",
}


@dataclass(frozen=True, slots=True)
class Address:
    options: dict[str, str] = field(repr=False)  # libpq's
    schema: str

    @property
    def conninfo(self) -> str:
        return make_conninfo(**self.options)

    def __str__(self) -> str:
        host, port = self.options.get("host", "the default host"), self.options.get("port")
        return f"PostgreSQL at {host}{f':{port}' if port else ''}/{self.options.get('dbname', '')}"

    def without_secrets(self, text: str) -> str:
        for name in ("password", "sslpassword"):
            if secret := self.options.get(name):
                text = text.replace(secret, "***")
        return text


def parse(url: str) -> Address:
    """`?schema=` is ours. Every other option is libpq's."""
    chosen = _SCHEMA_OPTION.search(url)
    schema = unquote(chosen[1]) if chosen else "wellkept"
    rest = _SCHEMA_OPTION.sub("", url).rstrip("?&").partition("://")[2]
    try:
        given = {
            name: str(value) for name, value in conninfo_to_dict(f"postgresql://{rest}").items()
        }
    except (psycopg.Error, UnicodeError):
        given = None
    # A bare "@" or "/" in a password moves the rest of it into these, which errors do show.
    if given is None or any("@" in given.get(name, "") for name in ("host", "port", "dbname")):
        raise InvalidInput(
            "The URL must look like postgresql://user:<password>@host:5432/database?option=value, "
            "with libpq's options, and with any of @ / ? % in the password percent-encoded."
        )
    if not _SCHEMA_NAME.fullmatch(schema):
        raise InvalidInput(
            "schema must be up to 63 lower-case letters, digits and underscores, "
            "and start with neither a digit nor 'pg_'."
        )
    return Address({**_DEFAULTS, **given, "client_encoding": "UTF8"}, schema)
