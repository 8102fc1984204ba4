"""Where a training run stands, in a safetensors file, so that a killed run resumes."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.optim import Optimizer

from stemloop.errors import InputError


@dataclass
class Progress:
    step: int = 0
    history: list[tuple[int, float, float]] = field(default_factory=list)  # step, training loss, validation loss
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    @property
    def validations_since_best(self) -> int:
        losses = [loss for _, _, loss in self.history]
        return len(losses) - 1 - losses.index(min(losses)) if losses else 0


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    run: str  # tells this run from one with other data, settings or code, whose checkpoint is no use

    def save(self, progress: Progress, model: nn.Module, optimisers: Sequence[Optimizer]) -> None:
        parts = {"model": model.state_dict(), "best": progress.best_weights}
        for number, optimiser in enumerate(optimisers):
            states = optimiser.state_dict()["state"].items()
            parts[str(number)] = {f"{place}.{name}": value for place, state in states for name, value in state.items()}
        tensors = {
            f"{part}/{name}": value.cpu().contiguous()
            for part, values in parts.items()
            for name, value in values.items()
        }
        unfinished = self.path.with_suffix(".part")
        unfinished.parent.mkdir(parents=True, exist_ok=True)
        save_file(
            tensors,
            unfinished,
            {"progress": json.dumps({"run": self.run, "step": progress.step, "history": progress.history})},
        )
        unfinished.replace(self.path)

    def restore(self, model: nn.Module, optimisers: Sequence[Optimizer]) -> Progress:
        if not self.path.exists():
            return Progress()
        parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
        try:
            with safe_open(self.path, "pt") as file:
                saved = json.loads(file.metadata()["progress"])
                for part, _, name in (key.partition("/") for key in list(file.keys())):
                    parts[part][name] = file.get_tensor(f"{part}/{name}")
        except SafetensorError:
            raise InputError(f"{self.path}: the checkpoint is damaged; delete it to train afresh") from None
        if saved["run"] != self.run:
            return Progress()
        model.load_state_dict(parts["model"])
        for number, optimiser in enumerate(optimisers):
            states: dict[int, dict[str, Tensor]] = defaultdict(dict)
            for key, value in parts[str(number)].items():
                states[int(key.partition(".")[0])][key.partition(".")[2]] = value
            optimiser.load_state_dict(optimiser.state_dict() | {"state": dict(states)})
        return Progress(saved["step"], [tuple(row) for row in saved["history"]], parts["best"])
