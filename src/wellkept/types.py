"""The types that the library returns or accepts, for annotations. Do not construct results."""

from wellkept._context.result import Context, ContextItem, ContextStats
from wellkept._core.budget import Allocation
from wellkept._core.events import Event, EventBus, EventName
from wellkept._core.records import Visibility
from wellkept._embedders import Embedder
from wellkept._runtime.background import FlushReport
from wellkept._runtime.jobs import Job, Jobs
from wellkept._stores.facts.fact import Fact
from wellkept._stores.facts.profile import Profile, UserProfile
from wellkept._stores.facts.store import Facts
from wellkept._stores.facts.topics import Topic, Topics
from wellkept._stores.searching import Hit
from wellkept._stores.sessions.session import SessionInfo, Sessions
from wellkept._stores.sessions.stored import Message
from wellkept._stores.sessions.summaries import Summaries, Summary
from wellkept._tools.toolset import ToolResult, ToolSet

__all__ = [
    "Allocation",
    "Context",
    "ContextItem",
    "ContextStats",
    "Embedder",
    "Event",
    "EventBus",
    "EventName",
    "Fact",
    "Facts",
    "FlushReport",
    "Hit",
    "Job",
    "Jobs",
    "Message",
    "Profile",
    "SessionInfo",
    "Sessions",
    "Summaries",
    "Summary",
    "ToolResult",
    "ToolSet",
    "Topic",
    "Topics",
    "UserProfile",
    "Visibility",
]
