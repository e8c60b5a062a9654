"""Overrides of a config. Unlike `spacy train`, this refuses one that nothing would read."""

import inspect
from collections.abc import Callable, Mapping
from copy import deepcopy
from difflib import get_close_matches
from functools import cache
from typing import Any

import spacy
from spacy.language import DEFAULT_CONFIG, Language
from spacy.util import registry
from thinc.api import Config

from ..errors import InputError

SET_BY_STUDY = ("paths.train", "paths.dev", "nlp.lang", "system.seed", "training.seed")


def with_overrides(base: Config, overrides: Mapping[str, Any]) -> Config:
    config, defaults = base.copy(), _defaults(base)
    for dotted, value in overrides.items():
        if dotted in SET_BY_STUDY:
            raise InputError(f"{dotted} is no override: the study's corpora and seeds set it")
        *sections, key = dotted.split(".")
        node: Any = config
        default: Any = defaults
        for name in sections:
            default = default.get(name) if isinstance(default, dict) else None
            if name not in node and isinstance(default, dict):
                node[name] = deepcopy(default)
            if not isinstance(node.get(name), dict):
                raise InputError(f"unknown override {dotted}: the config has no section '{name}'")
            node = node[name]
        node[key] = deepcopy(value)
    # Afterwards, since one override may name the function whose parameter another sets.
    for dotted in overrides:
        _check(config, [base, defaults], dotted.split("."))
    return config


def _check(config: Config, originals: list[Any], path: list[str]) -> None:
    *sections, key = path
    node = _section(config, sections)
    known = {name for original in originals for name in _section(original, sections)}
    if maker := next((name for name in node if name.startswith("@")), None):
        try:
            function = registry.get(maker[1:], node[maker])
        except ValueError:
            raise InputError(f"{'.'.join(path)}: no function '{node[maker]}' is known") from None
        known = {maker, *_parameters(function)}
    elif sections[:-1] == ["components"] and "factory" in node:
        function = registry.get("factories", _factory(node["factory"]))
        known = {"factory", *_parameters(function)} - {"nlp", "name"}
    elif sections[:-1] == ["initialize", "components"] and key not in known:
        factory = _factory(_section(config, ["components", sections[-1]]).get("factory"))
        initialize = getattr(_blank().create_pipe(factory), "initialize", lambda: None)
        known |= _parameters(initialize) - {"nlp", "get_examples"}
    if key not in known or not sections:
        close = get_close_matches(key, known) or sorted(known)
        hint = f"[{'.'.join(sections)}] has {', '.join(close)}" if sections else "name its section"
        raise InputError(f"unknown override {'.'.join(path)}; {hint}")
    if isinstance(node[key], dict):
        for inner in node[key]:
            _check(config, originals, [*path, inner])


def _section(config: Any, sections: list[str]) -> dict[str, Any]:
    for name in sections:
        config = config.get(name)
        if not isinstance(config, dict):
            return {}
    return config


def _defaults(base: Config) -> dict[str, Any]:
    """What spaCy and the factories fill in."""
    defaults = deepcopy(dict(DEFAULT_CONFIG))
    for name, block in base.get("components", {}).items():
        defaults["initialize"]["components"][name] = {}
        if "factory" in block:
            meta = Language.get_factory_meta(_factory(block["factory"]))
            defaults["components"][name] = meta.default_config
    return defaults


def _factory(name: Any) -> str:
    if not _blank().has_factory(name):
        raise InputError(f"no component '{name}' is known")
    return str(name)


@cache
def _blank() -> Language:
    """Making a pipeline also registers the factories of all installed packages."""
    return spacy.blank("xx")


def _parameters(function: Callable) -> set[str]:
    return set(inspect.signature(function).parameters)
