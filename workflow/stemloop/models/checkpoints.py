"""Where a training run stands, in a safetensors file, so that a killed run resumes."""

import json
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.optim import Optimizer

from stemloop.runtime.errors import InputError


@dataclass
class Progress:
    step: int = 0
    history: list[tuple[int, float, float]] = field(default_factory=list)  # step, training loss, validation loss
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    @property
    def validations_since_best(self) -> int:
        losses = [loss for _, _, loss in self.history]
        return len(losses) - 1 - losses.index(min(losses)) if losses else 0


def _digest(place: str, tensors: Mapping[str, Tensor]) -> str:
    """safetensors notices a truncated file, but not changed bytes."""
    digest = zlib.crc32(place.encode())
    for name in sorted(tensors):
        digest = zlib.crc32(tensors[name].numpy().tobytes(), zlib.crc32(name.encode(), digest))
    return str(digest)


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    run: str  # tells this run from one with other data, settings or code, whose checkpoint is no use

    def save(self, progress: Progress, model: nn.Module, optimisers: Sequence[Optimizer]) -> None:
        parts = {"model": model.state_dict(), "best": progress.best_weights}
        for number, optimiser in enumerate(optimisers):
            states = optimiser.state_dict()["state"].items()
            parts[str(number)] = {f"{place}.{name}": value for place, state in states for name, value in state.items()}
        # Copies, since safetensors refuses tensors that share memory, as RNA-FM's tied weights do.
        tensors = {
            f"{part}/{name}": value.to("cpu", copy=True).contiguous()
            for part, values in parts.items()
            for name, value in values.items()
        }
        unfinished = self.path.with_suffix(".part")
        unfinished.parent.mkdir(parents=True, exist_ok=True)
        place = json.dumps({"run": self.run, "step": progress.step, "history": progress.history})
        unfinished.write_bytes(save(tensors, {"progress": place, "digest": _digest(place, tensors)}))
        unfinished.replace(self.path)

    def restore(self, model: nn.Module, optimisers: Sequence[Optimizer]) -> Progress:
        if not self.path.exists():
            return Progress()
        try:
            with safe_open(self.path, "pt") as file:
                notes = file.metadata() or {}
                tensors = {key: file.get_tensor(key) for key in list(file.keys())}
        except SafetensorError:
            notes = {}
            tensors = {}
        if notes.get("digest") != _digest(notes.get("progress", ""), tensors):
            raise InputError(f"{self.path}: the checkpoint is damaged; delete it to train afresh")
        if (saved := json.loads(notes["progress"]))["run"] != self.run:
            return Progress()
        parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, value in tensors.items():
            parts[key.partition("/")[0]][key.partition("/")[2]] = value
        model.load_state_dict(parts["model"])
        for number, optimiser in enumerate(optimisers):
            states: dict[int, dict[str, Tensor]] = defaultdict(dict)
            for key, value in parts[str(number)].items():
                states[int(key.partition(".")[0])][key.partition(".")[2]] = value
            optimiser.load_state_dict(optimiser.state_dict() | {"state": dict(states)})
        return Progress(saved["step"], [tuple(row) for row in saved["history"]], parts["best"])
