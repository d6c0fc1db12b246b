"""The made-up call of `memory_search` whose result carries recalled memory."""

import re

from wellkept._core.records import new_id
from wellkept._messages import parts

RECALL_TOOL = "memory_search"
_ID = re.compile(r"rcl[a-z]{6}|recall_[a-z]+")  # stored sessions hold the second form too


def new_recall_id() -> str:
    """Nine letters, since Mistral takes no other length."""
    return f"rcl{new_id()[:6]}"


def is_recall(call: parts.Call) -> bool:
    return call.name == RECALL_TOOL and bool(_ID.fullmatch(call.id))
