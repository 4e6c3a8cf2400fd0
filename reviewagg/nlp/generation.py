"""Writes with a sequence-to-sequence model: in int8 through CTranslate2 on a CPU, else torch."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import torch

from reviewagg.nlp.recipes import Decoding
from reviewagg.nlp.seq2seq import Seq2Seq

_BATCH_SIZE = 32


class Generator:
    def __init__(self, network: Seq2Seq) -> None:
        """Takes the network over: conversion to int8 overwrites its weights."""
        network.fold()
        self._network = network
        self._translator = _translator(network) if network.device == "cpu" else None

    def write(self, sources: Sequence[str], decoding: Decoding) -> list[str]:
        """A character that the model cannot spell comes out as U+FFFD, and is not just lost."""
        if not sources:
            return []
        ids = self._network.source_ids(sources)
        written = self._by_ctranslate2 if self._translator else self._by_torch
        tokenizer = self._network.tokenizer
        silent = set(tokenizer.all_special_ids) - {tokenizer.unk_token_id}
        texts = [
            tokenizer.decode([t for t in o if t not in silent]) for o in written(ids, decoding)
        ]
        return [" ".join(text.replace(tokenizer.unk_token, "\ufffd").split()) for text in texts]

    def _by_ctranslate2(self, ids: Sequence[list[int]], decoding: Decoding) -> list[list[int]]:
        tokenizer = self._network.tokenizer
        assert self._translator
        results = self._translator.translate_batch(
            [tokenizer.convert_ids_to_tokens(one) for one in ids],
            max_batch_size=_BATCH_SIZE,
            beam_size=decoding.beams,
            max_decoding_length=decoding.most_tokens,
            min_decoding_length=max(1, decoding.fewest_tokens),
            no_repeat_ngram_size=decoding.unrepeated_tokens,
        )
        return [tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]

    @torch.inference_mode()
    def _by_torch(self, ids: Sequence[list[int]], decoding: Decoding) -> list[list[int]]:
        outputs = []
        for start in range(0, len(ids), _BATCH_SIZE):
            outputs += self._network.model.generate(
                **self._network.padded(ids[start : start + _BATCH_SIZE]),
                num_beams=decoding.beams,
                max_new_tokens=decoding.most_tokens,
                min_new_tokens=decoding.fewest_tokens,
                no_repeat_ngram_size=decoding.unrepeated_tokens,
            ).tolist()
        return outputs


class _InMemory(ctranslate2.converters.TransformersConverter):  # type: ignore[misc]
    def __init__(self, network: Seq2Seq) -> None:
        super().__init__(network.model.name_or_path)
        self._network = network

    def load_model(self, *_: Any, **__: Any) -> Any:
        return self._network.model

    def load_tokenizer(self, *_: Any, **__: Any) -> Any:
        return self._network.tokenizer


def _translator(network: Seq2Seq) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        converted = _InMemory(network).convert(str(Path(folder) / "model"), quantization="int8")
        return ctranslate2.Translator(converted, intra_threads=torch.get_num_threads())
