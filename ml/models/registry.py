"""Which model answers what. Each model describes itself in its own module's `SPECS`."""

from importlib import import_module
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from ml.codebook import Codebook
from ml.models.debate import CITATION, ILP, PAPER, PAPER_SYSTEMS
from ml.models.spec import ModelSpec, Reading
from ml.questions import kind_of
from ml.readers.presets import is_read_with_vectors

if TYPE_CHECKING:
    from ml.models.base import Model

# Of candidates that cross-validate equally well, the later one is chosen.
MODULES = [
    "ml.models.majority",
    "ml.models.debate",
    "ml.models.multilabel",
    "ml.models.characters",
    "ml.models.entail",
    "ml.models.threads",
]

# How many posts a run has the slow encoder read, besides those it trains on.
TEST_SAMPLE = 150
TAUGHT_ON = 500
FEWEST_TAUGHT = 32  # for a first run with no labels
# Workers go on to this many, and the fast model learns from those that they have read.
MOST_TAUGHT = 2000
# Joins the names of a slow model and its fast one, where each gave some of the answers.
WITH = " with "


def load_specs(modules: list[str]) -> dict[str, ModelSpec]:
    return {spec.name: spec for module in modules for spec in import_module(module).SPECS}


_SPECS = load_specs(MODULES)
MODELS = {name: spec for name, spec in _SPECS.items() if not spec.parts}
COMPOSITES = {name: spec for name, spec in _SPECS.items() if spec.parts}


def spec_of(name: str) -> ModelSpec:
    return COMPOSITES.get(name) or MODELS[name]


def model_class(name: str) -> "type[Model]":
    return resolve_name(MODELS[name].path)


def systems() -> list[str]:
    """What a user may force, Hasan and Ng's systems first."""
    names = [name for name, spec in (MODELS | COMPOSITES).items() if spec.kinds]
    return sorted(names, key=lambda name: name not in PAPER_SYSTEMS)


def serves(system: str, group: str) -> bool:
    return kind_of(group) in spec_of(system).kinds


def candidates(group: str, forced: str = "") -> list[str]:
    """The models that compete for a group. Forcing one of the paper's systems loads no encoder."""
    if forced and serves(forced, group):
        return [spec_of(forced).parts.get(group, forced)]
    return [
        name
        for name, spec in MODELS.items()
        if serves(name, group) and not (spec.reads and forced in PAPER_SYSTEMS)
    ]


def stand_in(group: str) -> str:
    """What answers the posts that a slow model has not read, if it can teach no fast one."""
    return PAPER.get(group) or next(it for it in candidates(group) if not MODELS[it].reads)


def readings(codebook: Codebook) -> dict[Reading, dict[str, str]]:
    """What a project's candidates must have read: for each group, a model that can read it."""
    found: dict[Reading, dict[str, str]] = {}
    for group in codebook.groups:
        for name in candidates(group):
            if reading := MODELS[name].reads:
                found.setdefault(reading, {}).setdefault(group, name)
    return found


def specs_behind(name: str) -> list[ModelSpec]:
    """The models in a name that a score or an answer is credited to."""
    known = MODELS | COMPOSITES
    return [known[part] for part in name.removesuffix(ILP).split(WITH) if part in known]


def describe_system(name: str) -> str:
    described = ", with ".join(spec.description for spec in specs_behind(name))
    return f"{described}, then the ILP" if described and name.endswith(ILP) else described


def cited_works(name: str, settings: dict[str, Any]) -> list[str]:
    """The encoders and papers behind a system, given its run's settings."""
    specs = specs_behind(name)
    encoders = [settings[spec.reads.setting] for spec in specs if spec.reads]
    encoders += [settings["sentence_encoder"] for it in encoders if is_read_with_vectors(it)]
    papers = [*(spec.cites for spec in specs), CITATION * name.endswith(ILP)]
    return list(dict.fromkeys(filter(None, [*encoders, *papers])))
