"""What a task asks: its kind and classes, and each label as a number."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.records import Record
from stemloop.runtime.errors import InputError, nearest
from stemloop.tasks.settings import ProblemSettings

MAX_CLASSES = 5000
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_POSITIVE_WORDS = ("1.0", "true", "yes", "positive", "pos", "+")


def _number(text: str) -> float:
    text = normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    try:
        return float(text.replace(",", ".") if text.count(",") == 1 and "." not in text else text)
    except ValueError:
        return math.nan


def _spelling(label: str) -> str:
    """What `Yes` and `yes`, or `1` and `1.0`, have in common."""
    return (
        repr(value)
        if math.isfinite(value := _number(label)) and "." not in label.rstrip("0")[:-1]
        else normalize("NFKC", label).casefold()
    )


def _labels(records: Sequence[Record], kind: str) -> list[str]:
    if kind != "site":
        return [str(record.label) for record in records]
    for record in records:
        if len(str(record.label)) != len(record.sequence):
            raise InputError(
                f"record {record.id!r}: its label has {len(str(record.label))} characters for {len(record.sequence)} "
                "bases. A spreadsheet keeps such a label whole only in a column formatted as text"
            )
    return [*"".join(str(record.label) for record in records)]


@dataclass(frozen=True)
class Problem:
    """An item is what has a label: a base in a `site` task, and else an RNA."""

    kind: str
    classes: list[str]  # of two, the positive one is last
    balance: bool

    @classmethod
    def of(cls, records: Sequence[Record], options: ProblemSettings) -> "Problem":
        kind = options.kind
        balance = options.balance
        if kind == "regression":
            problem = cls(kind, [], False)
            if np.ptp(problem.targets(records)) == 0:
                raise InputError(f"every label is {records[0].label!r}, so there is nothing to learn")
            return problem
        labels = Counter(_labels(records, kind))
        key = str if kind == "site" else _spelling
        names = dict[str, str]()
        counts = Counter[str]()
        for label, count in labels.most_common():
            counts[names.setdefault(key(label), label)] += count
        if len(counts) == 1:
            raise InputError(f"every label is {next(iter(counts))!r}; a classifier needs two classes or more")
        if len(counts) > min(MAX_CLASSES, labels.total() / 2):
            hint = "for numbers, set kind to regression, and for one character a base, to site"
            raise InputError(f"{len(counts):,} different labels among {labels.total():,} are too many classes; {hint}")
        classes = sorted(counts)
        if (wanted := options.positive) is not None and key(str(wanted)) not in names:
            raise InputError(f"no label is {wanted!r}, which `positive` names{nearest(str(wanted), classes)}")
        if len(classes) == 2:
            words = _POSITIVE_WORDS if wanted is None else [key(str(wanted))]
            classes.sort(key=lambda name: (key(name) in words or _spelling(name) in words, -counts[name]))
        return cls(kind, classes, kind != "site" if balance is None else balance)

    @property
    def outputs(self) -> int:
        return len(self.classes) or 1

    def targets(self, records: Sequence[Record]) -> NDArray:
        """Each item's class number or value."""
        if not self.classes:
            with_commas = [str(record.label) for record in records if "," in str(record.label)]
            if with_commas and all(map(_THOUSANDS.fullmatch, with_commas)):
                raise InputError(
                    f"the comma in the label {with_commas[0]!r} may mark thousands or decimals; use no comma"
                )
            values = np.array([_number(str(record.label)) for record in records])
            if record := next(compress(records, ~np.isfinite(values)), None):
                raise InputError(f"record {record.id!r}: the label {record.label!r} is not a number")
            return values
        key = str if self.kind == "site" else _spelling
        labels = _labels(records, self.kind)
        numbers = {key(name): k for k, name in enumerate(self.classes)}
        by_label = {label: numbers.get(key(label), -1) for label in dict.fromkeys(labels)}
        if label := next((label for label, number in by_label.items() if number < 0), None):
            raise InputError(f"the label {label!r} does not occur in training{nearest(label, self.classes)}")
        return np.array([by_label[label] for label in labels])

    def weights(self, targets: NDArray) -> NDArray[np.float64]:
        """How much each item counts, with a mean of 1."""
        weights = 1 / np.bincount(targets)[targets] if self.balance else np.ones(len(targets))
        return weights / weights.mean()

    def loss(self, scores: NDArray, targets: NDArray) -> NDArray[np.float64]:
        """Each item's cross-entropy or squared error. `scores` is [item, output]."""
        if not self.classes:
            return (scores[:, 0] - targets) ** 2
        return -log_probabilities(scores)[np.arange(len(targets)), targets]


def log_probabilities(scores: NDArray) -> NDArray[np.float64]:
    """[item, class]: the log-softmax of each row of scores."""
    shifted = scores.astype(np.float64) - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
