"""Chat models. None of them imports its SDK until its first call."""

from wellkept._models.anthropic import AnthropicModel
from wellkept._models.contract import FORMATS, ChatModel
from wellkept._models.openai import OpenAIModel
from wellkept.errors import InvalidInput

__all__ = ["ChatModel", "resolve_model"]


def resolve_model(spec: object) -> ChatModel | None:
    """Turn a name or a user's object into a model."""
    if spec is None:
        return None
    if isinstance(spec, str):
        provider, _, name = spec.partition(":")
        if provider == "anthropic" and name.strip():
            return AnthropicModel(name)
        if provider == "openai" and name.strip():
            return OpenAIModel(name)
        raise InvalidInput(
            "Name a model as 'anthropic:NAME', or as 'openai:NAME' for any compatible server."
        )
    described = isinstance(getattr(spec, "name", None), str)
    described = described and getattr(spec, "format", None) in FORMATS
    if not described or not callable(getattr(spec, "complete", None)):
        raise InvalidInput(
            "A model needs a .name, a .format ('openai' or 'anthropic') and a method "
            ".complete(request). To use an SDK's client, wrap it: "
            "wellkept.models.AnthropicModel(NAME, client=client), or OpenAIModel."
        )
    return spec  # type: ignore[return-value]
