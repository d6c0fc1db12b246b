"""The files that lie around a chat in its export. They are other people's, or a client's own."""

import re
from collections.abc import Iterable

from wellkept._transfer.fields import plain_name

_Path = tuple[str, ...]

_CONVERSATIONS = re.compile(r"conversations(-\d+)?\.(json|zip)", flags=re.IGNORECASE)
_WHATSAPP_CHAT = re.compile(r"^_chat|whatsapp.{0,200}\.(?:txt|zip)$", flags=re.IGNORECASE)
_SLACK_DAY = re.compile(r"\d{4}-\d\d-\d\d.*\.json")
_TELEGRAM_FOLDERS = ("chats", "files", "contacts", "lists")
_TOOL_OUTPUT_FOLDERS = ("tool-results", "tool-outputs")
_DEEPEST = 8  # folders between an export and one of its files


def attachments(names: Iterable[str], *, in_code_repository: bool) -> set[str]:
    """Those of the names that are such files. An archive counts as a folder."""
    paths = {name: (".", *re.split(r"[/\\]", name)) for name in names}
    found = set(paths.values())
    exports = set() if in_code_repository else set(filter(None, map(_export_folder, found)))
    whatsapp = {path[:-1] for path in found if _is_whatsapp_chat(path)}
    telegram = {path[:-1] for path in found if path[-1] == "result.json"}
    user_lists = (path[:-1] for path in found if path[-1] == "users.json")
    slack = {folder for folder in user_lists if (*folder, "channels.json") in found}
    gemini = {
        path[:-2] for path in found if path[-2] == "chats" and path[-1].startswith("session-")
    }
    activities = set(filter(_is_gemini_activity, found))
    takeouts = {path[:-1] for path in activities}
    transcripts = {(*path[:-1], path[-1].removesuffix(".jsonl")) for path in found} | gemini

    def is_attachment(path: _Path) -> bool:
        name, above = path[-1], [path[:-n] for n in range(1, min(len(path), _DEEPEST))]
        if above[0] in whatsapp:
            return not _WHATSAPP_CHAT.search(name)
        if above[0] in takeouts or (takeouts and name == "archive_browser.html"):
            return path not in activities
        is_read_in_slack = (above[0] in slack and name.endswith(".json")) or (
            path[:-2] in slack and _SLACK_DAY.fullmatch(name)
        )
        return (above[0] in gemini and name == "logs.json") or any(
            (folder in exports and not _CONVERSATIONS.fullmatch(name))
            or (folder in slack and not is_read_in_slack)
            or (folder[-1] in _TELEGRAM_FOLDERS and folder[:-1] in telegram)
            or (folder[-1] in _TOOL_OUTPUT_FOLDERS and folder[:-1] in transcripts)
            for folder in above
        )

    return {name for name, path in paths.items() if is_attachment(path)}


def _export_folder(path: _Path) -> _Path | None:
    """That of ChatGPT or Claude. Claude's parts may each be unpacked to a folder of their own."""
    if not _CONVERSATIONS.fullmatch(path[-1]):
        return None
    return path[:-2] if _CONVERSATIONS.fullmatch(f"{path[-2]}.zip") else path[:-1]


def _is_gemini_activity(path: _Path) -> bool:
    """In every language, Takeout names it after the folder two above it."""
    if not path[-1].endswith(".json") or "Gemini" not in path[-2]:
        return False
    name = plain_name(path[-1].removesuffix(".json"))
    return name in ("myactivity", plain_name(path[-3]))


def _is_whatsapp_chat(path: _Path) -> bool:
    """One that has its folder or zip to itself."""
    folder, name = path[-2:]
    is_alone = name == "_chat.txt" or folder.startswith(name.removesuffix(".txt"))
    return is_alone and name.endswith(".txt") and bool(_WHATSAPP_CHAT.search(name))
