"""Whether PyTorch can compute on this machine's GPUs, and if not, why."""

import os
import warnings

import torch

_HOW = "with `make setup TORCH_BUILD={0}`, or under conda with `torch_build` in the profile; see docs/cluster.md"


def _install_advice(build: str) -> str:
    return f"take PyTorch's {build} build {_HOW.format(build)}"


def _first_line(error: object) -> str:
    return str(error).strip().partition("\n")[0]


def _old_driver() -> str:
    """NVIDIA's least drivers are 525 for CUDA 12, and 580 for CUDA 13."""
    cause = f"the NVIDIA driver is too old for this PyTorch, which is built for CUDA {torch.version.cuda}"
    if str(torch.version.cuda).startswith("12."):
        return f"{cause}; update the driver"
    return f"{cause}; update the driver to 580 or later, or with 525 or later {_install_advice('cu126')}"


def _no_kernels(number: int) -> str:
    major, minor = torch.cuda.get_device_capability(number)
    card = f"{torch.cuda.get_device_name(number)} (compute capability {major}.{minor})"
    cause = f"this PyTorch, built for CUDA {torch.version.cuda}, has no kernels for the {card}"
    if major < 5:
        return f"{cause}; the card is too old for any current build, so use device: cpu"
    return f"{cause}; {_install_advice('cu126' if major < 10 else 'cu130')}"


def _is_old_driver(text: str) -> bool:
    return "driver on your system is too old" in text or "driver version is insufficient" in text


def too_few_gpus(count: int) -> str | None:
    """Why PyTorch sees fewer than `count` GPUs, if it does."""
    with warnings.catch_warnings(record=True, action="always") as caught:  # where PyTorch names a driver's fault
        seen = torch.cuda.device_count()
    if seen >= count:
        return None
    if torch.version.cuda is None and torch.version.hip is None:
        return "this PyTorch was built without CUDA; run `make setup TORCH_BUILD=cu126`, or add --sdm conda"
    said = [_first_line(warning.message) for warning in caught or []]
    if any(map(_is_old_driver, said)):
        return _old_driver()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", "unset")
    return "; ".join([f"PyTorch sees {seen} (CUDA_VISIBLE_DEVICES is {visible}; check nvidia-smi)", *said[-1:]])


def _compute_on(number: int) -> float:
    """A kernel of PyTorch's own and one of cuBLAS. Fetching the sum waits for both, and so for their errors."""
    ones = torch.ones(8, 8, device=torch.device("cuda", number))
    return (ones @ ones).sum().item()


def gpu_fault(number: int) -> str | None:
    """Why a small computation fails on that GPU, if it does. PyTorch counts cards that it cannot use."""
    with warnings.catch_warnings(action="ignore"):
        try:
            total = _compute_on(number)
        except (RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError) as error:
            if _is_old_driver(str(error)):
                return _old_driver()
            if "no kernel image is available" in str(error):
                return _no_kernels(number)
            return f"a test computation failed on GPU {number}: {_first_line(error)}"
    return None if total == 8**3 else f"a test computation gave a wrong result on GPU {number}"
