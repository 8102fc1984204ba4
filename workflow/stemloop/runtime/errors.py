"""The one kind of error that users are meant to see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

PREFIX = "stemloop: "  # of every line that is meant for the console
ERROR_PREFIX = f"{PREFIX}error: "


class InputError(ValueError):
    """Something that the user can put right. Its message is one line and is shown without a traceback."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` (a file, a record, a sample) in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def nearest(word: str, choices: Iterable[str]) -> str:
    """A hint that names the choice most like a misspelt word, if any is close."""
    by_folded = {choice.casefold(): choice for choice in choices}
    matches = get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.65)
    return f"; did you mean {by_folded[matches[0]]!r}?" if matches else ""
