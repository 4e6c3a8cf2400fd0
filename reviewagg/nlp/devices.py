"""Where models run."""

from typing import Literal

from reviewagg.errors import InputError

DeviceChoice = Literal["auto", "cpu", "cuda"]


def choose_device(choice: DeviceChoice) -> str:
    import torch

    if choice == "cpu":
        return "cpu"
    if torch.cuda.is_available():
        return "cuda"
    if choice == "cuda":
        raise InputError(
            "REVIEWAGG_DEVICE is cuda, but torch finds no CUDA device; "
            "set it to auto or cpu, or run on a worker with a GPU."
        )
    return "cpu"
