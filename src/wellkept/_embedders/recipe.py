"""How a model's token vectors become a text's vector, as Sentence Transformers' files say."""

import json
import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellkept._embedders.files import HubUnreachable, optional_file
from wellkept.errors import EmbedderError

_log = logging.getLogger("wellkept")

Array = NDArray[Any]


def _weighted_mean(states: Array, weights: Array) -> Array:
    mean: Array = (states * weights[:, :, None]).sum(axis=1) / weights.sum(axis=1, keepdims=True)
    return mean


# Each takes the tokens' states and a mask of the tokens that are not padding.
POOLINGS: dict[str, Callable[[Array, Array], Array]] = {
    "mean": _weighted_mean,
    "mean_sqrt_len_tokens": _weighted_mean,  # it differs only in length, which is normalised
    "weightedmean": lambda states, mask: _weighted_mean(states, mask * mask.cumsum(axis=1)),
    "cls": lambda states, _: states[:, 0],
    "lasttoken": lambda states, mask: states[np.arange(len(states)), mask.sum(axis=1) - 1],
    "max": lambda states, mask: np.where(mask[:, :, None], states, -np.inf).max(axis=1),
}
# Older files have a flag for each mode, some under another name.
_FLAG_NAMES = {
    "cls_token": "cls",
    "mean_tokens": "mean",
    "max_tokens": "max",
    "weightedmean_tokens": "weightedmean",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    pooling: str = "mean"
    query: str = ""  # the prefix of what is searched with
    document: str = ""  # and of what is stored

    def as_text(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_text(cls, text: str) -> "Recipe":
        try:
            recipe = cls(**json.loads(text))
            POOLINGS[recipe.pooling]
        except (ValueError, TypeError, KeyError):
            raise EmbedderError(
                "The database's note on how its embedder pools cannot be read. "
                "Open it once with its embedder named and reembed=True."
            ) from None
        return recipe


def read_recipe(source: str, given: dict[str, str]) -> Recipe:
    """`given` has the fields that the user chose, which go before the model's own."""
    pooling = _config(source, "1_Pooling/config.json")
    general = _config(source, "config_sentence_transformers.json")
    prompts = general.get("prompts") or {}
    fallback = prompts.get(general.get("default_prompt_name")) or ""
    documents = filter(None, map(prompts.get, ("document", "passage", "corpus")))
    recipe = Recipe(
        pooling=given.get("pooling") or _pooling_mode(source, pooling),
        query=given.get("query", prompts.get("query") or fallback),
        document=given.get("document", next(documents, fallback)),
    )
    if pooling.get("include_prompt") is False and (recipe.query or recipe.document):
        raise EmbedderError(
            f"The model '{source}' pools without its prompts, which is not supported."
        )
    return recipe


def _pooling_mode(source: str, config: dict[str, Any]) -> str:
    flags = [
        key.removeprefix("pooling_mode_")
        for key in config
        if key.startswith("pooling_mode_") and config[key]
    ]
    named = config.get("pooling_mode") or [_FLAG_NAMES.get(flag, flag) for flag in flags] or "mean"
    mode = "+".join(map(str, named)) if isinstance(named, list) else str(named)
    if mode not in POOLINGS:
        raise EmbedderError(
            f"The model '{source}' pools by '{mode}'. Only one of these is supported: "
            f"{', '.join(POOLINGS)}."
        )
    return mode


def _config(source: str, name: str) -> dict[str, Any]:
    try:
        file = optional_file(source, [name])
    except HubUnreachable:
        # A model that is in the cache must work offline. Its database then keeps to this choice.
        _log.warning("The Hub is out of reach, so '%s' is used without its %s.", source, name)
        return {}
    try:
        return dict(json.loads(file.read_bytes())) if file else {}
    except (ValueError, TypeError):
        raise EmbedderError(
            f"The file {name} of the model '{source}' is not a JSON object."
        ) from None
