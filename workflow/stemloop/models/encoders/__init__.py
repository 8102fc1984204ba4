"""RNA language models: ours, structRFM and RNA-FM, and finding the one that a config names."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stemloop.formats.model_file import ENCODER_FORMAT, read_model
from stemloop.models.devices import load_weights
from stemloop.models.encoders.base import Encoder
from stemloop.models.encoders.own import OwnEncoder
from stemloop.models.encoders.published import STRUCTRFM_ON_HUB, RnaFm, StructRfm
from stemloop.paths import BUNDLED_ENCODER
from stemloop.runtime.errors import InputError

__all__ = ["Encoder", "load_encoder", "new_encoder"]


def new_encoder(description: Mapping[str, Any]) -> Encoder:
    """With untrained weights. A model that holds an encoder stores its description and weights in its own file."""
    kinds: dict[str, Any] = {"stemloop": OwnEncoder, "structrfm": StructRfm, "rna-fm": RnaFm}
    return kinds[description["kind"]](description)


def load_encoder(source: str | Path) -> Encoder:
    """`bundled`, `structrfm` from the hub, a file from `pretrain`, structRFM's folder or RNA-FM's checkpoint."""
    path = BUNDLED_ENCODER if source == "bundled" else Path(source)
    if source == "structrfm" or path.is_dir():
        return StructRfm.load(STRUCTRFM_ON_HUB if source == "structrfm" else str(path)).eval()
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.suffix.lower() in (".pth", ".pt"):
        return RnaFm.load(path).eval()
    description, tensors = read_model(path, ENCODER_FORMAT)
    load_weights(
        encoder := new_encoder(description["encoder"]),
        {name: own for name, own in tensors.items() if not name.startswith("guess/")},
    )
    return encoder
