"""More training sentences, made from labelled ones as people join and clip their thoughts."""

import re

import numpy as np

from benchmarks.statement_examples import Sentence
from wellkept._statements.labels import COLUMN, COLUMNS_OF_GROUP, LASTING_KINDS, columns

_JOINTS = (", ", ", and ", " and ", ", so ", " - ", "; ", ", but ", " ", " so ")
_SUBJECT = re.compile(r"(?:I|We)(?:['’](?:m|re|ve)| am| are)? (?:an? )?(?=\S+ \S+ \S)")
_LONGEST = 110  # characters of one part
_OPEN = slice(COLUMNS_OF_GROUP["slot"].start, None)
_ASKS = COLUMNS_OF_GROUP["asks"]


def joined(sentences: list[Sentence], count: int) -> list[tuple[Sentence, tuple[int, int]]]:
    """Each with the threads of its two parts. What lasts decides the labels of the whole."""
    random = np.random.default_rng(0)
    short = [s for s in sentences if s.labels is not None and len(s.text) < _LONGEST]
    labels = np.array([sentence.labels for sentence in short]) > 0

    def having(*names: str) -> np.ndarray:
        return np.flatnonzero(labels[:, [COLUMN[name] for name in names]].any(axis=1))

    lasting = np.flatnonzero(labels[:, columns("kind", LASTING_KINDS)].any(axis=1))
    chatter = having("kind=filler", "kind=passing")
    own = np.intersect1d(having("about=self"), having("change=none"))
    identity = np.intersect1d(having("kind=identity"), own)
    requests = np.intersect1d(having("kind=request"), having("asks=advice", "asks=general"))
    mixes = (
        (lasting, chatter),
        (lasting, requests),
        (identity, identity),
        (having("kind=event"), chatter),
        (chatter, chatter),
        (requests, chatter),
    )
    found = []
    for mains, others in (mixes[number % len(mixes)] for number in range(count)):
        main, other = short[random.choice(mains)], short[random.choice(others)]
        first, second = (main, other) if random.random() < 0.6 else (other, main)
        start = second.text[0] if second.text.startswith(("I ", "I'")) else second.text[0].lower()
        text = first.text.rstrip(".!?") + random.choice(_JOINTS) + start + second.text[1:]
        whole = main.labels.copy()
        if others is identity:
            whole[_OPEN] = np.maximum(whole[_OPEN], other.labels[_OPEN])
        elif others is requests:
            whole[_ASKS] = other.labels[_ASKS]
        found.append((Sentence(text, whole, main.thread), (main.thread, other.thread)))
    return found


def in_haste(sentences: list[Sentence], count: int) -> list[Sentence]:
    """Without the opening "I", or in small letters and with no punctuation."""
    random = np.random.default_rng(0)
    labelled = [sentence for sentence in sentences if sentence.labels is not None]
    found = []
    for place in random.permutation(len(labelled))[:count]:
        text = labelled[place].text
        if (subject := _SUBJECT.match(text)) and random.random() < 0.5:
            text = text[subject.end() :]
        else:
            text = re.sub(r"[.,?!'’]", "", text.lower())
        found += [labelled[place]._replace(text=text)] * (text != labelled[place].text)
    return found
