"""An event as it may be written to disk: without secrets, and cut short.

The patterns take longer to compile than a whole hook may, so a hook loads this only to queue an
event itself.
"""

import re

from wellkept._core.secrets import REDACTED, redact, redact_json
from wellkept._hooks.events import Event, cut
from wellkept._hooks.tools import EDIT_TOOLS, PATH_ARGUMENTS, SHELL_TOOLS
from wellkept._language.coding import error_lines

_MESSAGE_CHARS = 16_000
_TOOL_CHARS = 3_000
_ERRORS_CHARS = 800
_ERROR_CHARS = 200
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")

# Their values have no shape or name that would give them away.
_SECRETS_FILE = (
    r"(?<![\w-])(?:[\w-]*+\.env(?:\.(?!example|sample|template)[\w.-]++)?|[\w-]++\.(?:pem|key)"
    r"|\.(?:envrc|netrc|pgpass|npmrc|pypirc)|credentials(?:\.json)?|id_(?:rsa|ecdsa|ed25519))"
    r"(?![\w./-])"
)
_ITS_ARGUMENTS = r"[^|;&\n]{0,300}?"
_IS_SECRETS_FILE = re.compile(rf"{_SECRETS_FILE}\Z")
_PATCHES_SECRETS = re.compile(
    rf"^(\*\*\* (?:Add|Update) File: .{{0,300}}?{_SECRETS_FILE})(?:\n(?!\*\*\* ).*+)*+",
    re.MULTILINE,
)
_WRITES_SECRETS = re.compile(
    rf"(?:(?<![=-])> ?[^\s>]{{0,300}}?|\b(?:tee |sed -i){_ITS_ARGUMENTS})({_SECRETS_FILE})"
)
_PRINTS_SECRETS = re.compile(
    rf"\b(?:cat|bat|head|tail|less|more|nl|grep|rg|sed|awk|diff|jq) {_ITS_ARGUMENTS}{_SECRETS_FILE}"
    r"|\bprintenv\b|(?:^|[;&] ?)(?:env|set|export(?: -p)?) ?(?:$|[|;&])",
    re.MULTILINE,
)


def redacted(event: Event) -> Event:
    event = event.with_texts(lambda text: _COLOUR.sub("", text))
    event = _without_files_of_secrets(event)
    event = event._replace(text=redact(event.text), arguments=redact_json(event.arguments))
    if event.kind != "tool":
        return event.with_texts(lambda text: cut(text, _MESSAGE_CHARS))
    output = _cut_output(event.text)
    return event.with_texts(lambda text: cut(text, _TOOL_CHARS))._replace(text=output)


def _without_files_of_secrets(event: Event) -> Event:
    event = event.with_texts(lambda text: _PATCHES_SECRETS.sub(r"\1", text))
    if event.tool in EDIT_TOOLS:
        for name in PATH_ARGUMENTS:
            if _IS_SECRETS_FILE.search(path := str(event.arguments.get(name))):
                return event._replace(arguments={name: path}, text="")
    elif event.tool in SHELL_TOOLS:
        given = event.arguments.get("command", event.arguments.get("cmd"))
        command = " ".join(map(str, given)) if isinstance(given, list) else str(given)
        if written := _WRITES_SECRETS.search(command):
            return event._replace(arguments={"command": f"{REDACTED} > {written[1]}"}, text="")
        if _PRINTS_SECRETS.search(command):
            return event._replace(text=REDACTED)
    return event


def _cut_output(output: str) -> str:
    """A build goes on after its first errors, and those are what the user will paste again."""
    if len(output) <= _TOOL_CHARS:
        return output
    shortest = cut(output, _TOOL_CHARS - _ERRORS_CHARS)
    errors = dict.fromkeys(line[:_ERROR_CHARS] for line in error_lines(output))
    lost = "\n".join(line for line in errors if line not in shortest)[:_ERRORS_CHARS]
    return cut(output, _TOOL_CHARS - len(lost), lost)
