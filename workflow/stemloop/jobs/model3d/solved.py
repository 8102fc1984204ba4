"""The solved chains that a run of `model3d` may draw on."""

from datetime import date
from pathlib import Path

from stemloop.families.models import NO_MODELS
from stemloop.formats.coordinates import read_chains
from stemloop.jobs.model3d.options import BuildOptions
from stemloop.paths import TEMPLATE_LIBRARY
from stemloop.predictors.loading import describe_predictor, load_family_models
from stemloop.runtime.errors import InputError
from stemloop.tertiary.library import Template, read_library
from stemloop.tertiary.modelling import Solved


def _from_library(options: BuildOptions) -> list[Template]:
    chains = read_library(TEMPLATE_LIBRARY) if options.library else []
    if options.templates_before:
        try:
            day = date.fromisoformat(options.templates_before).isoformat()
        except ValueError:
            raise InputError(f"templates_before: there is no day {options.templates_before}") from None
        chains = [own for own in chains if own.released and own.released < day]
    excluded = {name.upper() for name in options.exclude}
    return [own for own in chains if excluded.isdisjoint((own.id.upper(), own.id.partition("_")[0]))]


def solved_chains(options: BuildOptions) -> Solved:
    """The user's come first, so they win a tie."""
    users = [Template.of(chain)._replace(is_users=True) for chain in read_chains(map(Path, options.templates))]
    templates = users + _from_library(options)
    has_families = describe_predictor("tvae", options.fold_model)[0] == "tvae"
    return Solved.of(templates, load_family_models(options.fold_model) if has_families else NO_MODELS)
