"""What our own embedders tell a caller who waits for them."""

from abc import ABC, abstractmethod
from typing import Literal

Stage = Literal["loading", "downloading"] | None


class BuiltInEmbedder(ABC):
    @abstractmethod
    def stage(self) -> Stage:
        """How it is getting ready, if it is. Such a wait is long, but is no sign of trouble."""
