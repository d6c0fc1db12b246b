"""Carrying what a user said of themselves in one project into all their others.

The sentence is copied to their personal audience, as a message that lies in no session. It is read,
searched and outdated there like any other, and it goes with the message that it is from.
"""

from collections.abc import Sequence

from wellkept._core import labels
from wellkept._core.records import Audience, Record
from wellkept._runtime.access import transaction
from wellkept._runtime.runtime import Runtime
from wellkept._statements.statement import NO_SESSION
from wellkept._statements.view import UserNames
from wellkept._stores.facts.fact import FACT
from wellkept._stores.sessions.stored import MESSAGE, MessagePayload, message_fields


def carry(runtime: Runtime, project: Audience, said: Sequence[tuple[Record, str]]) -> None:
    """Copy these sentences of these messages. Doing it again adds nothing."""
    personal = project._replace(project="")
    with transaction(runtime, None, personal, project) as writer:
        name = writer.first("fact", key="profile.name", valid_at=writer.now)
        user = UserNames(project.name, str(FACT.read(name).value) if name else "")
        for message, sentence in said:
            # The message may have been forgotten, or its user erased, since it was read.
            current = writer.on(project).first("message", ids=[message.id])
            copies = writer.find("message", label=labels.derived_from(message.id))
            if not current or sentence not in current.text:
                continue
            if any(MESSAGE.read(copy).sources.get(message.id) == sentence for copy in copies):
                continue
            source = MESSAGE.read(current)
            if not user.is_speaker(source.name or ""):
                continue
            body = {"role": "user", "content": sentence}
            payload = MessagePayload(
                message=body,
                plain=False,
                role="user",
                offset=0,
                utc_offset=source.utc_offset,
                sources={message.id: sentence},
            )
            fields = message_fields(body, sentence, payload)
            fields |= {"author": current.author, "valid_from": current.valid_from}
            writer.create("message", **fields | {"parent": NO_SESSION})
