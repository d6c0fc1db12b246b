"""Claude binds each thinking block to everything before it, and refuses one whose prefix changed.

So we keep a digest of the request that each block was written under, and send the block back only
while the same prefix comes before it. That holds whatever made the change: a cut, a forget, a new
system prompt or another set of tools.
"""

import hashlib
import json
from collections.abc import Mapping

from wellkept._messages import parts
from wellkept._messages.parts import Json


def signatures(message: Json) -> list[str]:
    thinking = parts.blocks_of(message, *parts.THINKING_BLOCKS)
    return [str(block.get("signature") or block.get("data")) for block in thinking]


def with_valid_thinking(
    head: object, messages: list[Json], written_under: Mapping[str, str]
) -> tuple[list[Json], str]:
    """Return the messages to send after `head`, and the digest of that whole request.

    `written_under` has such a digest for each signature.
    """
    digest = hashlib.sha256(_bytes(head))
    bare = [parts.without_thinking(message) for message in messages]
    first_valid = 0
    for place, message in enumerate(messages):
        if any(
            written_under.get(signature) != digest.hexdigest() for signature in signatures(message)
        ):
            first_valid = place + 1  # the oldest blocks may be left out, but never a middle one
        digest.update(_bytes(bare[place]))
    return bare[:first_valid] + messages[first_valid:], digest.hexdigest()


def _bytes(value: object) -> bytes:
    return json.dumps(value, sort_keys=True).encode()
