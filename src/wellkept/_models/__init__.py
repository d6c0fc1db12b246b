"""Chat models."""

from typing import Protocol

from wellkept.errors import InvalidInput


class ChatModel(Protocol):
    @property
    def name(self) -> str: ...


def resolve_model(spec: object) -> ChatModel | None:
    if spec is not None:
        raise InvalidInput("This version takes no chat model.")
    return None
