import runpy

import pytest
from jsonschema import Draft202012Validator

from helpers import REPOSITORY
from stemloop.runtime.config import load_config_file, resolve, schema, section_names
from stemloop.runtime.errors import InputError
from stemloop.runtime.plan import Plan


def keys(rule):
    for key, inner in (rule.get("additionalProperties") or rule).get("properties", {}).items():
        if "$ref" not in inner:
            yield key, inner
            yield from keys(inner.get("items", inner))


@pytest.mark.parametrize("name", ["config", *section_names()])
def test_every_key_has_a_default_and_a_description(name):
    Draft202012Validator.check_schema(schema(name))
    assert [key for key, rule in keys(schema(name)) if not {"default", "description"} <= rule.keys()] == []


def test_spellings_of_a_value_agree():
    clean = resolve({"fold": {"inputs": ["a.fa"], "method": "vienna", "samples": 5, "min_probability": 0.001}})
    assert resolve({"fold": {"inputs": "a.fa", "method": "Vienna", "samples": "5", "min_probability": "1e-3"}}) == clean
    assert resolve(clean) == clean


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"fodl": {}}, "unknown key 'fodl'; did you mean 'fold'"),
        ({"fold": {"inputs": "a", "mehtod": "loop"}}, "fold: unknown key 'mehtod'; did you mean 'method'"),
        ({"fold": None}, "fold.inputs: needs at least one entry"),
        ({"fold": {"inputs": "a", "samples": "many"}}, "fold.samples: 'many' is not of type 'integer'"),
        ({"tasks": {"../x": {"train": "a"}}}, "'../x' names a folder"),
        ({"tasks": {"t": {"kind": "site"}}}, "tasks.t.train: is required"),
        ({"tasks": {"t": {"trian": "a"}}}, "tasks.t: unknown key 'trian'"),
        ({"fold": {"inputs": "a", "colour": 20}}, "unknown key 'colour'; the keys are inputs, method"),
        ({"fold": {"inputs": ".", "model": "fold"}}, "fold.model: the section 'fold' cannot take its own results"),
        ({"fold": {"inputs": ".", "model": "train"}, "train": {"data": "fold"}}, "wait for each other's results"),
        ({"seed": 1}, "no section to run"),
        ({"fold": {"inputs": "absent.fa"}}, "fold.inputs: absent.fa: no such file"),
        ({"fold": {"inputs": ".", "model": "fit_loop"}}, "the config has no such section"),
        ({"fold": {"inputs": "fit_loop"}, "fit_loop": {"data": "."}}, "the section 'fit_loop' makes no rnas"),
    ],
)
def test_a_bad_config_names_the_key(config, cause):
    with pytest.raises(InputError, match=cause):
        Plan(config)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.yaml", "fold:\n  inputs: a\nseed: 1\nfold:\n  inputs: b\n", "line 4 repeats the key 'fold' of line 1"),
        ("a.yaml", "fold: {inputs: a, 'inputs': b}\n", "repeats the key 'inputs'"),
        ("a.json", '{"fold": {\n\t"inputs": "a",\n\t"inputs": "b"}}', "line 3 repeats the key 'inputs' of line 2"),
        ("a.yaml", "fold: [", "not valid YAML"),
        ("a.yaml", "", "holds no sections"),
    ],
)
def test_a_bad_config_file_names_the_line(write, name, text, cause):
    with pytest.raises(InputError, match=cause):
        load_config_file(write(name, text))


def test_a_merged_key_may_be_overridden(write):
    text = "a: &shared {x: 1, y: 2}\nb:\n  <<: *shared\n  y: 3\n"
    assert load_config_file(write("a.yaml", text))["b"] == {"x": 1, "y": 3}


def test_the_reference_page_is_current():
    reference = runpy.run_path(REPOSITORY / "docs/config_reference.py")["reference"]
    assert (REPOSITORY / "docs/config.md").read_text(encoding="utf-8") == reference()
