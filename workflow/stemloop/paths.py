"""Where the workflow's own files lie, in a checkout and in an installed copy."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
LOOP_MODEL = ROOT / "resources" / "models" / "loop.safetensors"
RUN_RECORD = "stemloop-run.json"  # lies in every folder of results
