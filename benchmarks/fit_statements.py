"""Fit the models that read statements, on `statement_data`, and measure them on parts left out.

python -m benchmarks.fit_statements [--write]
"""

import argparse

import numpy as np

from benchmarks import fit_changes, fit_labels, statement_examples, statement_variants
from benchmarks.embedding import CachedEmbedder
from benchmarks.statement_examples import Pair, Sentence
from wellkept._language.typed_text import TypedSentence
from wellkept._statements.changes import LIKELY, POSSIBLE, SURE, change_probabilities, pair_features
from wellkept._statements.classifier import Classifier, weights_file
from wellkept._statements.labels import COLUMNS_OF_GROUP, GROUPS, LABELS
from wellkept._statements.reading import describe_sentences
from wellkept._statements.statement import CERTAIN

FOLDS = 4
JOINED = 6000
HASTY = 7000
MIXED_EMPHASIS = 0.6


class Examples:
    def __init__(self, embedder) -> None:
        self.sentences, self.pairs = statement_examples.load()
        joined = statement_variants.joined(self.sentences, JOINED)
        hasty = statement_variants.in_haste(self.sentences, HASTY)
        joined += [(sentence, (sentence.thread, sentence.thread)) for sentence in hasty]
        self._all = [*self.sentences, *(sentence for sentence, _ in joined)]
        threads = [(s.thread, s.thread) for s in self.sentences] + [both for _, both in joined]
        self._folds = np.random.default_rng(0).integers(FOLDS, size=len(self.sentences))[threads]
        self.fold = self._folds[: len(self.sentences), 0]
        self._vectors = embedder.embed([sentence.text for sentence in self._all])
        self.vectors = self._vectors[: len(self.sentences)]

    def fit_classifier(self, with_vectors: bool, without_fold: int | None = None) -> dict:
        rows = np.flatnonzero((self._folds != without_fold).all(axis=1))
        rows = [row for row in rows if self._all[row].labels is not None]
        vectors = self._vectors[rows] if with_vectors else None
        return fit_labels.fit([self._all[row] for row in rows], vectors)

    def left_out_labels(self, with_vectors: bool) -> np.ndarray:
        """Each sentence's labels by a classifier that was fitted without its thread."""
        labels = np.zeros((len(self.sentences), len(LABELS)), np.float32)
        for fold in range(FOLDS):
            classifier = Classifier(self.fit_classifier(with_vectors, fold))
            for row in np.flatnonzero(self.fold == fold):
                vector = self.vectors[row] if with_vectors else None
                labels[row] = classifier.label(self.sentences[row].text, vector)
        return labels


def report_labels(predicted: np.ndarray, sentences: list[Sentence]) -> None:
    rows = [row for row, sentence in enumerate(sentences) if sentence.labels is not None]
    truth = np.array([sentences[row].labels for row in rows]) > 0.5
    for group in GROUPS:
        found, right = predicted[rows, COLUMNS_OF_GROUP[group]], truth[:, COLUMNS_OF_GROUP[group]]
        first_is_right = right[np.arange(len(right)), found.argmax(axis=1)][right.any(axis=1)]
        print(f"  {group}: the first label is right for {first_is_right.mean():.3f}")


def fit_change_model(examples: Examples, labels: np.ndarray, with_vectors: bool) -> dict:
    """It learns from labels that are as uncertain as those that it will meet."""
    sentences, vectors = examples.sentences, examples.vectors
    statements = np.concatenate(
        [describe_sentences(text, [TypedSentence(0, len(text), True)]) for text, *_ in sentences]
    )
    statements["labels"] = np.rint(labels * CERTAIN)
    pairs: list[Pair] = [*examples.pairs, *fit_changes.mixed_pairs(sentences, vectors, statements)]
    earlier, later, outdates, is_next = map(np.array, zip(*pairs, strict=True))
    cosines = np.vecdot(vectors[earlier], vectors[later]) * with_vectors
    features = pair_features(statements[earlier], statements[later], cosines, is_next)
    is_written = np.arange(len(pairs)) < len(examples.pairs)
    emphasis = np.where(is_written, 1, MIXED_EMPHASIS)
    predicted = np.zeros(len(pairs))
    for fold in range(FOLDS):
        rest = examples.fold[earlier] != fold
        weights = fit_changes.fit(features[rest], outdates[rest], emphasis[rest])
        predicted[~rest] = change_probabilities(weights, features[~rest])
    for threshold in (POSSIBLE, LIKELY, SURE):
        found = predicted >= threshold
        print(
            f"  changes at {threshold}: precision {outdates[found & is_written].mean():.3f},"
            f" recall {found[outdates & is_written].mean():.3f},"
            f" unrelated pairs taken {found[~outdates & ~is_written].mean():.4f}"
        )
    return fit_changes.fit(features, outdates, emphasis)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    options = parser.parse_args()
    examples = Examples(CachedEmbedder())
    print(f"{len(examples.sentences):,} sentences and {len(examples.pairs):,} pairs")
    for with_vectors in (True, False):
        print("With vectors" if with_vectors else "Without vectors", flush=True)
        labels = examples.left_out_labels(with_vectors)
        report_labels(labels, examples.sentences)
        changes = fit_change_model(examples, labels, with_vectors)
        if options.write:
            weights = examples.fit_classifier(with_vectors)
            np.savez_compressed(weights_file("labels", with_vectors), **weights)
            np.savez_compressed(weights_file("changes", with_vectors), **changes)


if __name__ == "__main__":
    main()
