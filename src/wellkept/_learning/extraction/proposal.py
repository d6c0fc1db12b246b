"""What became of an item that the model proposed."""

from dataclasses import dataclass

KEPT = "kept"


@dataclass(frozen=True, slots=True, kw_only=True)
class Proposal:
    """Something that the model proposed, and what the checks made of it."""

    kind: str  # fact, ended, profile, entity, edge, learning or action
    text: str  # as it is stored, or else as it was proposed; without secrets
    quote: str | None  # the words that the model gave for it
    outcome: str  # "kept", or the reason under which it is counted as dropped
    why: str | None  # of a dropped one: a sentence for people
    closes: tuple[str, ...]  # the texts of the facts and edges that it ends
