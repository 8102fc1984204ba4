"""Where a network runs, and its weights as NumPy arrays."""

import os

import torch
from torch import nn

from stemloop.formats.model_file import Tensors
from stemloop.models.gpus import gpu_fault, too_few_gpus
from stemloop.runtime.errors import InputError


def choose_device(device: str, count: int = 1) -> torch.device:
    """A job that asked for `count` GPUs never falls back to the CPU, where it would hold them idle for hours."""
    if device == "cpu":
        return torch.device("cpu")
    number = int(os.environ.get("LOCAL_RANK", 0))  # under torchrun, each process tries its own
    if cause := too_few_gpus(count) or gpu_fault(number):
        raise InputError(f"the job asks for {count} GPU(s), but {cause}")
    torch.cuda.set_device(number)
    return torch.device("cuda", number)


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters()).device


def weights_of(network: nn.Module) -> Tensors:
    """Its parameters and buffers by name, as NumPy arrays."""
    return {name: value.cpu().numpy() for name, value in network.state_dict().items()}


def load_weights(network: nn.Module, weights: Tensors) -> None:
    """The network is left in evaluation mode."""
    network.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
    network.eval()
