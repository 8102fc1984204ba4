"""Where the workflow's own files lie, in a checkout and in an installed copy."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
SNAKEFILE = ROOT / "Snakefile"
BUNDLED_MODELS = {method: ROOT / "resources" / "models" / f"{method}.safetensors" for method in ("loop", "tvae")}
EXPORTED_NETWORKS = ROOT / "resources" / "models" / "exported"
LOOP_MODEL = BUNDLED_MODELS["loop"]
TURNER_MODEL = LOOP_MODEL.with_name("turner.safetensors")  # the Turner energies, in the loop model's tables
BUNDLED_NETWORKS = {name: ROOT / "resources" / "models" / f"{name}.safetensors" for name in ("encoder", "geometry")}
BUNDLED_ENCODER = BUNDLED_NETWORKS["encoder"]
CONSENSUS_NETWORK = LOOP_MODEL.with_name("consensus.safetensors")
TEMPLATE_LIBRARY = LOOP_MODEL.with_name("templates.safetensors")
RUN_RECORD = "stemloop-run.json"  # lies in every folder of results
