"""Chat models, for `Memory(model=...)` and `Agent`. A name such as "openai:NAME" does as well."""

from wellkept._models.anthropic import AnthropicModel
from wellkept._models.contract import ChatModel, ModelReply, ModelRequest, Prices, Usage
from wellkept._models.openai import OpenAIModel

__all__ = [
    "AnthropicModel",
    "ChatModel",
    "ModelReply",
    "ModelRequest",
    "OpenAIModel",
    "Prices",
    "Usage",
]
