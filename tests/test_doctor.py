"""`stemloop doctor`, and the check of a GPU that it shares with every job."""

import re

import pytest
import torch

from helpers import REPOSITORY, stemloop_command
from stemloop.models import gpus
from stemloop.models.devices import choose_device
from stemloop.runtime.doctor import examine
from stemloop.runtime.errors import InputError

FAMILIES = REPOSITORY / "resources/example/families.tsv"
OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 12040). Please update your GPU driver"
NO_KERNEL = "CUDA error: no kernel image is available for execution on the device\nCUDA kernel errors might be"


def test_doctor_names_what_a_config_lacks(write, tmp_path, monkeypatch):
    assert "found    hisat2" in stemloop_command("doctor", cwd=tmp_path).stdout
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    config = write("c.yaml", "curate: {inputs: c.yaml}\ntrain: {data: curate, device: gpu}\n")
    done = stemloop_command("doctor", "--configfile", config, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, "stemloop: error: this config needs cd-hit-est, GPU\n")
    assert re.search(r"MISSING +cd-hit-est +install the package cd-hit", done.stdout)
    assert re.search(r"optional +hisat2", done.stdout)


def test_doctor_refuses_a_repeated_key(write):
    with pytest.raises(InputError, match="repeats the key 'fold'"):
        examine(write("c.yaml", "fold: {inputs: c.yaml}\nfold: {inputs: c.yaml}\n"))


@pytest.mark.parametrize(
    ("cuda", "capability", "error", "cause"),
    [
        ("13.0", (8, 0), OLD_DRIVER, r"driver is too old .* CUDA 13\.0; .*TORCH_BUILD=cu126"),
        ("13.0", (7, 0), NO_KERNEL, r"no kernels for the Card \(compute capability 7\.0\); .*TORCH_BUILD=cu126"),
        ("12.6", (12, 0), NO_KERNEL, r"no kernels for the Card \(compute capability 12\.0\); .*TORCH_BUILD=cu130"),
        ("12.6", (9, 0), "CUDA error: out of memory\nmore", r"failed on GPU 1: CUDA error: out of memory$"),
    ],
)
def test_doctor_and_a_job_name_the_same_fault(cuda, capability, error, cause, write, monkeypatch, capsys):
    """PyTorch's own words stand in for a machine whose second card cannot be used."""

    def compute_on(number):
        if number == 1:
            raise RuntimeError(error)
        return 8**3

    monkeypatch.setattr(gpus, "_compute_on", compute_on)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda number: "Card")
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda number: capability)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("LOCAL_RANK", "1")
    with pytest.raises(InputError, match=r"this config needs GPU 1$"):
        examine(write("c.yaml", f"pretrain: {{data: {FAMILIES}, device: gpu, processes: 2}}"))
    listed = capsys.readouterr().out
    assert re.search(r"found +GPU 0 +Card", listed)
    assert re.search(f"(?m)MISSING +GPU 1 .*{cause}", listed)
    with pytest.raises(InputError, match=cause):
        choose_device("gpu", 2)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_real_gpu_computes():
    assert gpus.gpu_fault(0) is None
