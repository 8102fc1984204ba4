import gzip
import hashlib
import io
import shutil
import threading
import zipfile
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from helpers import REPOSITORY, random_rna, rows, run_workflow
from stemloop.datasets import download as downloads
from stemloop.datasets.homology_tools import cd_hit_representatives
from stemloop.datasets.similarity import nearest_neighbours, similar_pairs
from stemloop.datasets.splits import SPLITS, split_rnas
from stemloop.runtime.errors import InputError

needs_programs = pytest.mark.skipif(
    not all(map(shutil.which, ("cd-hit-est", "blastn"))), reason="needs CD-HIT and BLAST"
)
FAMILIES = REPOSITORY / "resources/example/families.tsv"


def identity(a, b):
    """By the textbook table of longest common subsequences."""
    row = [0] * (len(b) + 1)
    for x in a:
        above, row = row, [0]
        for k, y in enumerate(b):
            row.append(above[k] + 1 if x == y else max(above[k + 1], row[k]))
    return 2 * row[-1] / (len(a) + len(b))


def curated(folder):
    return {name: rows(folder / f"results/curate/{name}.tsv.gz") for name in (*SPLITS, "dropped")}


def assert_no_leak(sets, holdout=()):
    groups = [[row["sequence"] for row in sets[name]] for name in SPLITS]
    assert all(groups)
    for these, those in combinations([*groups, holdout], 2):
        assert all(Levenshtein.normalized_similarity(a, b) < 0.8 for a in these for b in those)


@given(st.lists(st.text("ACGU", min_size=1, max_size=14), min_size=2, max_size=12))
def test_similarity_equals_brute_force(sequences):
    expected = {
        (i, j) for i, j in combinations(range(len(sequences)), 2) if identity(sequences[i], sequences[j]) >= 0.8
    }
    assert {tuple(sorted(pair)) for pair in similar_pairs(sequences, 0.8, 1).T.tolist()} == expected
    nearest = nearest_neighbours(sequences[:1], sequences[1:], 1)[1][0]
    assert nearest == pytest.approx(max(identity(sequences[0], other) for other in sequences[1:]), abs=1e-5)


@given(st.integers(0, 1000), st.sampled_from(["cluster", "family"]))
def test_no_link_crosses_a_split(seed, by):
    rng = np.random.default_rng(seed)
    families, links = (
        rng.choice([""] * 20 + [f"f{k}" for k in range(60)], 300).tolist(),
        rng.integers(300, size=(2, 70)),
    )
    splits, leaks = split_rnas(families, links, by, [0.7, 0.2, 0.1], rng)
    assert all(splits[a] == splits[b] for a, b in links.T if a not in leaks and b not in leaks)
    assert np.bincount(splits) / 300 == pytest.approx([0.7, 0.2, 0.1], abs=0.1)
    if by == "family":
        assert len({(f, split) for f, split in zip(families, splits, strict=True) if f}) == len({*families} - {""})
    else:
        assert not leaks


@needs_programs
def test_cd_hit_loses_no_short_rna_and_keeps_strands_apart(tmp_path):
    rna = random_rna(80, 0)
    antisense = rna[::-1].translate(str.maketrans("ACGU", "UGCA"))
    assert cd_hit_representatives([rna[:-3], rna, antisense, "ACGUA"], 0.8, tmp_path, 1).tolist() == [1, 1, 2, 3]


@needs_programs
@pytest.mark.parametrize("options", [{}, {"split": "family", "keep": "all", "sample": 0.9}])
def test_every_record_is_placed_or_dropped_with_its_reason(write, tmp_path, open_report, options):
    members, held = rows(FAMILIES), random_rna(300, 1)
    extra = {
        "copy": members[0]["sequence"],
        "tiny": "ACGU",
        "vague": "ACGN" * 9,
        "protein": "MEEPQ",
        "=piece": held[90:150],
    }
    (
        write("my data/extra.fa", "".join(f">{name}\n{sequence}\n" for name, sequence in extra.items())),
        write("held.fa", held),
    )
    inputs = [{"path": str(FAMILIES), "style": "core"}, "my data"]
    run_workflow(tmp_path, {"curate": {"inputs": inputs, "holdout": "held.fa"} | options})
    sets = curated(tmp_path)
    assert Counter(row["id"].lstrip("'") for table in sets.values() for row in table) == Counter(
        [*(m["id"] for m in members), *extra]
    )
    steps = {row["id"]: row["step"] for row in sets["dropped"]}
    assert [steps[name] for name in ("copy", "tiny", "vague", "protein", "'=piece")] == [
        "duplicate",
        "length",
        "ambiguous bases",
        "unreadable",
        "holdout",
    ]
    assert_no_leak(sets, [held])
    assert all(
        row | {"style": None} in [m | {"style": None} for m in members] and row["style"] == "core"
        for row in sets["test"]
    )
    if options:
        assert not {row["family"] for row in sets["train"]} & {row["family"] for row in sets["valid"] + sets["test"]}
    page = open_report(tmp_path / "results/curate/report.html")
    assert page.locator(".plot").count() == 2
    page.get_by_role("searchbox").fill("vague")
    assert "bases that are not A, C, G or U" in page.inner_text("#dropped tbody")


@needs_programs
def test_archiveii_does_not_leak(data, tmp_path):
    archive, holdout = (data / f"structure/{name}.tsv.gz" for name in ("archiveii", "rivas_testseta"))
    run_workflow(tmp_path, {"curate": {"inputs": str(archive), "holdout": str(holdout)}})
    assert_no_leak(curated(tmp_path), [row["sequence"] for row in rows(holdout)])


@pytest.fixture
def server(monkeypatch):
    """Serves each path's answers in turn, as (status, body, announced length), and then repeats the last."""
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    answers = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            queue = answers[self.path]
            status, body, length = queue.pop(0) if len(queue) > 1 else queue[0]
            self.send_response(status)
            self.send_header("Content-Length", length or len(body))
            if self.path.endswith(".gz"):  # as some servers do, though the file itself is what is compressed
                self.send_header("Content-Encoding", "gzip")
            self.end_headers()
            self.wfile.write(body)

    def serve(name, *sequence):
        answers[f"/{name}"] = list(sequence)
        return f"http://127.0.0.1:{running.server_port}/{name}"

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield serve
        running.shutdown()


def test_a_download_is_retried_until_it_is_whole(server, tmp_path):
    body = gzip.compress(b">a\nACGU\n" * 100)
    url = server("a.fa.gz", (503, b"", 0), (200, body[:20], len(body)), (200, body[:20], 0), (200, body, 0))
    downloads.download(url, tmp_path, hashlib.sha256(body).hexdigest())
    assert (tmp_path / "a.fa.gz").read_bytes() == body


@pytest.mark.parametrize(
    ("answer", "digest", "cause"),
    [
        ((404, b"", 0), None, "failed: HTTP Error 404"),
        ((429, b"", 0), None, "5 times: 429"),
        ((200, b">a", 9), None, "5 times: .*2 bytes read, 7 more expected"),
        ((200, b">a", 0), "0" * 64, "5 times: SHA256"),
        ((200, b"<html>", 0), None, "web page"),
    ],
)
def test_a_bad_download_names_the_cause(server, tmp_path, answer, digest, cause):
    with pytest.raises(InputError, match=cause):
        downloads.download(server("a.fa", answer), tmp_path, digest)
    assert not any(tmp_path.iterdir())


def test_a_damaged_archive_is_fetched_again_and_unpacked(server, tmp_path):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("set/a.fa", ">a\nACGU\n")
    body = archive.getvalue()
    downloads.download(server("a.zip", (200, body.replace(b"ACGU", b"AAAA"), 0), (200, body, 0)), tmp_path, None)
    assert [path.name for path in tmp_path.iterdir()] == ["set"]
    assert (tmp_path / "set/a.fa").read_text() == ">a\nACGU\n"


def test_a_download_is_an_ordinary_file_with_a_known_suffix(server, write, tmp_path):
    downloads.download(server("export", (200, b">a", 0)), tmp_path / "new", hashlib.sha256(b">a").hexdigest().upper())
    assert (tmp_path / "new/export.txt").stat().st_mode == write("other", "").stat().st_mode


def preset(name):
    return yaml.safe_load((REPOSITORY / f"config/presets/{name}.yaml").read_text())


@needs_programs
def test_the_brndata_preset(server, write, tmp_path):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        for k in range(30):
            files.writestr(f"dbnFiles/b{k}.dbn", f"#Name: b{k}\n#Length: 60\n{random_rna(60, k)}\n((({'.' * 54})))\n")
    seed = "".join(
        f"# STOCKHOLM 1.0\n#=GF AC RF{k}\nr{k} {random_rna(60, k)}\n#=GC SS_cons <{'_' * 58}>\n//\n"
        for k in range(30, 60)
    )
    config = preset("brndata")
    for entry, body in zip(
        config["curate"]["inputs"], (archive.getvalue(), gzip.compress(seed.encode())), strict=False
    ):
        entry["path"] = server(entry["path"].rsplit("/")[-1], (200, body, 0))
    write("lncrnadb.fasta", "".join(f">l{k}\n{random_rna(60, k)}\n" for k in range(60, 100)))
    run_workflow(tmp_path, config)
    kept = [row for name in SPLITS for row in curated(tmp_path)[name]]
    assert len(kept) == 30
    assert {(row["id"][0], row["style"], row["structure"].count("(")) for row in kept} == {
        ("b", "core", 3),
        ("r", "core", 1),
        ("l", "", 0),
    }


def test_the_rnacentral_preset_streams(server, tmp_path, open_report):
    fasta = "".join(f">URS{k} rRNA from 1 species\n{random_rna(40 if k else 513, k, 'ACGT')}\n" for k in range(2001))
    config = {
        "curate": preset("rnacentral")["curate"]
        | {"inputs": server("a.fasta.gz", (200, gzip.compress(fasta.encode()), 0))}
    }
    run_workflow(tmp_path, config)
    assert [len(table) for table in curated(tmp_path).values()] == [
        pytest.approx(1900, abs=35),
        0,
        pytest.approx(100, abs=35),
        1,
    ]
    assert "not audited" in open_report(tmp_path / "results/curate/report.html").locator(".notice").text_content()
