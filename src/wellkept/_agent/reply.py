"""What a turn has come to."""

from dataclasses import dataclass
from typing import Literal

from wellkept._agent.runs import ToolRun
from wellkept._models.contract import Stop, Usage

TurnStop = Stop | Literal["max_steps", "timeout", "tool_failures"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    text: str  # of the model's last message
    stop: TurnStop
    steps: int  # the model's responses in this turn
    tool_runs: tuple[ToolRun, ...]
    usage: Usage
    cleared_tokens: int  # that context clearing saved, over all the steps

    def __str__(self) -> str:
        return self.text

    @property
    def finished(self) -> bool:
        """False while the model waits for another request."""
        return self.stop not in ("tool_calls", "paused")


NO_REPLY = Reply(text="", stop="paused", steps=0, tool_runs=(), usage=Usage(), cleared_tokens=0)
