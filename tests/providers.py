"""What each provider demands of `messages`."""

import re


def check_openai(messages):
    waiting = []
    for message in messages:
        assert message["role"] in ("system", "developer", "user", "assistant", "tool")
        assert not {"at", "metadata", "external_id"} & message.keys()
        if message["role"] == "tool":
            waiting.remove(message["tool_call_id"])
            continue
        assert not waiting
        waiting = [call["id"] for call in message.get("tool_calls", ())]
        assert waiting or message["content"]
        assert all(
            isinstance(c["function"]["arguments"], str) for c in message.get("tool_calls", ())
        )
        if isinstance(message["content"], list):
            kinds = {block["type"] for block in message["content"]}
            assert not kinds & {"tool_use", "tool_result", "thinking", "image"}
    assert not waiting


def check_anthropic(messages):
    assert not messages or messages[0]["role"] == "user"
    waiting, used = [], set()
    for message in messages:
        assert set(message) == {"role", "content"}
        assert message["role"] in ("user", "assistant")
        assert message["content"]
        blocks = message["content"]
        blocks = [{"type": "text", "text": blocks}] if isinstance(blocks, str) else blocks
        assert all(block["text"].strip() for block in blocks if block["type"] == "text")
        answers = [block for block in blocks if block["type"] == "tool_result"]
        assert answers == blocks[: len(waiting)]
        assert sorted(block["tool_use_id"] for block in answers) == sorted(waiting)
        uses = [block for block in blocks if block["type"] == "tool_use"]
        waiting = [block["id"] for block in uses]
        for block in uses:
            assert isinstance(block["input"], dict)
            assert re.fullmatch(r"[\w-]+", block["id"], re.ASCII)
            assert block["id"] not in used
            used.add(block["id"])
    assert not waiting


CHECKS = {"openai": check_openai, "anthropic": check_anthropic}
