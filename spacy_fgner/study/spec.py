"""The study file."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import srsly
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from ..errors import InputError

Keep = Literal["none", "best", "chosen", "all"]
T = TypeVar("T")


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _distinct(values: list[T]) -> list[T]:
    if any(value in values[:at] for at, value in enumerate(values)):
        raise ValueError("a value is given twice")
    return values


def _dotted(settings: Any, prefix: str = "") -> Any:
    """`vars: {rate: 1}` is `vars.rate: 1`. A block that names a function stays one value."""
    if not isinstance(settings, dict):
        return settings or {}
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        is_section = isinstance(value, dict) and value and "@" not in "".join(map(str, value))
        flat |= _dotted(value, f"{prefix}{key}.") if is_section else {f"{prefix}{key}": value}
    return flat


def _by_name(models: Any) -> Any:
    """A bare name stands for the config of that name, and `NAME: CONFIG` for any other."""
    if not isinstance(models, dict):
        if not all(isinstance(name, str) for name in _listed(models)):
            raise ValueError("give a list of configs, or a mapping from names to models")
        models = dict.fromkeys(_listed(models))
    own = {n: {"config": m} if isinstance(m, str) else m or {} for n, m in models.items()}
    return {n: {"config": n} | m if isinstance(m, dict) else m for n, m in own.items()}


Many = Annotated[list[T], Field(min_length=1), BeforeValidator(_listed), AfterValidator(_distinct)]
Overrides = Annotated[dict[str, Any], BeforeValidator(_dotted)]
Grid = Annotated[dict[str, Many[Any]], BeforeValidator(_dotted)]
Seeds = Many[Annotated[int, Field(ge=0, lt=2**32)]]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class CorpusEntry(Section):
    """`corpus` is a catalogued name or a converted folder; else the splits are named."""

    name: str
    corpus: str = ""
    limit: int = Field(0, ge=0)
    top_types: int | None = Field(None, ge=0)
    dump: str = ""
    train: Path | None = None
    dev: Path | None = None
    test: Path | None = None
    lang: str | None = None
    overrides: Overrides = {}

    @model_validator(mode="before")
    @classmethod
    def _named(cls, entry: Any) -> Any:
        if isinstance(entry, str):
            entry = {"corpus": entry}
        if not isinstance(entry, dict):
            return entry
        if {"train", "dev", "test", "lang"} & set(entry):
            others = {"corpus", "limit", "top_types", "dump"} & set(entry)
            if others or not (entry.get("train") and entry.get("dev")):
                raise ValueError("your own files take name, train and dev, and maybe test and lang")
            return entry
        corpus = str(entry.get("corpus") or entry.get("name", ""))
        return {"name": Path(corpus).name, **entry, "corpus": corpus}


class Model(Section):
    config: str
    overrides: Overrides = {}
    grid: Grid = {}
    seeds: Seeds | None = None


class Published(Section):
    """`f1` is in percent, by corpus and model. `differs` says how the paper's setting does."""

    source: str
    differs: str = ""
    f1: dict[str, dict[str, Annotated[float, Field(ge=0, le=100)]]]


class Spec(Section):
    title: str = ""
    corpora: Many[CorpusEntry]
    models: Annotated[dict[str, Model], Field(min_length=1), BeforeValidator(_by_name)]
    overrides: Overrides = {}
    grid: Grid = {}
    seeds: Seeds = [0]
    metric: Literal["micro", "macro"] = "micro"
    keep: Keep = "none"
    dev_only: bool = False
    published: Published | None = None

    @property
    def score_key(self) -> str:
        return {"micro": "ents_f", "macro": "ents_macro_f"}[self.metric]


def read_spec(path: Path) -> Spec:
    try:
        content = srsly.yaml_loads(path.read_text("utf-8-sig"))
    except UnicodeError:
        raise InputError(f"{path}: is not UTF-8 text") from None
    except ValueError as error:
        cause = error.__context__ or error
        mark = getattr(cause, "problem_mark", None)
        problem = re.sub(r"\s+", " ", str(getattr(cause, "problem", cause)))
        raise InputError(f"{path}{f', line {mark.line + 1}' if mark else ''}: {problem}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: is not a study: it needs the keys corpora and models")
    try:
        return Spec.model_validate(content)
    except ValidationError as error:
        # A misspelt key also causes a missing one, and says more.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        problem = "unknown key" if first["type"] == "extra_forbidden" else first["msg"]
        where = ".".join(map(str, first["loc"]))
        raise InputError(f"{path}: {where}: {problem.removeprefix('Value error, ')}") from None


def selected(named: Mapping[str, T], names: list[str], kind: str) -> dict[str, T]:
    """Those with one of `names`, or all."""
    for name in names:
        if name not in named:
            known = ", ".join(get_close_matches(name, named) or named)
            raise InputError(f"has no {kind} '{name}'; it has {known}")
    return {name: value for name, value in named.items() if not names or name in names}
