"""The sections of tier 2, in the order in which they are shown."""

from wellkept._context.sections import (
    conversation,
    entities,
    experience,
    facts,
    files,
    lessons,
    working,
)

SECTIONS = (
    facts.FACTS,
    facts.TOPICS,
    *lessons.SECTIONS,
    *entities.SECTIONS,
    *experience.SECTIONS,
    *files.SECTIONS,
    conversation.SUMMARIES,
    conversation.MESSAGES,
    *working.SECTIONS,
)
