"""Binding rules to steps, what reruns a step, and adding a job."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
import yaml
from snakemake.api import SnakemakeApi
from snakemake.settings.types import ConfigSettings, OutputSettings, ResourceSettings

from helpers import REPOSITORY, TRNA, rows, rules_run
from stemloop.jobs.tasks.options import TaskOptions
from stemloop.paths import SNAKEFILE
from stemloop.runtime.config import schema, section_names
from stemloop.runtime.job import job_type
from stemloop.runtime.steps import bound, named_values

EVERY_SECTION = yaml.safe_load((REPOSITORY / "tests/every-section.yaml").read_text())
# With these too, every rule that depends on an option is loaded.
OTHER_OPTIONS = {
    "curate": {"inputs": "resources/example/families.tsv", "split": "stream"},
    "fold": {"inputs": "resources/example/rnas.fasta", "export": ["dbn", "ct", "bpseq"]},
    "embed": {"inputs": "resources/example/rnas.fasta", "features": ["bases", "matrix"]},
    "bias": {"spike_in": "ACGTNNNNACGT"},
}


@pytest.mark.parametrize("config", [EVERY_SECTION, OTHER_OPTIONS])
def test_every_rule_gives_its_function_exactly_what_it_takes(config, monkeypatch):
    monkeypatch.chdir(REPOSITORY)
    with SnakemakeApi(OutputSettings()) as api:
        loaded = api.workflow(ResourceSettings(cores=1), ConfigSettings(config=config), snakefile=SNAKEFILE)
        rules = [rule for rule in loaded._workflow.rules if rule.output]
    assert len(rules) > 2 * len(config)
    for rule in rules:
        assert bound(rule.params.step, [*named_values(rule.input, rule.output, rule.params), "threads"]), rule.name


def test_a_name_that_does_not_match_is_an_error():
    function = "jobs.fold.exports:export_structures"
    with pytest.raises(TypeError, match="takes no exportd"):
        bound(function, ["structures", "bases", "exportd", "kind"])
    with pytest.raises(TypeError, match="is given no exported"):
        bound(function, ["structures", "bases", "kind"])
    with pytest.raises(TypeError, match="is given no samples, conformations, bases, pairs, families"):
        bound("jobs.fold.tables:gather_tables", ["parts", "structures"])


@pytest.mark.parametrize("name", section_names())
def test_a_jobs_options_are_the_keys_of_its_schema(name):
    kind = TaskOptions if name == "tasks" else job_type(name).options_type
    keys = (schema(name)["additionalProperties"] or schema(name))["properties"]
    assert {field.name for field in fields(kind)} == {*keys, "seed"}


@pytest.fixture
def checkout(tmp_path):
    """A copy of the project to edit, and a function that runs its command there."""
    copy = tmp_path / "checkout"
    shutil.copytree(REPOSITORY, copy, symlinks=True, ignore=shutil.ignore_patterns(".*", "results", "tests", "docs"))

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(copy / "workflow")}
        command = [sys.executable, "-m", "stemloop", *arguments]
        done = subprocess.run(command, cwd=copy, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    return copy, run


def test_only_code_that_computes_a_result_reruns_it(checkout):
    copy, run = checkout
    (copy / "t.fa").write_text(TRNA)
    (copy / "s.tsv").write_text("sample\tfq1\ns\tresources/example/even.fastq.gz\n")
    bias = EVERY_SECTION["bias"] | {"samples": "s.tsv", "cutadapt": False, "trimmomatic": False}
    (copy / "my.yaml").write_text(yaml.safe_dump({"fold": {"inputs": "t.fa", "method": "loop"}, "bias": bias}))
    targets = ("run", "fold", "results/bias/alignments/s.bam", "--configfile", "my.yaml")
    run(*targets)

    def planned_after(*edits):
        originals = {}
        for name, old, new in edits:
            path = copy / "workflow/stemloop" / name
            originals.setdefault(path, path.read_text())
            edited, count = re.subn(old, new, path.read_text(), count=1, flags=re.MULTILINE)
            assert count, (name, old)
            path.write_text(edited)
        planned = rules_run(run(*targets, "-n")) - {"fold"}
        for path, text in originals.items():
            path.write_text(text)
        return planned

    for path in (*copy.rglob("*.py"), *copy.rglob("*.safetensors")):  # as an upgrade does
        path.touch()
    assert set() == planned_after(
        ("__init__.py", r'__version__ = ".*"', '__version__ = "9.0"'),
        ("runtime/errors.py", "^class ", "# A comment.\nclass "),
        ("runtime/programs.py", "is not on PATH", "is missing"),
        ("structure/partition.py", '^"""', '"""Another docstring. '),
        ("predictors/folding.py", "the limit is", "the most is"),
        ("predictors/folding.py", "are not normalised", "look raw"),
        ("jobs/bias/aligning.py", '"collate", ', '"collate", "-f", '),  # another step's command, in the aligner's file
    )
    assert planned_after(("jobs/fold/report.js", "^", "// Edited.\n")) == {"fold_report"}
    after_constant = planned_after(("structure/loop_terms.py", r"^(MAX_\w+ = )", r"\g<1>1 + "))
    assert "fold_shard" in after_constant
    assert not any(rule.startswith("bias") for rule in after_constant)
    assert planned_after(("jobs/bias/aligning.py", '"--reorder", ', "")) == {"bias_align", "bias_merge"}
    with (copy / "resources/models/loop.safetensors").open("ab") as model:
        model.write(b" ")
    assert "fold_shard" in planned_after()


TOY = {
    "stemloop/jobs/toy/__init__.py": "",
    "stemloop/jobs/toy/options.py": """
from dataclasses import dataclass

@dataclass(frozen=True)
class ToyOptions:
    inputs: list[str]
    base: str
    seed: int
""",
    "stemloop/jobs/toy/files.py": """
from stemloop.runtime.files import Folders

FOLDERS = Folders.of("toy")
TABLE = FOLDERS.results / "counts.tsv"
""",
    "stemloop/jobs/toy/job.py": """
from stemloop.jobs.toy.files import TABLE
from stemloop.jobs.toy.options import ToyOptions
from stemloop.runtime.job import Job

class ToyJob(Job[ToyOptions]):
    options_type = ToyOptions
    products = {"rnas": [TABLE]}
    programs = ("sort",)

    def finding(self) -> str:
        return f"Counted {self.options.base}"

JOB = ToyJob
""",
    "stemloop/jobs/toy/steps.py": r"""
from pathlib import Path
from stemloop.formats.reader import read_records
from stemloop.jobs.toy.options import ToyOptions

def count(table: Path, options: ToyOptions) -> None:
    rnas = read_records(map(Path, options.inputs))
    lines = (f"{rna.sequence}\t{rna.sequence.count(options.base)}\n" for rna in rnas)
    table.write_text("sequence\tcount\n" + "".join(lines))
""",
    "stemloop/jobs/toy/report.py": """
from pathlib import Path
from stemloop.report.page import write_page

def write_report(report: Path, table: Path) -> None:
    write_page(report, Path(__file__).parent, None, table.read_text())
""",
    "stemloop/jobs/toy/report.html": '{% extends "page.html" %}{% block summary %}A toy.{% endblock %}',
    "schemas/toy.schema.yaml": """
description: Count a base.
type: object
additionalProperties: false
properties:
  inputs: {description: RNAs., type: array, items: {type: string}, minItems: 1, x-input: rnas, default: []}
  base: {description: The base., enum: [A, C, G, U], default: G}
""",
    "rules/toy.smk": """
from stemloop.jobs.toy import files as toy_files

TOY = PLAN.jobs["toy"].options

rule toy:
    input: toy_files.FOLDERS.report

rule toy_count:
    input: sources=PLAN.files(rna_files(*TOY.inputs))
    output: table=toy_files.TABLE
    log: "results/logs/toy/count.log"
    params: **step("jobs.toy.steps:count", options=TOY)
    shell: RUN_STEP

rule toy_report:
    input: table=toy_files.TABLE
    output: report=reported(toy_files.FOLDERS.report, "toy")
    log: "results/logs/toy/report.log"
    params: **step("jobs.toy.report:write_report")
    shell: RUN_STEP
""",
}


def test_a_new_job_needs_only_its_own_files_and_one_line(checkout):
    copy, run = checkout
    for name, text in TOY.items():
        (path := Path(copy, "workflow", name)).parent.mkdir(exist_ok=True)
        path.write_text(text)
    with (copy / "workflow/schemas/config.schema.yaml").open("a") as jobs:
        jobs.write("  toy: {$ref: toy.schema.yaml}\n")
    (copy / "t.fa").write_text(TRNA)
    (copy / "my.yaml").write_text("toy: {inputs: t.fa}\nfold: {inputs: toy, method: loop}\n")

    assert "toy: Counted G" in run("run", "--configfile", "my.yaml")
    assert rows(copy / "results/toy/counts.tsv") == [{"sequence": TRNA, "count": str(TRNA.count("G"))}]
    assert rows(copy / "results/fold/structures.tsv")[0]["sequence"] == TRNA
    assert "A toy." in (copy / "results/toy/report.html").read_text()
    assert "Count a base." in (copy / "results/index.html").read_text()
    assert re.search(r"found +sort", run("doctor", "--configfile", "my.yaml"))
