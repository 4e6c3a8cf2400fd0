"""One BERT with a low-rank adapter, and a linear head for each label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from reviewagg.comments.anchors import anchor_cues
from reviewagg.comments.labels import ASPECTS, BOOLEAN_LABELS
from reviewagg.comments.recipe import Architecture
from reviewagg.nlp.adapters import Tunable, with_adapter
from reviewagg.nlp.devices import DeviceChoice, choose_device
from reviewagg.nlp.encoder import TOKENS_PER_BATCH, load_bert

MOST_TOKENS = 256
# Large, so that one cue can come to weigh as much as the many entries of the pooled vector.
_CUE_SIZE = 8.0


@dataclass(frozen=True)
class Input:
    token_ids: list[int]
    cues: list[bool]


class Network(Tunable):
    """Its output has a column for each boolean label, then one for each aspect."""

    def __init__(self, architecture: Architecture, device: DeviceChoice = "auto") -> None:
        super().__init__()
        self.architecture = architecture
        self.device = choose_device(device)
        self._tokenizer, bert = load_bert(architecture.encoder)
        self.width: int = bert.config.hidden_size
        self.bert = with_adapter(bert, architecture.rank, architecture.frozen_share)
        self.heads = torch.nn.Linear(
            self.width + len(anchor_cues("")), len(BOOLEAN_LABELS) + len(ASPECTS)
        )
        self.to(self.device)

    def read(self, comments: Sequence[str]) -> list[Input]:
        token_ids = self._tokenizer(list(comments), truncation=True, max_length=MOST_TOKENS)[
            "input_ids"
        ]
        return list(map(Input, token_ids, map(anchor_cues, comments)))

    def forward(self, batch: Sequence[Input]) -> torch.Tensor:
        scores: torch.Tensor = self.heads(self._features(batch))
        return scores

    def _features(self, batch: Sequence[Input]) -> torch.Tensor:
        padded = self._tokenizer.pad({"input_ids": [i.token_ids for i in batch]})
        ids, mask = (
            torch.tensor(padded[name], device=self.device)
            for name in ("input_ids", "attention_mask")
        )
        tokens = self.bert(input_ids=ids, attention_mask=mask).last_hidden_state
        pooled = (tokens * mask.unsqueeze(-1)).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        cues = torch.tensor([i.cues for i in batch], device=self.device) * _CUE_SIZE
        return torch.cat([pooled, cues], dim=1)

    @torch.inference_mode()
    def features(self, inputs: Sequence[Input]) -> NDArray[np.float32]:
        """What the heads see."""
        self.eval()
        found = np.empty((len(inputs), self.heads.in_features), np.float32)
        waiting = sorted(range(len(inputs)), key=lambda row: -len(inputs[row].token_ids))
        while waiting:
            size = max(1, TOKENS_PER_BATCH[self.device] // len(inputs[waiting[0]].token_ids))
            rows, waiting = waiting[:size], waiting[size:]
            found[rows] = self._features([inputs[row] for row in rows]).cpu().numpy()
        return found

    @torch.inference_mode()
    def scores(self, inputs: Sequence[Input]) -> NDArray[np.float32]:
        features = torch.from_numpy(self.features(inputs)).to(self.device)
        scores: NDArray[np.float32] = self.heads(features).cpu().numpy()
        return scores
