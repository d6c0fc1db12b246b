"""Every number that can be configured."""

import math
import os
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, TypeVar

from wellkept.errors import InvalidInput

STORES = (
    *("sessions", "summaries", "facts", "working", "values", "entities", "graph", "tool_memory"),
    *("patterns", "procedures", "learnings", "corrections", "decisions", "goals", "files"),
)

_Class = TypeVar("_Class", bound=type)
_SWITCHES = {"1": True, "true": True, "yes": True, "on": True}
_SWITCHES |= {"0": False, "false": False, "no": False, "off": False}


def _from_environment(name: str, default: Any) -> Any:
    variable = f"WELLKEPT_{name.upper()}"
    text = os.environ.get(variable, "").strip()
    if not text:
        return default
    try:
        if isinstance(default, bool):
            return _SWITCHES[text.lower()]
        if isinstance(default, frozenset):
            return frozenset(text.replace(",", " ").split())
        return type(default)(text)
    except (KeyError, ValueError):
        raise InvalidInput(f"{variable} is {text!r}; give a value like {default!r}.") from None


def _defaults_from_environment(cls: _Class) -> _Class:
    for name in cls.__annotations__:
        default = getattr(cls, name)
        look_up = partial(_from_environment, name, default)
        setattr(cls, name, field(default_factory=look_up, metadata={"default": default}))
    return cls


@dataclass(frozen=True, kw_only=True)
@_defaults_from_environment
class Settings:
    """A value that is not given comes from `WELLKEPT_<NAME>`, else from its default.

    Times are in seconds. `docs/settings.md` describes each setting.
    """

    disabled_stores: frozenset[str] = frozenset()

    durable: bool = True
    lock_timeout: float = 60.0
    scrub_on_erase: bool = True
    working_set_bytes: int = 512 * 2**20

    background_jobs: bool = True
    job_attempts: int = 5
    job_backoff: float = 2.0
    job_lease: float = 30.0

    max_text_bytes: int = 2**20
    max_json_depth: int = 64
    max_id_length: int = 512
    max_goal_steps: int = 10_000

    summary_after_messages: int = 50
    history_tokens: int = 2307

    core_facts: int = 10
    relevant_facts: int = 10
    identity_facts: int = 20
    recent_facts: int = 10
    topic_entries: int = 3
    recalled_messages: int = 30
    tool_result_tokens: int = 2000

    def __post_init__(self) -> None:
        stores: object = self.disabled_stores
        if not isinstance(stores, set | frozenset | list | tuple) or set(stores) - set(STORES):
            raise InvalidInput(f"disabled_stores must be a set of these: {', '.join(STORES)}.")
        object.__setattr__(self, "disabled_stores", frozenset(stores))
        for setting in fields(self):
            _check(setting.name, getattr(self, setting.name), setting.metadata["default"])


def _check(name: str, value: Any, default: Any) -> None:
    if isinstance(default, bool | str | frozenset):
        if not isinstance(value, type(default)):
            raise InvalidInput(f"The setting {name} must be a {type(default).__name__}.")
        return
    kinds = (int,) if isinstance(default, int) else (int, float)
    if isinstance(value, bool) or not isinstance(value, kinds) or not 0 <= value < math.inf:
        whole = "whole " if kinds == (int,) else ""
        raise InvalidInput(f"The setting {name} must be a {whole}number of 0 or more.")
