"""Finds a model's files in a folder, in the download cache or on the Hugging Face Hub."""

import os
import re
import threading
from collections.abc import Sequence
from pathlib import Path

from wellkept._core.forks import no_fork
from wellkept.errors import EmbedderError

LOCAL = "local"  # the name of the default model, whose files are on this machine

_REACH_SECONDS = 10
_REPO = re.compile(r"(?!.*(?:--|\.\.))(?:\b[\w.-]{1,96}\b/)?\b[\w.-]{1,96}\b")

# The threads that wait for the Hub, and whether it has answered each.
hub_has_answered: dict[int, bool] = {}

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=hub_has_answered.clear)


class HubUnreachable(EmbedderError):
    """A download failed, for another reason than that the model has no such file."""


def model_file(source: str, names: Sequence[str]) -> Path:
    """Return the first of the named files that the model has. A cached one needs no network."""
    if found := optional_file(source, names):
        return found
    raise EmbedderError(f"The model '{source}' has no file named {' or '.join(names)}.")


def optional_file(source: str, names: Sequence[str]) -> Path | None:
    found = present_file(source, names)
    return found if found or Path(source).is_dir() else download(source, names)


def present_file(source: str, names: Sequence[str]) -> Path | None:
    folder = Path(source)
    if folder.is_dir():
        return _first_in(folder, names)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import constants

    # The layout that the Hub documents. Its own look-up would first import a whole HTTP client.
    cache = Path(constants.HF_HUB_CACHE, "--".join(["models", *source.split("/")]))
    if not _REPO.fullmatch(source):
        raise EmbedderError(f"'{source}' is neither a folder nor a model's name.")
    if not (latest := cache / "refs" / "main").is_file():
        return None
    return _first_in(cache / "snapshots" / latest.read_text(), names)


def _first_in(folder: Path, names: Sequence[str]) -> Path | None:
    return next((folder / name for name in names if (folder / name).is_file()), None)


def download(repo: str, names: Sequence[str]) -> Path | None:
    from huggingface_hub import get_hf_file_metadata, get_session, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import RemoteEntryNotFoundError

    thread = threading.get_ident()
    for name in names:
        try:
            with no_fork():  # OpenSSL loads the certificates under its locks
                get_session()
            hub_has_answered[thread] = False
            # The download retries for half a minute when offline. This asks once, and fails fast.
            get_hf_file_metadata(hf_hub_url(repo, name), timeout=_REACH_SECONDS)
            hub_has_answered[thread] = True
            return Path(hf_hub_download(repo, name))
        except RemoteEntryNotFoundError:
            continue
        except Exception as error:
            raise HubUnreachable(
                f"The model '{repo}' could not be downloaded ({type(error).__name__}). Check its "
                "name and the network, or name a copy on disk with embedder='onnx:FOLDER' or "
                "'sentence-transformers:FOLDER'."
            ) from error
        finally:
            hub_has_answered.pop(thread, None)
    return None
