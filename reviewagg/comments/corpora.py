"""The public sets that people labelled, mapped onto our labels."""

import csv
import gzip
import json
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from reviewagg.errors import InputError
from reviewagg.nlp.measures import Split, split_of
from reviewagg.records import Json

_SPLITS: dict[str, Split] = {"train": "train", "dev": "validation", "test": "test"}


@dataclass(frozen=True)
class Example:
    corpus: str
    split: Split
    text: str
    labels: dict[str, bool | str]
    """A label that the set lacks is absent: unknown, not negative."""


def read_examples(corpora: Path) -> list[Example]:
    """Without the training sentences that also occur in a held-out split."""
    folder = corpora / "labelled"
    try:
        examples = [*_disapere(folder), *_f1000rd(folder), *_revutil(folder), *_react(folder)]
    except FileNotFoundError as error:
        raise InputError(
            f"{error.filename} is missing; point REVIEWAGG_CORPORA at the public corpora."
        ) from error
    held_out = {_letters(example.text) for example in examples if example.split != "train"}
    return [e for e in examples if e.split != "train" or _letters(e.text) not in held_out]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _purposes(*, request: bool, negative: bool, positive: bool) -> dict[str, bool | str]:
    return {
        "criticism": request or negative,
        "suggestion": request,
        "problem": negative,
        "positive_tone": positive,
    }


def _json_members(archive: Path, folder: str) -> Iterator[tuple[Path, Json]]:
    with tarfile.open(archive) as members:
        for member in members:
            path = Path(member.name)
            is_wanted = folder in path.parts and path.suffix == ".json"
            if is_wanted and (file := members.extractfile(member)):
                yield path, json.load(file)


def _table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _disapere(folder: Path) -> Iterator[Example]:
    for path, review in _json_members(folder / "disapere/disapere.tar.gz", "final_dataset"):
        for sentence in review["review_sentences"]:
            labels = _purposes(
                request=sentence["review_action"] == "arg_request",
                negative=sentence["polarity"] == "pol_negative",
                positive=sentence["polarity"] == "pol_positive",
            )
            aspect = sentence["aspect"]
            labels["aspect"] = aspect.removeprefix("asp_").replace("arg_", "").replace("-", "_")
            yield Example("DISAPERE", _SPLITS[path.parent.name], sentence["text"], labels)


def _f1000rd(folder: Path) -> Iterator[Example]:
    splits = {row["paper_id"]: row["split"] for row in _table(folder / "f1000rd/splits.csv")}
    for path, review in _json_members(folder / "f1000rd/itg.tar.gz", "reviews"):
        spans = [span for span in review["span_nodes"] if span.get("label")]
        for sentence in (span for span in spans if "PRAG" in span["label"]):
            purpose = sentence["label"]["PRAG"]
            labels = _purposes(
                request=purpose == "Todo",
                negative=purpose == "Weakness",
                positive=purpose == "Strength",
            )
            labels["localized"] = bool(sentence["label"].get("EXP_ANCHOR"))
            split = _SPLITS[splits[path.parents[1].name]]
            yield Example("F1000RD", split, sentence["content"], labels)


def _revutil(folder: Path) -> Iterator[Example]:
    with gzip.open(folder / "revutil/comments.jsonl.gz") as lines:
        for comment in map(json.loads, lines):
            votes = [int(v) >= 4 for v in comment["grounding_specificity"] if str(v).isdigit()]
            labels: dict[str, bool | str] = {"criticism": True}
            if len(votes) >= 3 and 2 * sum(votes) != len(votes):
                labels["localized"] = 2 * sum(votes) > len(votes)
            yield Example("RevUtil", split_of(str(comment["paper_id"])), comment["text"], labels)


def _react(folder: Path) -> Iterator[Example]:
    """Its own split leaks, so all of it is for training."""
    for row in _table(folder / "react/processed_data.csv"):
        labels = _purposes(
            request=row["Label2"] in ("suggestion", "question"),
            negative=row["Label2"] in ("shortcoming", "disagreement"),
            positive=row["Label2"] == "agreement",
        )
        yield Example("ReAct", "train", row["Text"], labels)
