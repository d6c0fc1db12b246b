"""The coding agents: where their settings and transcripts are, and which events we take."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wellkept._hooks.hook import TIMEOUT
from wellkept._hooks.tools import CAPTURED_TOOLS
from wellkept.errors import InvalidInput

CLIENT_NAMES = ("claude-code", "codex", "gemini", "cursor")


@dataclass(frozen=True, kw_only=True)
class Client:
    name: str
    title: str
    hooks_file: Path
    servers_file: Path
    servers_key: str = "mcpServers"
    events: tuple[str, ...]
    timeout: int = TIMEOUT
    transcript_patterns: tuple[str, ...] = ()  # from the folder of its hooks
    left_to_do: str

    def hook_entry(self, event: str, command: str) -> dict[str, Any]:
        if self.name == "cursor":
            return {"command": command, "timeout": self.timeout}
        # So that no hook starts for a tool that only reads.
        matcher = {"matcher": f"^({'|'.join(CAPTURED_TOOLS)})$"} if "Tool" in event else {}
        return matcher | {
            "hooks": [{"type": "command", "command": command, "timeout": self.timeout}]
        }

    def transcripts(self) -> list[Path]:
        folder = self.hooks_file.parent
        return sorted(file for pattern in self.transcript_patterns for file in folder.glob(pattern))


def client_named(name: str) -> Client:
    match "-".join(name.lower().replace("_", " ").split()):
        case "claude-code" | "claude":
            chosen = _folder_in("CLAUDE_CONFIG_DIR")
            return Client(
                name="claude-code",
                title="Claude Code",
                hooks_file=(chosen or Path.home() / ".claude") / "settings.json",
                servers_file=(chosen or Path.home()) / ".claude.json",
                events=(
                    *("SessionStart", "UserPromptSubmit"),
                    *("PostToolUse", "PostToolUseFailure", "Stop"),
                ),
                transcript_patterns=("projects/*/*.jsonl",),
                left_to_do="Start a new conversation in Claude Code.",
            )
        case "codex":
            folder = _folder_in("CODEX_HOME") or Path.home() / ".codex"
            return Client(
                name="codex",
                title="Codex",
                hooks_file=folder / "hooks.json",
                servers_file=folder / "config.toml",
                servers_key="mcp_servers",
                events=("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"),
                transcript_patterns=("sessions/**/rollout-*.jsonl", "archived_sessions/*.jsonl"),
                left_to_do="Start Codex, type /hooks and trust the wellkept hooks. "
                "Until you do, Codex skips them and says nothing.",
            )
        case "gemini" | "gemini-cli":
            settings = (_folder_in("GEMINI_CLI_HOME") or Path.home()) / ".gemini/settings.json"
            return Client(
                name="gemini",
                title="Gemini CLI",
                hooks_file=settings,
                servers_file=settings,
                events=("SessionStart", "BeforeAgent", "AfterTool", "AfterAgent", "PreCompress"),
                timeout=TIMEOUT * 1000,
                transcript_patterns=("tmp/*/chats/session-*.json*",),
                left_to_do="Start a new conversation in Gemini CLI.",
            )
        case "cursor":
            return Client(
                name="cursor",
                title="Cursor",
                hooks_file=Path.home() / ".cursor/hooks.json",
                servers_file=Path.home() / ".cursor/mcp.json",
                events=(
                    *("sessionStart", "beforeSubmitPrompt", "postToolUse"),
                    *("postToolUseFailure", "afterAgentResponse", "preCompact"),
                ),
                left_to_do="Restart Cursor.",
            )
    raise InvalidInput(f"There is no client {name!r}. Name one of: {', '.join(CLIENT_NAMES)}.")


def _folder_in(variable: str) -> Path | None:
    return Path(os.environ[variable]).absolute() if os.environ.get(variable) else None
