"""Whether bases overlap in drawings, and the size and opening time of `fold`'s report. It needs Chromium."""

import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright
from scipy.spatial import KDTree

from common import STEMLOOP, data_parser, measure, read_table
from stemloop.structure.drawing import STYLE, layout

OPENINGS = 3


def count_overlaps(data):
    print("set\tdrawings\twith overlapping bases\tslowest layout (s)")
    for name in ("archiveii_test", "ssu_test", "bprna_ts0", "pseudobase_test"):
        rows, overlapping, slowest = read_table(data / f"structure/{name}.tsv.gz", "structure"), 0, 0.0
        for row in rows:
            start = time.perf_counter()
            places = layout(row["structure"])
            slowest = max(slowest, time.perf_counter() - start)
            overlapping += bool(KDTree(places).query_pairs(2 * STYLE["radius"]))
        print(f"{name}\t{len(rows)}\t{overlapping}\t{slowest:.2f}", flush=True)


def seconds_to_open(browser, report):
    """Until the first RNA is drawn, in a fresh tab: by the clock, and of the tab's processor time."""
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")
    start = time.perf_counter()
    page.goto(report.as_uri())
    page.wait_for_selector("#drawing .bases")
    seconds = time.perf_counter() - start
    metrics = {own["name"]: own["value"] for own in session.send("Performance.getMetrics")["metrics"]}
    page.close()
    return seconds, metrics["ProcessTime"]


def time_reports(data, folder):
    rows = read_table(data / "structure/bprna_tr0.tsv.gz", "sequence")
    print("RNAs\tbases\treport (MB)\topens in (s)\tprocessor time (s)")
    for count in (1, 10_000):
        sequences, fasta, out = [row["sequence"] for row in rows[:count]], folder / "rnas.fa", folder / str(count)
        fasta.write_text("".join(f">r{k}\n{sequence}\n" for k, sequence in enumerate(sequences)))
        measure(*STEMLOOP, "fold", fasta, "--out", out, "--method", "loop", "--threads", 1)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
            seconds, busy = np.median([seconds_to_open(browser, out / "report.html") for _ in range(OPENINGS)], axis=0)
        size = (out / "report.html").stat().st_size / 1e6
        print(f"{count}\t{sum(map(len, sequences))}\t{size:.1f}\t{seconds:.1f}\t{busy:.1f}", flush=True)


if __name__ == "__main__":
    data = data_parser(__doc__).parse_args().data
    count_overlaps(data)
    with tempfile.TemporaryDirectory() as scratch:
        time_reports(data, Path(scratch))
