"""Finding the predictor that a method or a model file stands for. Each imports only the libraries that it needs."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stemloop.formats.model_file import LOOP_FORMAT, TVAE_FORMAT, read_model
from stemloop.paths import BUNDLED_MODELS
from stemloop.predictors.base import Predictor
from stemloop.predictors.settings import FoldSettings
from stemloop.runtime.errors import InputError
from stemloop.structure.decoders import Decoder

if TYPE_CHECKING:
    from stemloop.families.models import FamilyModels
    from stemloop.predictors.tvae.model import TvaeModel


def load_model(path: Path) -> Any:
    """A LoopModel or a TvaeModel, whichever the file holds."""
    description, tensors = read_model(path, LOOP_FORMAT, TVAE_FORMAT)
    if description["format"] == LOOP_FORMAT:
        from stemloop.predictors.loop.model import LoopModel

        return LoopModel.from_parts(description, tensors)
    from stemloop.predictors.tvae.model import TvaeModel

    return TvaeModel.from_parts(description, tensors)


def load_tvae(source: str | Path) -> "TvaeModel":
    model = load_model(BUNDLED_MODELS["tvae"] if source == "bundled" else Path(source))
    if model.method != "tvae":
        raise InputError(f"{source}: this is a {model.method} model, and not a TVAE")
    return model


@lru_cache(maxsize=4)
def _prepared(path: Path, families: tuple[Path, ...], style: str, device: str, _modified: tuple[int, ...]) -> Predictor:
    model = load_model(path)
    if model.method != "tvae":
        if families or device == "gpu":
            raise InputError(f"the {model.method} method uses no families and no GPU")
        return model
    if families:
        from stemloop.predictors.homology.families import FamilyLibrary, library_from_files

        model = model.with_library(FamilyLibrary.join([model.library, library_from_files(families)]))
    if device == "gpu":
        from stemloop.models.devices import choose_device

        model.network.to(choose_device(device))
    return replace(model, style=style)


def load_family_models(model: str | Path | None) -> "FamilyModels":
    """The models by which a TVAE, or the bundled one, finds families. This imports no PyTorch."""
    from stemloop.predictors.homology.storage import models_from_parts

    return models_from_parts(*read_model(_model_path("tvae", model), TVAE_FORMAT))


def _model_path(method: str, model: str | Path | None) -> Path:
    return Path(model or BUNDLED_MODELS[method])


def describe_predictor(method: str, model: str | Path | None) -> tuple[str, Decoder]:
    """Its method and its own decoder, without importing PyTorch."""
    if method == "vienna":
        from stemloop.predictors.vienna import Vienna

        return method, Vienna.decoder
    description, _ = read_model(_model_path(method, model), LOOP_FORMAT, TVAE_FORMAT)
    return "loop" if description["format"] == LOOP_FORMAT else "tvae", Decoder(**description["decoder"])


def load_predictor(settings: FoldSettings, two_strands: bool = False) -> Predictor:
    method, model, families, device = (
        settings.method_for(two_strands),
        settings.model,
        settings.families,
        settings.device,
    )
    if method == "vienna":
        if model or families or device == "gpu":
            raise InputError("the vienna method takes no model, no families and no GPU")
        from stemloop.predictors.vienna import Vienna

        return Vienna(settings)
    path, sources = _model_path(method, model), tuple(map(Path, families))
    if missing := next((file for file in (path, *sources) if not file.exists()), None):
        raise InputError(f"{missing}: no such file")
    return _prepared(
        path.resolve(), sources, settings.style, device, tuple(file.stat().st_mtime_ns for file in (path, *sources))
    )
