"""The sentences that best show what a stretch of time was about."""

import numpy as np

from wellkept._statements.labels import SAYS_LITTLE
from wellkept._statements.view import StatementView

_CONSIDERED = 240
_ENOUGH_TERMS = 4  # a sentence with more new terms than this is no better for it


def spread_over_subjects(view: StatementView, since: int, until: int, count: int) -> list[int]:
    """Rows, best first. Each adds the most rare terms, from the session that is least shown."""
    table = view.table
    said_at = table.sources["said_at"][: table.size]
    rows = np.flatnonzero((since <= said_at) & (said_at <= until))
    rows = rows[view.visible(rows) & ~table.sources["is_fact"][rows]]
    worth = 1 - table.labels(rows)[:, SAYS_LITTLE].sum(axis=1)
    rows, worth = rows[worth > 0.3], worth[worth > 0.3]
    step = len(rows) // _CONSIDERED + 1
    rows, worth = rows[::step], worth[::step]
    terms = table.statements["terms"][rows]
    rarity = table.statements["rarity"][rows].astype(np.float32)
    sessions = table.sources["session"][rows]
    chosen = []
    for _ in range(min(count, len(rows))):
        gain = worth * np.sort(rarity, axis=1)[:, -_ENOUGH_TERMS:].sum(axis=1)
        if gain[best := int(gain.argmax())] <= 0:
            break
        chosen.append(int(rows[best]))
        rarity[np.isin(terms, terms[best])] = 0
        worth[sessions == sessions[best]] *= 0.6
    return chosen
