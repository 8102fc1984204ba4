"""A trained TVAE, as folding runs it.

Importing PyTorch takes longer than folding a hundred RNAs. So the bundled networks also ship as ONNX graphs, which
`benchmarks/export_networks.py` makes from the one definition and names after their weights. Any other network runs in
PyTorch.
"""

import os
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from stemloop.formats.model_file import Tensors
from stemloop.models.settings import Architecture
from stemloop.paths import EXPORTED_NETWORKS

if TYPE_CHECKING:
    from stemloop.models.tvae import Tvae


@cache
def _session(path: Path) -> Any:
    # Its official builds report to Microsoft unless this is set before the import.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # if the caller had imported it already
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # work is spread over processes
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


@dataclass
class Scorer:
    architecture: Architecture
    features: tuple[int, int, int]  # how many a base, a pair and an RNA have
    weights: Tensors = field(repr=False)
    encoder: Mapping[str, Any] | None = None  # the description of its language model
    _module: "Tvae | None" = field(default=None, repr=False)

    @classmethod
    def of(cls, network: "Tvae") -> "Scorer":
        return cls(network.architecture, network.features, {}, _module=network)

    @property
    def module(self) -> "Tvae":
        """The PyTorch network. A caller may move or change it, so from then on it is the one that runs."""
        if self._module is None:
            from stemloop.models.devices import load_weights
            from stemloop.models.encoders import new_encoder
            from stemloop.models.training import use_one_thread
            from stemloop.models.tvae import Tvae

            use_one_thread()
            self._module = Tvae(self.architecture, *self.features, new_encoder(self.encoder) if self.encoder else None)
            load_weights(self._module, self.weights)
        return self._module

    @cached_property
    def _digest(self) -> str:
        digest = zlib.crc32(repr(self.architecture).encode())
        for name in sorted(self.weights):
            digest = zlib.crc32(self.weights[name].tobytes(), digest)
        return f"{digest:08x}"

    def graph_file(self, draws: bool) -> Path:
        return EXPORTED_NETWORKS / f"{self._digest}{'-draws' * draws}.onnx"

    def __call__(self, arrays: Sequence[NDArray], noise: NDArray | None = None) -> Sequence[NDArray]:
        """As `Prediction.forward`."""
        if self._module is None and (path := self.graph_file(noise is not None)).exists():
            session = _session(path)
            return session.run(
                None, dict(zip((own.name for own in session.get_inputs()), [*arrays, noise], strict=False))
            )
        import torch

        from stemloop.models.devices import device_of
        from stemloop.models.tvae import Prediction

        device = device_of(self.module)
        with torch.inference_mode():
            tensors = [torch.as_tensor(array, device=device) for array in arrays]
            outputs = Prediction(self.module)(tensors, None if noise is None else torch.as_tensor(noise, device=device))
        return [output.cpu().numpy() for output in outputs]
