"""Where the workflow's own files lie, in a checkout and in an installed copy."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
BUNDLED_MODELS = {method: ROOT / "resources" / "models" / f"{method}.safetensors" for method in ("loop", "tvae")}
LOOP_MODEL = BUNDLED_MODELS["loop"]
RUN_RECORD = "stemloop-run.json"  # lies in every folder of results
