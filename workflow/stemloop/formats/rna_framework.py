"""The XML that RNA Framework's rf-norm and rf-combine write."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile
from xml.etree import ElementTree

from stemloop.formats.reactivities import ProbingData, parse_value
from stemloop.runtime.errors import InputError, located


def is_rna_framework(top: Sequence[str]) -> bool:
    first = next((line.lstrip() for line in top if line.strip()), "")
    return first.startswith("<") and any("<transcript" in line for line in top)


def _transcript(element: ElementTree.Element) -> ProbingData:
    name = element.get("id", "").strip()
    with located(f"transcript {name!r}"):
        sequence, text = ("".join(element.findtext(f"{{*}}{tag}", "").split()) for tag in ("sequence", "reactivity"))
        if not text:
            raise InputError("it has no <reactivity>; give the XML that rf-norm or rf-combine writes")
        values = [parse_value(cell) for cell in text.removesuffix(",").split(",")]
        if len(values) != len(sequence):
            raise InputError(f"it has {len(values)} reactivities for {len(sequence)} bases")
        return ProbingData(name, values, bases=list(sequence))


def read_rna_framework(lines: Iterable[str]) -> Iterator[ProbingData]:
    try:
        text = "\n".join(dropwhile(lambda line: not line.strip(), lines))
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"the XML is damaged: {error}") from None
    return (_transcript(element) for element in root.iter() if element.tag.rpartition("}")[2] == "transcript")
