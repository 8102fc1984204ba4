"""Text that has no >name lines: which lines are names, and where each sequence ends."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import dropwhile, groupby, pairwise

from stemloop.formats.alphabet import GAPS, LETTERS, looks_like_sequence
from stemloop.formats.notation import END_MARK, START_MARK, is_unavailable, read_notation
from stemloop.runtime.errors import InputError

log = logging.getLogger(__name__)

Entry = tuple[str | None, list[str]]  # a name, and the lines of its sequence and structure

_ADVICE = "put a >name line above each sequence"
_SHORTEST_SEQUENCE = 8  # of those that cannot be taken for a word
_LONGEST_WORD = 14
_LINE_WIDTH = 50  # programs wrap sequences at this width or more
_PLAIN = re.compile(rf"[ACGUTNacgutn]{{{_SHORTEST_SEQUENCE},}}")
_NUMBERED = re.compile(r"(?:(\d+)[.):]?\s+)?(.*?)(?:(?<!\s)\s+(\d+))?")
_STRUCTURE = re.compile(r"[.,:|_~\-]*[()\[\]{}<>.][^\s\d]*(\s.*)?|\S+\s+[.()\[\]{}<>]{3}.*|[Aa-cB-C]+[.()\[\]]{2}.*")
_BLOCKS_OF_TEN = re.compile(r"(\S{10}\s+)*\S{1,10}")
_NO_GAPS = str.maketrans("", "", GAPS + "&")


def _parts(line: str) -> tuple[str | None, str, str | None]:
    """The number before a line's letters, the letters, and the number after them."""
    found = None if line.isalpha() else _NUMBERED.fullmatch(line.strip())
    return (found[1], found[2], found[3]) if found else (None, line, None)


def _letters(line: str) -> str:
    if _PLAIN.fullmatch(line):
        return line
    letters = "".join(_parts(line)[1].replace("&", "").split())
    with suppress(InputError):  # it is raised again when the record is made
        return read_notation(letters)[0]
    return re.sub(r"/[^/]*/|[RMrm]", "", letters)


def _share_of_bases(letters: str) -> float:
    letters = letters.translate(_NO_GAPS).upper()
    return sum(map(letters.count, "ACGUTN")) / max(len(letters), 1)


def holds_bases(text: str) -> bool:
    """Whether this is surely meant as a sequence, though it may have a typing error."""
    if _PLAIN.fullmatch(text):
        return True
    letters = _letters(text)
    return len(letters.translate(_NO_GAPS)) >= _SHORTEST_SEQUENCE and _share_of_bases(letters) >= 0.8


def is_only_bases(text: str) -> bool:
    """`holds_bases`, or too short for it but with nothing else."""
    return holds_bases(text) or _share_of_bases(text) == 1


def _name_and_sequence(line: str) -> Entry | None:
    """A line that has words before or after its sequence, which must not be taken for IUPAC codes."""
    words = line.split()
    if len(words) > 1:
        for name, sequence in ((" ".join(words[:-1]), words[-1]), (" ".join(words[1:]), words[0])):
            is_long = len(sequence) > _LONGEST_WORD and holds_bases(sequence)
            is_words = re.search("[A-Za-z]", name) and not _STRUCTURE.fullmatch(name)
            if is_long and is_words and not is_only_bases(_letters(name)):
                return name, [sequence]
    return None


def _is_name(line: str, following: str) -> bool:
    """Many names, such as tRNA and TAR, are spelt in IUPAC codes alone. They are short, or in mixed case."""
    if holds_bases(line) or _STRUCTURE.fullmatch(line) or is_unavailable(line):
        return False
    letters = _letters(line)
    is_one_run = line.isalpha() and (line.isupper() or line.islower())
    if not letters or letters.upper().strip(LETTERS + GAPS):
        return not (is_one_run and len(line) > 2 * _LONGEST_WORD)  # a protein, for which the record has a message
    if len(letters) < _SHORTEST_SEQUENCE:
        is_word = _share_of_bases(letters) < 1 and not is_one_run
    else:
        is_word = len(letters) <= 2 * _LONGEST_WORD and not (letters.isupper() or letters.islower())
    is_short = len(letters) < _SHORTEST_SEQUENCE and _share_of_bases(letters) < 1
    return (is_word or is_short) and len(_letters(following)) > max(len(letters), _SHORTEST_SEQUENCE - 1)


def _numbering_continues(line: str, following: str) -> bool:
    """Whether the positions beside two lines show that they are one sequence."""
    (start, _, end), (next_start, _, next_end) = _parts(line), _parts(following)
    if start and next_start:
        return int(next_start) - int(start) == len(_letters(line))
    if end and next_end:
        return int(next_end) - int(end) == len(_letters(following))
    # A selection often starts after the first line's number.
    return bool(next_start and int(next_start) == len(_letters(line)) + 1)


def is_numbered_paste(lines: Sequence[str]) -> bool:
    return any(holds_bases(line) and _numbering_continues(line, following) for line, following in pairwise(lines))


def _split_numbered(lines: list[str]) -> list[list[str]]:
    sequences = [[lines[0]]]
    for line, following in pairwise(lines):
        start, _, end = _parts(following)
        if _numbering_continues(line, following):
            sequences[-1].append(following)
        elif start == "1" or (end and int(end) == len(_letters(following))):
            sequences.append([following])
        else:
            raise InputError(f"the positions do not follow on at {following[:30]!r}; a line or a base may be missing")
    return sequences


def _wrap_width(lines: Sequence[str]) -> int:
    """The width of all lines but the last, if the last is no wider; else 0."""
    *full, last = (len(_letters(line)) for line in lines)
    return full[0] if len({*full}) == 1 and last <= full[0] else 0


def _is_round(width: int) -> bool:
    return width % 10 == 0 or width == 64


def looks_wrapped(lines: Sequence[str]) -> bool:
    """Whether the lines are laid out as databases and editors lay out one sequence."""
    if len(lines) < 2:
        return False
    width = _wrap_width(lines)
    return is_numbered_paste(lines) or (width in (50, 60, 70, 80) and len(_letters(lines[-1])) < width)


def _refuse_wrapped(lines: Sequence[str]) -> None:
    """A list of sequences can look like a wrapped one. That shape is refused where chance seldom gives it."""
    widths = [len(_letters(line)) for line in lines]
    width = max(widths)
    full = widths.count(width)
    is_round = _is_round(width)
    is_one = full == len(widths) - 1 and widths[-1] < width
    is_likely = (width >= 30 or is_round) if full > 1 else (width >= 30 and is_round)
    are_several = is_round and width >= _LINE_WIDTH and widths[-1] < width and 2 * full >= len(widths) > 2
    if (is_one and is_likely) or are_several:
        what = "one" if is_one else "fewer"
        raise InputError(f"these could be {len(lines)} sequences, or {what} wrapped at {width} letters; {_ADVICE}")
    if len(lines) > 1 and width >= _LINE_WIDTH and (is_one or (full == len(widths) and is_round)):
        log.warning("read %d lines as one sequence each; if they are one sequence, put a >name line above", len(lines))


def _is_one_sequence(lines: Sequence[str]) -> bool:
    """Whether 5' and 3' marks, or blocks of ten as databases print them, show that the lines belong together."""
    if len(lines) < 2:
        return False
    if START_MARK.match(lines[0]) and END_MARK.search(lines[-1]):
        return not any(map(START_MARK.match, lines[1:]))
    return all(map(_BLOCKS_OF_TEN.fullmatch, lines)) and _wrap_width(lines) >= _LINE_WIDTH


def _split_at_structures(lines: list[str]) -> list[list[str]]:
    sequences: list[list[str]] = [[]]
    for line in lines:
        if sequences[-1] and _STRUCTURE.fullmatch(sequences[-1][-1]) and looks_like_sequence(line.split()[0]):
            sequences.append([])
        sequences[-1].append(line)
    return sequences


def _split_sequences(text: list[str]) -> list[list[str]]:
    """The lines of each sequence, in text that has no names."""
    lines = [line for line in text if line]
    if not all(map(str.isalpha, lines)):
        if any(_STRUCTURE.fullmatch(line) and not holds_bases(line) for line in lines):
            return _split_at_structures(lines)
        for line in lines:
            if sum(len(word) > _LONGEST_WORD and holds_bases(word) for word in line.split()) > 1:
                raise InputError(f"the line {line[:30]!r} could be one sequence or several side by side; {_ADVICE}")
        if is_numbered_paste(lines):
            return _split_numbered(lines)
        if all(_parts(line)[0] for line in lines):  # a numbered list
            return [[_parts(line)[1]] for line in lines]
        if all(START_MARK.match(line) and END_MARK.search(line) for line in lines):
            return [[line] for line in lines]
    paragraphs = [list(group) for is_text, group in groupby(text, bool) if is_text]
    if long := [paragraph for paragraph in paragraphs if len(paragraph) > 1]:
        if all(map(_is_one_sequence, long)):
            return paragraphs
        width, *other_widths = {*map(_wrap_width, long)}
        ends_short = any(len(_letters(paragraph[-1])) < width for paragraph in long)
        is_wrapped = ends_short and (width % 10 == 0 or any(len(paragraph) > 2 for paragraph in long))
        if len(paragraphs) > 1 and width >= _LINE_WIDTH and not other_widths and is_wrapped:
            return paragraphs
    if _is_one_sequence(lines):
        return [lines]
    _refuse_wrapped(lines)
    if len(paragraphs) > 1:
        for paragraph in long:
            _refuse_wrapped(paragraph)
    return [[line] for line in lines]


def _mark_names(lines: list[str]) -> list[bool]:
    are_names = [_is_name(line, following) for line, following in pairwise([*lines, ""])]
    # Where short lines and sequences take turns, names such as "gag" and "antitrypsin" show themselves too.
    names = lines[::2]
    sequences = lines[1::2]
    take_turns = len(names) == len(sequences) and all(
        (is_name or len(name) <= _LONGEST_WORD < len(sequence)) and holds_bases(sequence)
        for name, sequence, is_name in zip(names, sequences, are_names[::2], strict=True)
    )
    if take_turns and any(are_names):
        return [True, False] * len(names)
    if take_turns and all(len(name) < _SHORTEST_SEQUENCE or _share_of_bases(name) < 0.6 for name in names):
        raise InputError(f"{names[0]!r} could be a sequence, or the name of the one below it; {_ADVICE}")
    return are_names


def _named_stretches(text: list[str]) -> Iterator[Entry]:
    are_names = iter(_mark_names([line for line in text if line]))
    name: str | None = None
    body: list[str] = []
    for line in text:
        if line and next(are_names):
            if name is not None or body:
                yield name, body
            name = line.removesuffix(":")
            body = []
        elif line or body:
            body.append(line)
    yield name, body


def _under_name(name: str | None, text: list[str]) -> Entry:
    lines = [line for line in text if line]
    if not lines:
        raise InputError(f"{str(name)[:40]!r} is not a sequence, and no sequence follows it as one would a name")
    if name is None:
        raise InputError(f"some lines look like names, but the first sequence has none; {_ADVICE}")
    is_wrapped = len(lines) > 1 and _wrap_width(lines) >= _LINE_WIDTH and len(_letters(lines[-1])) < len(lines[0])
    if is_wrapped:
        return name, lines
    sequences = _split_sequences(text)
    if len(sequences) > 1:
        raise InputError(f"the {len(lines)} lines under {name[:40]!r} could be one sequence or several; {_ADVICE}")
    return name, sequences[0]


def bare_entries(lines: Sequence[str]) -> list[Entry]:
    """Empty lines count: they may set one sequence apart from the next."""
    text = ["" if line in ("//", "ORIGIN") else line for line in lines]  # the frame of a paste from GenBank
    if not any(text):
        return []
    beside = [entry for entry in map(_name_and_sequence, text) if entry]
    if beside:
        rows = dropwhile(lambda line: not (_name_and_sequence(line) or is_only_bases(line)), text)  # below any title
        if len(beside) < sum(map(bool, rows)):
            raise InputError(f"{beside[0][0]!r} stands beside a sequence, but other lines have no name; {_ADVICE}")
        return beside
    stretches = list(_named_stretches(text))
    title = next((k for k, (_, body) in enumerate(stretches) if body), None)
    if title is None:
        raise InputError(f"it holds no sequence in a format that is known; it begins {lines[0][:40]!r}")
    if len(stretches) > title + 1:
        return [_under_name(*stretch) for stretch in stretches[title:]]
    name, body = stretches[title]
    sequences = _split_sequences(body)
    if len(sequences) == 1:
        return [(name, sequences[0])]
    if name and name.isalpha() and looks_like_sequence(name) and not re.search("[RD]NA", name):
        raise InputError(f"{name!r} could be a sequence, a name or a title; {_ADVICE}")
    width = _wrap_width([line for line in body if line])
    if name and width >= _LINE_WIDTH and _is_round(width):
        raise InputError(f"the lines under {name[:40]!r} could be one sequence or several; {_ADVICE}")
    return [(None, sequence) for sequence in sequences]  # one line of words above them all is a title
