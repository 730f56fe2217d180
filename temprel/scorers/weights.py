"""Finding a model's files and its revision, without loading it."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from temprel.cache import content_digest
from temprel.errors import TempRelError

TRANSFORMERS_CONFIG = "config.json"
OPEN_CLIP_CONFIG = "open_clip_config.json"


@dataclass(frozen=True, slots=True)
class Weights:
    """A model in a local folder or in a Hub repository.

    Attributes:
        name: The repository, or the folder's own name.
        revision: The commit, or a digest of the folder's files.
        config: A local copy of its configuration file.
        is_local: Whether it is a folder.
    """

    name: str
    revision: str
    config: Path
    is_local: bool


def folder_weights(folder: Path) -> Weights:
    """The model saved in a folder by transformers or open_clip."""
    for config in (folder / OPEN_CLIP_CONFIG, folder / TRANSFORMERS_CONFIG):
        if config.is_file():
            files = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
            listing = repr([(path.name, content_digest(path)) for path in files])
            return Weights(folder.resolve().name, hashlib.sha256(listing.encode()).hexdigest()[:40], config, True)
    raise TempRelError(
        f"{folder}: no {TRANSFORMERS_CONFIG} or {OPEN_CLIP_CONFIG} here. Give the folder that the model was saved to."
    )


def hub_weights(repository: str, configs: tuple[str, ...] = (TRANSFORMERS_CONFIG, OPEN_CLIP_CONFIG)) -> Weights:
    """A model on the Hugging Face Hub. One that is already downloaded is used as it is, without the network."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    with loading(repository):
        for offline in (True, False):
            for name in configs:
                try:
                    config = Path(hf_hub_download(repository, name, local_files_only=offline))
                except EntryNotFoundError as error:
                    missing = error
                else:
                    # The Hub's cache keeps each file in a folder named after its commit.
                    return Weights(repository, config.parent.name, config, False)
        raise missing


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn a failure to fetch or read a model into a short error."""
    try:
        yield
    except TempRelError:
        raise
    # The Hub's client, safetensors, torch and the tokenizers share no narrower base class.
    except Exception as error:
        reason = (str(error).strip() or type(error).__name__).splitlines()[0].partition(". ")[0][:200]
        raise TempRelError(
            f"The scorer {name!r} cannot be loaded: {reason}\n"
            "Check its name and the network, or give a folder with the whole model."
        ) from error
