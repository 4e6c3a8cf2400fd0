"""What can be chosen about the network and its training."""

from dataclasses import dataclass

from reviewagg.comments.labels import ALL_LABELS

MOST_TOKENS = 256
# Large, so that one cue can come to weigh as much as the many entries of the pooled vector.
CUE_SIZE = 8.0
ENCODERS = {
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
    "distilbert": "distilbert/distilbert-base-uncased",
    "bert": "google-bert/bert-base-uncased",
}


@dataclass(frozen=True)
class Architecture:
    encoder: str = ENCODERS["minilm"]
    """A Hugging Face name, or a folder."""
    rank: int = 32
    frozen_share: float = 0
    """The share of the layers, from the bottom, that get no adapter."""
    remove_urls: bool = False
    correct_spelling: bool = False

    @classmethod
    def named(cls, encoder: str, remove_urls: bool, correct_spelling: bool) -> "Architecture":
        model = ENCODERS.get(encoder, encoder)
        return cls(model, remove_urls=remove_urls, correct_spelling=correct_spelling)


@dataclass(frozen=True)
class Schedule:
    epochs: int = 3
    labels: tuple[str, ...] = ALL_LABELS
