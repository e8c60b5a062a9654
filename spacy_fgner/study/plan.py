"""From a study file to its runs. A run is known by what goes into it, not by its names."""

import configparser
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from confection import ConfigValidationError
from spacy.util import is_package, load_config, set_dot_to_object
from thinc.api import Config

from ..errors import InputError
from ..recipes.configs import find_config
from .inputs import Corpus, by_name, digest, named_inputs, prepare_corpora, text_digest, versions
from .overrides import with_overrides
from .spec import Model, Spec, selected
from .store import Store

# They act only through the settings that refer to them.
_VARIABLES = ("paths", "vars", "system")


@dataclass(frozen=True)
class Run:
    """`inputs` are files by their keys in `config`. `facts` go into the stored result."""

    key: str
    title: str
    seed: int
    config: str
    inputs: dict[str, Path]
    test: Path | None
    test_hash: str | None
    facts: dict[str, Any]


@dataclass(frozen=True)
class Setting:
    """One point of a grid, with a run for each seed."""

    values: dict[str, Any]
    runs: list[Run]


@dataclass(frozen=True)
class Cell:
    """One model on one corpus. One of its settings is chosen."""

    corpus: str
    model: str
    settings: list[Setting]

    @property
    def runs(self) -> list[Run]:
        return [run for setting in self.settings for run in setting.runs]


def plan_cells(
    spec: Spec, store: Store, models: list[str], corpora: list[str], any_versions: bool = False
) -> list[Cell]:
    """`models` and `corpora` select by name. With `any_versions`, runs of other releases count."""
    earlier = store.versions() if any_versions else []

    def key_of(resolved: Any, current: dict[str, str]) -> str:
        keys = [text_digest([resolved, own])[:16] for own in (current, *earlier)]
        return next((key for key in keys if store.folder(key).exists()), keys[0])

    entries = by_name(spec.corpora)
    for name, figures in spec.published.f1.items() if spec.published else ():
        selected(entries, [name], "corpus")
        selected(spec.models, list(figures), "model")
    chosen = selected(spec.models, models, "model")
    wanted = list(selected(entries, corpora, "corpus").values())
    # Before any corpus is converted, so that a mistake is found at once.
    grids = {
        (entry.name, name): _grid(spec, entry.overrides, name, model)
        for entry, (name, model) in product(wanted, chosen.items())
    }
    cells = []
    for corpus, name in product(prepare_corpora(wanted, store, spec.dev_only), chosen):
        seeds = chosen[name].seeds or spec.seeds
        settings = [
            Setting(values, [_run(corpus, name, values, config, seed, key_of) for seed in seeds])
            for values, config in grids[corpus.name, name]
        ]
        cells.append(Cell(corpus.name, name, settings))
    return cells


def describe(values: Mapping[str, Any]) -> str:
    return " ".join(
        f"{key}={value if isinstance(value, str) else json.dumps(value)}"
        for key, value in values.items()
    )


def _grid(
    spec: Spec, of_corpus: dict[str, Any], name: str, model: Model
) -> list[tuple[dict[str, Any], Config]]:
    """What a model sets wins over what a corpus sets, and that over what the study sets."""
    try:
        for owner in (spec, model):
            if both := owner.overrides.keys() & owner.grid.keys():
                raise InputError(f"{min(both)} is both in overrides and in grid")
        base = _read_config(model.config)
        fixed = of_corpus | model.overrides
        grid = {key: values for key, values in spec.grid.items() if key not in fixed}
        grid |= model.grid
        points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
        configs = [with_overrides(base, spec.overrides | fixed | p) for p in points]
        for config in configs:
            config["paths"] |= {"train": None, "dev": None}
            config.interpolate()
            list(named_inputs(config))
    except (InputError, ConfigValidationError, configparser.Error) as error:
        raise InputError(f"model {name}: {' '.join(str(error).split())}") from None
    return list(zip(points, configs, strict=True))


def _read_config(name: str) -> Config:
    config = load_config(path := find_config(name), interpolate=False)
    if not {"train", "dev"} <= set(config.get("paths", ())):
        raise InputError(f"{path}: needs train and dev under [paths]")
    return config


def _run(
    corpus: Corpus,
    model: str,
    values: dict[str, Any],
    base: Config,
    seed: int,
    key_of: Callable[[Any, dict[str, str]], str],
) -> Run:
    config = base.copy()
    config["paths"] |= {"train": str(corpus.train), "dev": str(corpus.dev)}
    config.setdefault("system", {})["seed"] = seed
    config.setdefault("training", {})["seed"] = "${system.seed}"
    if corpus.lang:
        config.setdefault("nlp", {})["lang"] = corpus.lang
    inputs = dict(named_inputs(config))
    hashes = {key: digest(path) for key, path in inputs.items()}
    packages = [
        value
        for key, value in config["paths"].items()
        if f"paths.{key}" not in inputs and isinstance(value, str) and value and is_package(value)
    ]
    installed = versions(*packages)
    text = config.to_str(interpolate=False)
    for key, value in hashes.items():
        set_dot_to_object(config, key, value)
    resolved = {k: v for k, v in config.interpolate().items() if k not in _VARIABLES}
    return Run(
        key=key_of(resolved, installed),
        title=" ".join(filter(None, [corpus.name, model, describe(values), f"seed={seed}"])),
        seed=seed,
        config=text,
        inputs=inputs,
        test=corpus.test,
        test_hash=digest(corpus.test) if corpus.test else None,
        facts={"seed": seed, "inputs": hashes, "versions": installed},
    )
