"""One call from texts to BERT vectors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from reviewagg.errors import InputError
from reviewagg.nlp.devices import DeviceChoice, choose_device
from reviewagg.nlp.pretrained import load_pretrained
from reviewagg.nlp.profiles import EncoderSpec

# A CPU is fastest while a batch fits its cache; a GPU wants large ones.
TOKENS_PER_BATCH = {"cpu": 1024, "cuda": 16384}


def load_bert(name: str) -> tuple[Any, Any]:
    """Its tokenizer, and the model."""
    tokenizer, model = load_pretrained(name, transformers.AutoModel, "encoder")
    if tokenizer.cls_token_id is None or tokenizer.sep_token_id is None:
        raise InputError(f"Model {name!r} is not a BERT; name another `encoder`.")
    return tokenizer, model


@dataclass(frozen=True)
class Encoded:
    vector: NDArray[np.float32]
    tokens: int
    tokens_read: int


class Encoder:
    """Averages token vectors over a whole text, which it reads in chunks."""

    def __init__(self, spec: EncoderSpec, device: DeviceChoice = "auto") -> None:
        self.spec = spec
        self.device = choose_device(device)
        self._tokenizer, model = load_bert(spec.model)
        self._model = model.to(self.device).eval()

    def encode(self, texts: Sequence[str], limits: Sequence[int | None] = ()) -> list[Encoded]:
        """`limits` says for each text how many tokens to read at most."""
        if not texts:
            return []
        token_ids = self._tokenizer(list(texts), add_special_tokens=False)["input_ids"]
        read = [ids[:limit] for ids, limit in zip_longest(token_ids, limits)]
        chunks = [(owner, chunk) for owner, ids in enumerate(read) for chunk in self._chunks(ids)]
        chunks.sort(key=lambda item: len(item[1]), reverse=True)

        sums = np.zeros((len(texts), self._model.config.hidden_size * self.spec.layers))
        counts = np.zeros(len(texts))
        while chunks:
            size = max(1, TOKENS_PER_BATCH[self.device] // len(chunks[0][1]))
            owners, batch = zip(*chunks[:size], strict=True)
            del chunks[:size]
            np.add.at(sums, list(owners), self._token_sums(batch))
            np.add.at(counts, list(owners), [len(chunk) for chunk in batch])
        vectors = (sums / counts[:, None]).astype(np.float32)
        return [
            Encoded(vector, len(ids), len(read_ids))
            for vector, ids, read_ids in zip(vectors, token_ids, read, strict=True)
        ]

    def _chunks(self, ids: list[int]) -> Iterator[list[int]]:
        """Chunks of even length, so that none is a scrap without context."""
        count = max(1, -(-len(ids) // (self.spec.chunk_tokens - 2)))
        for index in range(count):
            body = ids[index * len(ids) // count : (index + 1) * len(ids) // count]
            yield [self._tokenizer.cls_token_id, *body, self._tokenizer.sep_token_id]

    @torch.inference_mode()
    def _token_sums(self, batch: Sequence[list[int]]) -> NDArray[np.float32]:
        inputs = self._tokenizer.pad({"input_ids": list(batch)}, return_tensors="pt")
        inputs = inputs.to(self.device)
        layers = self._model(**inputs, output_hidden_states=True).hidden_states
        tokens = torch.cat(layers[-self.spec.layers :], dim=-1)
        sums: NDArray[np.float32] = (
            (tokens * inputs["attention_mask"].unsqueeze(-1)).sum(dim=1).cpu().numpy()
        )
        return sums
