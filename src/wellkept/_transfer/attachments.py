"""The files that lie around a chat in its export. They are other people's, or a client's own."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

_CHAT = re.compile(r"^_chat|whatsapp.*\.(?:txt|zip)$", flags=re.IGNORECASE)
_TELEGRAM_FOLDERS = ("chats", "files", "contacts", "lists")
_TOOL_OUTPUT_FOLDERS = ("tool-results", "tool-outputs")


def attachments(names: Iterable[str]) -> set[str]:
    """Those of the names that are such files. An archive counts as a folder."""
    paths = {name: PurePosixPath(name.replace("\\", "/")) for name in names}
    found = set(paths.values())
    whatsapp = {path.parent for path in found if _is_whatsapp_chat(path)}
    telegram = {path.parent for path in found if path.name == "result.json"}
    user_lists = (path for path in found if path.name == "users.json")
    slack = {path.parent for path in user_lists if path.with_name("channels.json") in found}
    gemini = {path.parent.parent for path in found if path.match("chats/session-*.json*")}
    transcripts = {path.with_suffix("") for path in found if path.suffix == ".jsonl"} | gemini

    def is_attachment(path: PurePosixPath) -> bool:
        if path.parent in whatsapp:
            return not _CHAT.search(path.name)
        is_read_in_slack = path.suffix == ".json" and not slack.isdisjoint(path.parents[:2])
        return (path.parent in gemini and path.name == "logs.json") or any(
            (folder in slack and not is_read_in_slack)
            or (folder.name in _TELEGRAM_FOLDERS and folder.parent in telegram)
            or (folder.name in _TOOL_OUTPUT_FOLDERS and folder.parent in transcripts)
            for folder in path.parents
        )

    return {name for name, path in paths.items() if is_attachment(path)}


def _is_whatsapp_chat(path: PurePosixPath) -> bool:
    """One that has its folder or zip to itself."""
    is_alone = path.name == "_chat.txt" or path.parent.name.startswith(path.stem)
    return is_alone and path.suffix == ".txt" and bool(_CHAT.search(path.name))
