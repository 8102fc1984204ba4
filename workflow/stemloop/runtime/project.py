"""`stemloop init`: a folder from which `snakemake` runs the installed workflow."""

from pathlib import Path

from stemloop.paths import ROOT
from stemloop.runtime.errors import InputError

_SNAKEFILE = """# Runs the stemloop that is installed beside Snakemake. Your own rules may follow.
from stemloop.paths import SNAKEFILE


include: SNAKEFILE


rule everything:
    default_target: True
    input:
        rules.all.input,
"""
_COPIED = {
    "config": "config",
    "profiles/default": "profiles/default",
    "profiles/slurm": "slurm",
    "resources/example": "resources/example",
}


def start_project(folder: Path) -> None:
    files = {folder / "Snakefile": _SNAKEFILE.encode()}
    for source, target in _COPIED.items():
        for path in (ROOT / source).rglob("*"):
            if path.is_file() and path.suffix not in (".md", ".py", ".pyc", ".sh"):
                files[folder / target / path.relative_to(ROOT / source)] = path.read_bytes()
    if taken := next((path for path in files if path.exists() or path.is_symlink()), None):
        raise InputError(f"{taken} exists already; choose another folder")
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)  # and not a copy, which would keep a read-only install's permissions
