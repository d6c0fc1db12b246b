"""What another speaker's words may not do."""

from wellkept._core import blocks
from wellkept._language.support import Evidence
from wellkept._language.text import starts_with_name
from wellkept._learning.extraction.items import Dropped


def require_user(evidence: Evidence, deed: str) -> None:
    if evidence.said.role != "user":
        raise not_the_user(evidence, deed)


def require_own_name(text: str, evidence: Evidence) -> None:
    """Without their name in front, what another speaker says would read as the user's."""
    if evidence.said.role == "other" and not starts_with_name(text, evidence.said.speaker):
        raise not_the_user(evidence, "state what does not start with their name")


def not_the_user(evidence: Evidence, deed: str) -> Dropped:
    speaker = blocks.one_line(evidence.said.speaker)
    return Dropped("other_speaker", f"{speaker} is not the user, and cannot {deed}.")
