"""Embeddings of text, from a frozen Hugging Face encoder."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fad_bench.core.arrays import Matrix
from fad_bench.core.digest import digest
from fad_bench.core.errors import InputError, import_extra
from fad_bench.core.folders import atomic, cache_folder
from fad_bench.core.graph import TEXT_PREFIX

DEFAULT_MODEL = "FacebookAI/roberta-base"
MAX_TOKENS = 128
BATCH_SIZE = 32
SHARD_SIZE = 2048
CACHE_VERSION = 1
# No token is this long, so cutting texts here changes nothing but the tokeniser's time.
MAX_CHARACTERS = 100 * MAX_TOKENS


def embed_texts(
    texts: Iterable[str | None], model: str = DEFAULT_MODEL, device: str = "cpu"
) -> Matrix:
    """A row per text: the mean of the encoder's last layer over its first 128 tokens.

    `model` is a name on the Hugging Face hub, or a folder. Missing or blank texts get zeros.
    Results are cached as they come, so a repeated or interrupted call does only what is left.
    """
    return TextEncoder(model, device).embed(texts)


def text_names(field: str, width: int) -> list[str]:
    """The feature names of an embedding of `field`."""
    return [f"{TEXT_PREFIX}{field}:{i}" for i in range(width)]


class TextEncoder:
    """Embeds texts, loading the model only once something is not in the cache."""

    def __init__(self, model: str = DEFAULT_MODEL, device: str = "cpu") -> None:
        self.model, self.device = model, device

    def embed(self, texts: Iterable[str | None]) -> Matrix:
        """See `embed_texts`."""
        codes, distinct = pd.factorize(np.array([*map(_cleaned, texts)], dtype=object), sort=True)
        embeddings = None
        for rows, shard in self._shards(distinct):
            if embeddings is None:
                embeddings = np.empty((len(distinct), shard.shape[1]), dtype=np.float32)
            embeddings[rows] = shard
        assert embeddings is not None
        return embeddings[codes]

    def _shards(self, texts: np.ndarray) -> Iterator[tuple[slice, Matrix]]:
        from rich.console import Console
        from rich.progress import track

        # With no texts there is one empty shard, which gives the width.
        starts = range(0, max(len(texts), 1), SHARD_SIZE)
        console = Console(stderr=True)
        quiet = len(starts) == 1 or not console.is_terminal
        for start in track(starts, "Embedding text", console=console, disable=quiet):
            rows = slice(start, start + SHARD_SIZE)
            path = self._folder / f"{digest(texts[rows])}.npy"
            if not path.exists():
                embeddings = self._encode(list(texts[rows]))
                with atomic(path) as partial:
                    np.save(partial, embeddings)
            yield rows, np.load(path)

    @cached_property
    def identity(self) -> str:
        """A key for the model. That of a folder changes when its files do."""
        files = sorted(Path(self.model).glob("*")) if Path(self.model).is_dir() else []
        versions = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        return digest(CACHE_VERSION, MAX_TOKENS, self.model, versions)

    @property
    def _folder(self) -> Path:
        return cache_folder() / "text" / self.identity

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        transformers = import_extra("transformers", "text")
        import torch

        if self.device.startswith("cuda") and not torch.cuda.is_available():
            raise InputError("Text cannot be embedded on cuda: PyTorch finds no GPU.")
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                self.model, trust_remote_code=False
            )
            network = transformers.AutoModel.from_pretrained(self.model, trust_remote_code=False)
        except (OSError, ValueError) as error:
            reason = str(error).partition("\n")[0]
            raise InputError(
                f"Cannot load the text model {self.model!r}: {reason} Give the name of an "
                "encoder on the Hugging Face hub, or a folder that holds one."
            ) from error
        return tokenizer, network.float().to(self.device).eval()

    def _encode(self, texts: Sequence[str]) -> Matrix:
        tokenizer, network = self._loaded
        import torch

        embeddings = np.zeros((len(texts), network.config.hidden_size), dtype=np.float32)
        # Texts of like length share a batch, so that little of it is padding.
        order = sorted(filter(texts.__getitem__, range(len(texts))), key=lambda i: len(texts[i]))
        for start in range(0, len(order), BATCH_SIZE):
            rows = order[start : start + BATCH_SIZE]
            batch = tokenizer(
                [texts[row] for row in rows],
                padding=True,
                truncation=True,
                max_length=MAX_TOKENS,
                return_tensors="pt",
            ).to(self.device)
            with torch.inference_mode():
                states = network(**batch).last_hidden_state
            mask = batch["attention_mask"].unsqueeze(-1)
            embeddings[rows] = ((states * mask).sum(1) / mask.sum(1).clamp(min=1)).cpu().numpy()
        return embeddings


def _cleaned(text: object) -> str:
    """Tweets cut in mid-emoji hold lone surrogates, which tokenisers refuse."""
    if pd.isna(text):
        return ""
    return str(text).strip()[:MAX_CHARACTERS].encode(errors="replace").decode()
