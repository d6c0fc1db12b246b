"""Takes out of a request for advice what all such requests have in common.

To the default embedder, a memory such as "I love trying new things" resembles every request for a
recommendation. What is left of a request without that likeness is its subject.
"""

import numpy as np

from wellkept._recall.arrays import Floats

# Model-written. Their subjects differ, and so cancel out in the mean.
TYPICAL_REQUESTS = (
    "Which laptop should I buy for work?",
    "Suggest a film for tonight.",
    "What should I cook this weekend?",
    "Can you recommend a place to stay on my trip?",
    "How can I get fitter?",
    "Give me some ideas for a birthday present.",
    "What are some good books to read?",
    "Help me plan a day out.",
    "What is the best way to learn a new skill?",
    "I'm looking for a new hobby. Any suggestions?",
    "Which car would suit me?",
    "What should I wear to the party?",
)


def common_direction(requests: Floats) -> Floats:
    return _unit(requests.mean(axis=0))


def subject_of(request: Floats, common: Floats) -> Floats:
    return _unit(request - max(float((request * common).sum()), 0) * common)


def _unit(vector: Floats) -> Floats:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)
