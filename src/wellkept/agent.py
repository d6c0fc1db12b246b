"""Talking to a model with memory: a ready loop, or the parts for your own."""

from wellkept._agent.agent import Agent
from wellkept._agent.conversation import Conversation
from wellkept._agent.handler import HandledCalls, ToolHandler
from wellkept._agent.runs import Reply, ToolRun
from wellkept._agent.tool import Tool
from wellkept._async.agent import AsyncAgent, AsyncConversation, AsyncToolHandler

__all__ = [
    "Agent",
    "AsyncAgent",
    "AsyncConversation",
    "AsyncToolHandler",
    "Conversation",
    "HandledCalls",
    "Reply",
    "Tool",
    "ToolHandler",
    "ToolRun",
]
