"""`stemloop.embed`."""

import os

from stemloop.formats.given import Sequences, as_records
from stemloop.jobs.embed.options import EmbedOptions
from stemloop.language.embedding import Embedded, embed_records, ready_encoder
from stemloop.models.encoding import matrix_feature
from stemloop.runtime.config import resolve_options


def embed(
    sequences: Sequences,
    *,
    encoder: str | os.PathLike[str] = "bundled",
    matrix: bool = False,
    long_rnas: str = "overlapping",
    device: str = "cpu",
    threads: int = 1,
) -> list[Embedded]:
    """Each RNA's `classification`, `mean`, `bases` and, if asked for, `matrix` features, as NumPy arrays.

    `sequences` are as for `fold`, and the options are those of the `embed` section.
    """

    options = resolve_options(
        "embed", EmbedOptions, {"encoder": os.fspath(encoder), "long_rnas": long_rnas, "device": device}
    )
    loaded = ready_encoder(options.encoder, options.device)
    choose_maps = matrix_feature(loaded) if matrix else None
    return list(embed_records(loaded, as_records(sequences), options.long_rnas, choose_maps, threads))
