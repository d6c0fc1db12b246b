"""The names at the top of `wellkept`. Importing them also registers the kinds of memory."""

from wellkept._agent.adaptive import adaptive_tool
from wellkept._agent.agent import Agent
from wellkept._async.agent import AsyncAgent
from wellkept._async.memory import AsyncMemory
from wellkept._async.scope import AsyncScope, AsyncSession, current_async_scope
from wellkept._core.budget import TokenBudget
from wellkept._core.grants import Grants
from wellkept._core.intents import Intent
from wellkept._core.settings import Settings
from wellkept._memory import Memory
from wellkept._scope import Scope, current_scope
from wellkept._stores.sessions.session import Session
from wellkept._wrap.client import wrap

__all__ = [
    "Agent",
    "AsyncAgent",
    "AsyncMemory",
    "AsyncScope",
    "AsyncSession",
    "Grants",
    "Intent",
    "Memory",
    "Scope",
    "Session",
    "Settings",
    "TokenBudget",
    "adaptive_tool",
    "current_async_scope",
    "current_scope",
    "wrap",
]
