"""Whether one text follows from another, by a model of natural language inference."""

from collections.abc import Sequence

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from reviewagg.errors import InputError
from reviewagg.nlp.devices import DeviceChoice, choose_device
from reviewagg.nlp.encoder import TOKENS_PER_BATCH
from reviewagg.nlp.pretrained import load_pretrained

_MOST_TOKENS = 512


class Entailment:
    def __init__(self, name: str, device: DeviceChoice = "auto") -> None:
        self.device = choose_device(device)
        self._tokenizer, model = load_pretrained(
            name, transformers.AutoModelForSequenceClassification, "checker"
        )
        self._model = model.to(self.device).eval()
        columns = {label.lower(): column for column, label in model.config.id2label.items()}
        if "entailment" not in columns:
            raise InputError(f"Model {name!r} has no label `entailment`; name another `checker`.")
        self._column = columns["entailment"]

    @torch.inference_mode()
    def __call__(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        """For each premise and hypothesis, the probability that the first entails the second."""
        found = np.zeros(len(pairs), np.float32)
        read = [self._tokenizer(*pair, truncation=True, max_length=_MOST_TOKENS) for pair in pairs]
        waiting = sorted(range(len(pairs)), key=lambda row: -len(read[row]["input_ids"]))
        while waiting:
            size = max(1, TOKENS_PER_BATCH[self.device] // len(read[waiting[0]]["input_ids"]))
            rows, waiting = waiting[:size], waiting[size:]
            batch = self._tokenizer.pad([read[row] for row in rows], return_tensors="pt")
            logits = self._model(**batch.to(self.device)).logits
            found[rows] = logits.softmax(dim=1)[:, self._column].cpu().numpy()
        return found
