import json

import pytest

from benchmarks.embedding import CachedEmbedder
from benchmarks.live.__main__ import measure


@pytest.mark.parametrize("system", ["wellkept", "cosine"])
def test_a_needed_session_counts_with_the_share_of_its_words(tmp_path, system):
    def session(name, day, *turns):
        return {"session_uuid": name, "current_time": day, "dialogue_turns": turns}

    # Too long for the budget, so no context shows all of its words.
    numbers = " ".join(map(str, range(1000, 3000)))
    used = [{"session_uuid": "a", "content": "The greenhouse has tomatoes"}]
    question = {"speaker": "User", "content": "What grows in my greenhouse?", "is_query": True}
    dialogues = [
        session("a", "2025-03-01", {"speaker": "User", "content": "My greenhouse has tomatoes."}),
        session("b", "2025-03-02", {"speaker": "Assistant", "content": numbers}),
        session(
            "c",
            "2025-03-03",
            question,
            {"speaker": "Assistant", "content": "Let me see.", "memory_used": used},
            question,
            {
                "speaker": "Assistant",
                "content": "As I said.",
                "memory_used": [*used, {"session_uuid": "b", "content": numbers}],
            },
        ),
    ]
    (tmp_path / "realmem").mkdir()
    (tmp_path / "realmem" / "person.json").write_text(json.dumps({"dialogues": dialogues}))
    figures = measure(tmp_path, "realmem", system, CachedEmbedder(tmp_path))
    assert figures["sessions"] == figures["words"] == [1, 0.5]
    assert figures["words, opening turn"] == [1]
