"""The options of `tasks`. Its schema describes them, and holds their defaults."""

from dataclasses import dataclass, replace

from stemloop.tasks.settings import ModelSettings, ProblemSettings


@dataclass(frozen=True)
class TaskData(ProblemSettings):
    train: str
    test: str | None
    valid: str | None
    seed: int


@dataclass(frozen=True)
class TaskOptions(ModelSettings, TaskData):
    def for_fitting(self) -> "TaskOptions":
        """Fitting needs only to know whether there is a test file, so another one does not rerun it."""
        return replace(self, test=self.test and "given")
