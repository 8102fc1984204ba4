"""A trained task, and its file."""

import pkgutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.model_file import TASK_FORMAT, below, grouped, read_model, write_model
from stemloop.predictors.loop.model import LoopModel
from stemloop.runtime.parallel import batches, library_threads, progress
from stemloop.tasks.blend import Blend
from stemloop.tasks.inputs import Reading, Rnas
from stemloop.tasks.member import Stored
from stemloop.tasks.problem import Problem

KEPT = "kept"
# Each is imported only if a file has it, which spares most predictions PyTorch.
_KINDS = {
    "majority": "linear:Linear",
    "length_gc": "trees:Trees",
    "kmers": "linear:Linear",
    "motifs": "linear:Linear",
    "trees": "trees:Trees",
    "neighbours": "neighbours:Neighbours",
    "encoder": "network:Network",
}
_BASES_AT_ONCE = 1_000_000
_SITES_AT_ONCE = 50_000  # fewer, because each base is then an item with its own features


@dataclass(frozen=True)
class TaskModel:
    problem: Problem
    members: dict[str, Stored]
    blends: dict[str, Blend]  # KEPT, and each baseline alone
    reading: Reading

    def scores(self, sequences: Sequence[str], blends: Sequence[str], threads: int) -> dict[str, NDArray]:
        """For each of those blends, [item, output]."""
        parts: dict[str, list[NDArray]] = {name: [] for blend in blends for name in self.blends[blend].weights}
        with progress(sum(map(len, sequences)), "nt") as advance:
            for part in batches(sequences, len, _SITES_AT_ONCE if self.reading.by_site else _BASES_AT_ONCE):
                rnas = Rnas.of(part, self.reading, threads)
                with library_threads(threads):
                    for name, scores in parts.items():
                        scores.append(self.members[name].scores(rnas))
                advance(sum(map(len, part)))
        by_model = {name: np.concatenate(scores) for name, scores in parts.items()}
        return {blend: self.blends[blend].scores(by_model) for blend in blends}

    def save(self, path: Path) -> None:
        loop_description, loop_tensors = self.reading.loop_model.parts() if self.reading.loop_model else (None, {})
        description = {
            "problem": asdict(self.problem),
            "members": {name: member.settings for name, member in self.members.items()},
            "blends": {name: asdict(blend) for name, blend in self.blends.items()},
            "loop": loop_description,
        }
        groups = {name: member.arrays for name, member in self.members.items()} | {"loop": loop_tensors}
        write_model(path, TASK_FORMAT, description, grouped(groups) | {"codon_pairs": self.reading.codon_pairs})

    @classmethod
    def load(cls, path: Path, device: str) -> "TaskModel":
        description, tensors = read_model(path, TASK_FORMAT)
        members = {
            name: pkgutil.resolve_name(f"stemloop.tasks.{_KINDS[name]}")(
                settings | {"device": device}, below(tensors, name)
            )
            for name, settings in description["members"].items()
        }
        blends = {name: Blend(**blend) for name, blend in description["blends"].items()}
        loop_model = description["loop"] and LoopModel.from_parts(description["loop"], below(tensors, "loop"))
        problem = Problem(**description["problem"])
        return cls(problem, members, blends, Reading(problem.kind == "site", loop_model, tensors["codon_pairs"]))
