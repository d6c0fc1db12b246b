"""Search: text analysis, working sets and the ranker. `docs/search.md` walks through it."""
