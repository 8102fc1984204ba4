import json

import numpy as np
import pytest

import stemloop
from helpers import REPOSITORY, random_rna, rows, run_workflow, stemloop_command
from stemloop.formats.records import Record
from stemloop.predictors.muses import MemberProbabilities, weight_grid
from stemloop.predictors.outside import read_predictions
from stemloop.runtime.errors import InputError

FAMILIES = REPOSITORY / "resources/example/families.tsv"


def dense(pairs):
    matrix = np.zeros((pairs.length, pairs.length))
    matrix[pairs.i, pairs.j] = pairs.p
    return matrix


def test_the_blend_is_the_weighted_sum_of_the_matrices():
    members = [stemloop.fold(random_rna(80, 0), method=method, samples=0)[0].pairs for method in ("vienna", "loop")]
    assert dense(MemberProbabilities.of(members).blend([4, 1])) == pytest.approx(
        0.8 * dense(members[0]) + 0.2 * dense(members[1])
    )
    assert len(weight_grid(3)) == 66


def test_contrafolds_and_bpfolds_documented_formats(write):
    records = [Record("x", "GGAAACC"), Record("y", "AAAA")]
    posteriors = write("c/s0.posteriors", "1 G 6:1.5e-05 7:0.9\n2 G 6:0.75\n3 A\n4 A\n5 A\n6 C\n7 C\n")
    found, missing = read_predictions(posteriors.parent, records)
    assert (dense(found)[[0, 0, 1], [5, 6, 5]].tolist(), missing) == ([1.5e-5, 0.9, 0.75], None)
    table = write("input.csv", "seq_name,seq,dbn,CI\ns1,AAAA,....,0.1\ns0,GGAAACC,((...)),0.93\n")
    assert [dense(pairs).sum() for pairs in read_predictions(table, records)] == [2, 0]
    with pytest.raises(InputError, match="outside the sequence"):
        read_predictions(write("bad.posteriors", "1 G 9:0.5\n"), records)


def paired(write, records, predictions):
    """For each record, which of the (name, sequence) it gets. The k-th prediction has k pairs."""
    entries = (
        f">{name}\n{sequence}\n{'(' * k}{'.' * (len(sequence) - 2 * k)}{')' * k}\n"
        for k, (name, sequence) in enumerate(predictions, 1)
    )
    found = read_predictions(write("tool.dbn", "".join(entries)), [Record(*record) for record in records])
    return [pairs and len(pairs.p) for pairs in found]


def test_a_prediction_may_rewrite_ambiguous_bases(write):
    records = [("a first", "GGGRAACCC"), ("b", "GGGYAACCC"), ("c", "GGGKAACCC")]
    assert paired(write, records, [("b", "GGGNAACCC"), ("a", "GGGAAACCC")]) == [2, 1, None]
    assert paired(write, records, [("s0", "GGGNAACCC"), ("s1", "GGGYAACCC")]) == [1, 2, 1]
    posteriors = write("c/s0.posteriors", "1 G 7:0.9\n2 G 6:0.75\n3 N\n4 A\n5 N\n6 C\n7 C\n")
    assert dense(read_predictions(posteriors, [Record("x", "GGRAICC")])[0])[0, 6] == 0.9


def test_the_id_decides_between_predictions_of_one_sequence(write):
    records = [(name, "GGGAAACCC") for name in ("a", "b", "c", "b")]
    assert paired(write, records, [("x", "GGGAAACCC"), ("b", "GGGAAACCC"), ("a", "GGGAAACCC")]) == [3, 2, 1, 2]


@pytest.mark.parametrize(
    ("sequence", "cause"),
    [
        ("GGGRAUCCC", "it has U at position 6, where the RNA has A"),
        ("GGGCAACCC", "it has C at position 4, where the RNA has R"),
        ("GGGNNACCC", "it has N at position 5, where the RNA has A"),
        ("GGGRAACC", "it has 8 bases, and the RNA has 9"),
    ],
)
def test_a_prediction_of_another_sequence_is_refused_whatever_its_name(sequence, cause, write, caplog):
    assert paired(write, [("a", "GGGRAACCC")], [("a", sequence)]) == [None]
    assert cause in caplog.text


def test_the_search_finds_the_member_that_is_right_and_a_rerun_resumes(tmp_path, open_report):
    members = ["vienna", "loop", {"source": str(FAMILIES), "name": "<oracle>"}]
    config = {"annotate": {"inputs": str(FAMILIES), "valid": str(FAMILIES), "members": members, "shard_bases": 6000}}
    run_workflow(tmp_path, config)
    results = tmp_path / "results/annotate"
    assert json.loads((results / "stemloop-run.json").read_text())["weights"][2] >= 0.5
    assert [{**row, "style": ""} for row in rows(results / "structures.tsv.gz")] == [
        {**row, "style": ""} for row in rows(FAMILIES)
    ]
    page = open_report(results / "report.html")
    assert page.locator("#simplex .point").count() == 67
    assert "MUSES, which averages" in page.inner_text("#next")
    assert "<oracle>" in page.locator("#simplex").text_content()

    whole = (results / "structures.tsv.gz").read_bytes()
    for name in ("structures.tsv.gz", "report.html", "shards/000001.tsv.gz"):
        (results / name).unlink()
    assert run_workflow(tmp_path, config).count("rule annotate_shard:") == 1
    assert (results / "structures.tsv.gz").read_bytes() == whole


def test_a_member_without_a_prediction_is_an_error(write, tmp_path):
    write("one.dbn", ">a\nGGGAAACCC\n(((...)))\n")
    output = run_workflow(tmp_path, {"annotate": {"inputs": str(FAMILIES), "members": "one.dbn"}}, succeeds=False)
    assert "one has no prediction for record 'sim1.1'" in output


def test_the_papers_preset_plans(tmp_path):
    (tmp_path / "model_predict").mkdir()
    preset = REPOSITORY / "config/presets/muses-paper.yaml"
    assert stemloop_command("run", "annotate_split", "--configfile", preset, cwd=tmp_path).returncode == 0
    planned = stemloop_command("run", "-n", "--configfile", preset, cwd=tmp_path).stdout
    assert "rule annotate_contrafold:" in planned
    assert "rule annotate_bpfold:" in planned
