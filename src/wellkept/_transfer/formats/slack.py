"""Slack's export: lists of users and channels, and a folder for each channel with a file a day."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import PurePosixPath

from wellkept._messages.parts import Json
from wellkept._transfer.fields import Fields
from wellkept._transfer.formats import reasons
from wellkept._transfer.formats.dialogue import chat_message
from wellkept._transfer.items import Conversation, FileReading, Item, Records
from wellkept._transfer.sources import Source
from wellkept.errors import InvalidInput

_USER_LISTS = ("users.json", "org_users.json")
_CHANNEL_LISTS = ("channels.json", "groups.json", "dms.json", "mpims.json")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_TIMESTAMP = re.compile(r"\d{9,10}(?:\.\d+)?")
_MARKUP = re.compile(r"<([^<>|\s]+)(?:\|([^<>]*))?>")
_SPOKEN = ("", "thread_broadcast", "reply_broadcast", "file_share", "me_message", "file_comment")
_ATTACHED = "previews of links, and shared messages"
_NOT_SPOKEN = {
    "bot_message": reasons.BOTS,
    "message_changed": reasons.OTHER_BRANCH,
    **dict.fromkeys(("tombstone", "message_deleted"), reasons.DELETED),
}


def is_index(source: Source) -> bool:
    """Whether it has the name of a list that the days' files refer to."""
    return source.path.name in (*_USER_LISTS, *_CHANNEL_LISTS)


def matches_index(fields: Fields) -> bool:
    is_slack_id = re.fullmatch(r"[A-Z][A-Z0-9]+", str(fields.get("id")))
    return bool(is_slack_id) and "messages" not in fields


def read_index(records: Records, reading: FileReading) -> Iterator[Item]:
    path = _path(reading.source)
    for place, fields in records:
        with reading.record(place):
            key = fields.required("id")
            if path.name in _USER_LISTS:
                reading.learned["slack name", key] = _name(fields.object("profile"), fields)
                reading.learned["slack bot", key] = fields.flag("is_bot")
            else:  # a direct message's folder is named by its id
                reading.learned["slack name", key] = fields.name("name")
                reading.learned["slack folder", path.parent / (fields.name("name") or key)] = fields
    yield from ()


def matches(fields: Fields) -> bool:
    """A message, or the answer of the API's `conversations.history`."""
    first = next(iter(fields.list("messages")), fields.raw)
    if not isinstance(first, dict) or not _TIMESTAMP.fullmatch(str(first.get("ts"))):
        return False
    has_role = bool({"role", "speaker", "sender"} & first.keys())
    is_message = first.get("type", "message") == "message"
    return is_message and not has_role and bool({"user", "subtype", "bot_id"} & first.keys())


def read(records: Records, reading: FileReading) -> Iterator[Item]:
    messages: list[Json] = []
    for place, fields in records:
        for value in fields.list("messages") or [fields.raw]:
            with reading.record(place):
                messages += _read_message(Fields(value), reading)
    session, title = _channel(reading)
    messages.sort(key=lambda message: message["at"])
    yield Conversation(session=session, title=title, messages=messages)


def _channel(reading: FileReading) -> tuple[str, str]:
    path = _path(reading.source)
    folder = path.parent if _DAY.match(path.name) and path.parent.name else path.with_suffix("")
    listed: Fields | None = reading.learned.get(("slack folder", folder))
    if listed is None:
        return reading.session or f"slack-{folder.name}", folder.name
    members = (_known(str(member), reading) or str(member) for member in listed.list("members"))
    is_direct = not listed.get("name") or folder.name.startswith("mpdm-")
    return f"slack-{listed.get('id')}", (is_direct and ", ".join(members)) or folder.name


def _read_message(message: Fields, reading: FileReading) -> Iterator[Json]:
    subtype = message.word("subtype")
    if subtype == "file_comment" and isinstance(message.get("comment"), dict):
        comment = message.object("comment")
        message = Fields(
            {**message.raw, "user": comment.get("user"), "text": comment.get("comment")}
        )
    user = message.name("user") or ""
    # An app may post for a person, who is then in the list of users.
    is_bot = reading.learned.get(("slack bot", user), "bot_id" in message) or user == "USLACKBOT"
    if subtype not in _SPOKEN or message.word("type") not in ("", "message"):
        reading.skip(_NOT_SPOKEN.get(subtype, reasons.NOTICES))
    elif is_bot:
        reading.skip(reasons.BOTS)
    elif not (text := message.text("text") or "".join(_block_texts(message.get("blocks")))).strip():
        has_media = "files" in message or "attachments" in message
        reading.skip(reasons.MEDIA if has_media else reasons.EMPTY)
    elif not _TIMESTAMP.fullmatch(stamp := message.text("ts")):
        raise InvalidInput("Its 'ts' is not a time in seconds.")
    else:
        reading.skip(reasons.MEDIA, len(message.list("files")))
        reading.skip(_ATTACHED, len(message.list("attachments")))
        name = _known(user, reading) or _name(message.object("user_profile"), Fields({}))
        at, thread = datetime.fromtimestamp(float(stamp), UTC), message.name("thread_ts")
        yield chat_message("user", _plain(text, reading), at, f"{stamp}-{user}") | {
            "name": name or message.name("user_name", "username") or user or "Unknown",
            "metadata": {"thread": thread} if thread else {},
        }


def _block_texts(value: object) -> Iterator[str]:
    """Some clients leave `text` empty, and write only the blocks."""
    for block in value if isinstance(value, list) else [value]:
        if isinstance(block, dict):
            text = f"<@{block['user_id']}>" if "user_id" in block else block.get("text")
            inner = block.get("elements", text)
            yield from [text] if isinstance(text, str) else _block_texts(inner)


def _plain(text: str, reading: FileReading) -> str:
    def shown(markup: re.Match[str]) -> str:
        target, label = markup[1], markup[2]
        if target[0] in "@#":
            return target[0] + (_known(target[1:], reading) or label or target[1:])
        if target[0] == "!":  # such as <!here>, a group or a date
            return label or f"@{target[1:]}"
        address = target.removeprefix("mailto:").removeprefix("tel:")
        return address if not label or label in address else f"{label} ({address})"

    text = _MARKUP.sub(shown, text)
    # Slack escapes these three alone, so `html.unescape` would spoil "?a=1&copy=2".
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _known(key: str, reading: FileReading) -> str | None:
    name: str | None = reading.learned.get(("slack name", key))
    return name


def _name(profile: Fields, user: Fields) -> str | None:
    full_name = profile.name("real_name") or user.name("real_name")
    return full_name or profile.name("display_name", "name") or user.name("name")


def _path(source: Source) -> PurePosixPath:
    return PurePosixPath(source.name.replace("\\", "/"))
