"""From comments to labels, through a tuned network and a linear model."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
from numpy.typing import NDArray

from reviewagg.comments.cleaning import clean
from reviewagg.comments.labels import ASPECTS, BOOLEAN_LABELS, Labels, Status
from reviewagg.comments.language import why_unreadable
from reviewagg.comments.network import MOST_TOKENS, Network
from reviewagg.comments.recipe import Architecture
from reviewagg.comments.wording import Wording
from reviewagg.nlp.devices import DeviceChoice
from reviewagg.nlp.packing import pack, unpack
from reviewagg.nlp.weights import base_at_hand, weights_fingerprint

_MOST_CHARACTERS = 20 * MOST_TOKENS


@dataclass(frozen=True)
class Labeller:
    network: Network
    wording: Wording
    offsets: NDArray[np.float32]

    def label(self, comments: Sequence[str]) -> list[Labels]:
        faults = {comment: why_unreadable(comment[:_MOST_CHARACTERS]) for comment in comments}
        found = {comment: Labels(fault) for comment, fault in faults.items() if fault}
        if readable := [comment for comment in faults if comment not in found]:
            for comment, scores, is_cut in zip(readable, *self.scores(readable), strict=True):
                found[comment] = _decide(scores, "truncated" if is_cut else "labelled")
        return [found[comment] for comment in comments]

    def scores(self, comments: Sequence[str]) -> tuple[NDArray[np.float32], list[bool]]:
        """Above zero is yes. Also tells which comments were too long to be read whole."""
        texts = [clean(one[:_MOST_CHARACTERS], self.network.architecture) for one in comments]
        inputs = self.network.read(texts)
        are_cut = [
            len(read.token_ids) == MOST_TOKENS or len(comment) > _MOST_CHARACTERS
            for comment, read in zip(comments, inputs, strict=True)
        ]
        scores = self.network.scores(inputs) + self.wording.scores(texts) / 2 + self.offsets
        return scores.astype(np.float32), are_cut

    def to_bytes(self) -> bytes:
        architecture = self.network.architecture
        base = weights_fingerprint(architecture.encoder)
        settings = {"architecture": asdict(architecture), "base": base}
        arrays = {"offsets": self.offsets, **self.wording.to_arrays(), **self.network.learnt()}
        return pack(settings, arrays)

    @classmethod
    def from_bytes(
        cls, weights: bytes, device: DeviceChoice = "auto", copies: Iterable[str] = ()
    ) -> "Labeller":
        """`copies` are models at hand. One with the adapter's base weights saves a download."""
        settings, arrays = unpack(weights)
        architecture = Architecture(**settings["architecture"])
        encoder = base_at_hand(architecture.encoder, settings["base"], copies, "train comments")
        network = Network(replace(architecture, encoder=encoder), device)
        network.restore(arrays)
        return cls(network, Wording.from_arrays(arrays), arrays["offsets"])


def _decide(scores: NDArray[np.float32], status: Status) -> Labels:
    found = {name: bool(score > 0) for name, score in zip(BOOLEAN_LABELS, scores, strict=False)}
    # By definition a problem or a suggestion is criticism, and the labels must agree.
    found["suggestion"] &= found["criticism"]
    found["problem"] &= found["criticism"]
    return Labels(status, ASPECTS[scores[len(BOOLEAN_LABELS) :].argmax()], **found)
