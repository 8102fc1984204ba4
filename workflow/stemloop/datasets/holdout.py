"""A validation set for those who bring none."""

import zlib

from stemloop.formats.records import Record

_HELD_OUT_SHARE = 0.1


def hold_out(sets: list[list[Record]], seed: int) -> tuple[list[list[Record]], list[Record]]:
    """Set whole families aside, and single sequences where there are too few families for that."""
    records = [record for rows in sets for record in rows]
    by_family = len({record.family for record in records}) >= 1 / _HELD_OUT_SHARE

    def group(record: Record) -> str:
        return (by_family and record.family) or record.sequence

    groups = sorted({*map(group, records)}, key=lambda name: (zlib.crc32(name.encode(), seed), name))
    held = set(groups[: max(1, round(_HELD_OUT_SHARE * len(groups)))])
    kept = [[record for record in rows if group(record) not in held] for rows in sets]
    return kept, [record for record in records if group(record) in held]
