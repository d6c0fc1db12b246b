"""Build the table of related words that ships with the ranker.

    python -m benchmarks.build_lexicon

It comes from the default embedder's vocabulary and vectors alone, and from no data set.
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.embedding import DEFAULT_CACHE, CachedEmbedder
from wellkept._embedders.files import model_file
from wellkept._embedders.onnx import LOCAL_REPO
from wellkept._language.text import stems, term_hash
from wellkept._language.word_lists import STOP_WORDS
from wellkept._recall.lexicon import LEXICON_FILE

NEIGHBOURS = 24
LEAST_COSINE = 0.35


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    embedder = CachedEmbedder(parser.parse_args().cache)
    vocabulary = json.loads(model_file(LOCAL_REPO, ["tokenizer.json"]).read_bytes())["model"][
        "vocab"
    ]
    commonest_first = sorted(vocabulary, key=vocabulary.get)
    words = [w for w in commonest_first if re.fullmatch("[a-z]{2,}", w) and w not in STOP_WORDS]
    word_vectors = embedder.embed(words)
    word_vectors -= word_vectors.mean(axis=0)
    forms = defaultdict(list)
    for rank, stem in enumerate(stems(words)):
        forms[term_hash(stem)].append(rank)
    hashes = sorted(forms)
    vectors = np.array([word_vectors[forms[word_hash]].mean(axis=0) for word_hash in hashes])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    neighbours = np.zeros((len(hashes), NEIGHBOURS), np.uint16)
    cosines = np.zeros((len(hashes), NEIGHBOURS), np.uint8)
    for place, vector in enumerate(vectors):
        alike = vectors @ vector
        alike[place] = 0
        best = np.flatnonzero(alike >= LEAST_COSINE)
        best = best[np.argsort(-alike[best])[:NEIGHBOURS]]
        neighbours[place, : len(best)], cosines[place, : len(best)] = best, alike[best] * 100
    np.savez_compressed(
        LEXICON_FILE,
        hashes=np.array(hashes, np.uint32),
        ranks=np.array([forms[word_hash][0] for word_hash in hashes], np.uint16),
        neighbours=neighbours,
        cosines=cosines,
    )
    print(f"Wrote {len(hashes):,} stems to {LEXICON_FILE}")


if __name__ == "__main__":
    main()
