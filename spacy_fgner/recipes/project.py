"""The steps of project.yml. They run in the project's folder.

Which corpus is chosen is known only once `convert` has run, and project.yml cannot name it. So
each step leaves a small note under `.steps/`, and spaCy skips a step by the notes that it reads.
"""

import json
import subprocess
import sys
from importlib import metadata
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.util import load_config

from ..corpora.docs import to_doc
from ..corpora.project import prepare
from ..corpora.read import read_records, recorded_lang
from ..errors import InputError
from ..output import whole
from ..runtime.load import load_pipeline
from ..scoring.page import render_page
from ..scoring.tables import aligned
from ..training.reshape import read_sentences, sentences
from .evaluate import evaluate_pipeline
from .package import fingerprint, package_pipeline
from .train import train_into
from .wheels import files_in

NOTES = Path(".steps")


def convert(*, corpus: str, domain: str, dump: str, lang: str) -> None:
    for note in NOTES.glob("*.json"):
        if not Path(_read(note)["path"]).exists():
            note.unlink()
    name = prepare(Path.cwd(), corpus=corpus, domain=domain, dump=dump, lang=lang or None)
    _write_note("corpus", Path("corpus", name), name=name)
    print(f"The chosen corpus is {name}.")


def train(config: str, settings: dict[str, Any], name: str) -> None:
    """Train on the chosen corpus. `settings` override the config."""
    corpus = read_note("corpus")
    _train_on(corpus, config, settings, Path("training", corpus["name"], name))


def pretrain(corpus: str, settings: dict[str, Any]) -> None:
    """The first stage of `best`. `corpus` is a catalogued name, a file or a folder."""
    name = prepare(Path.cwd(), corpus=corpus, domain="music", dump="", lang=None)
    facts = {"name": name, "path": f"corpus/{name}"}
    _train_on(facts, "default", settings, Path("training", "first_stage"))


def _train_on(corpus: dict[str, Any], config: str, settings: dict[str, Any], output: Path) -> None:
    path, name = Path("configs", f"{config}.cfg"), output.name
    if not path.is_file():
        known = ", ".join(sorted(file.stem for file in path.parent.glob("*.cfg")))
        raise InputError(f"{path}: no such config; there are {known}")
    overrides = _overrides(path, Path(corpus["path"]), settings)
    inputs = [path, *map(Path, (v for k, v in overrides.items() if k.startswith("paths.")))]
    run = {"inputs": [_hash(path) for path in inputs], "overrides": overrides}
    stamp, note = output / "run.json", NOTES / f"train-{name}.json"
    done = stamp.exists() and _read(stamp) == run and (output / "model-best").is_dir()
    # With a note of this very run, spaCy would have skipped the step unless it was forced.
    if done and not (note.exists() and _read(note)["run"] == run):
        print("Skipping: this model is trained already.")
    else:
        # `spacy train` deletes model-best as it starts; a failed run must leave the earlier one.
        with whole(output) as draft:
            train_into(draft, path, overrides)
            _write(draft / stamp.name, json.dumps(run))
    _write_note(f"train-{name}", output / "model-best", corpus=corpus, run=run)
    print(f"The model is in {output / 'model-best'}.")


def _overrides(config: Path, corpus: Path, settings: dict[str, Any]) -> dict[str, Any]:
    """project.yml passes every variable: empty ones, and paths that a config lacks, are unset."""
    known = load_config(config, interpolate=False)
    overrides = {f"paths.{split}": str(corpus / f"{split}.spacy") for split in ("train", "dev")}
    if lang := recorded_lang(corpus / "train.spacy"):
        overrides["nlp.lang"] = lang
    for dotted, value in settings.items():
        section, key = dotted.split(".", 1)
        lacking = key not in known.get(section, {})
        if value == "" or section == "paths" and lacking:
            continue
        if section == "vars" and lacking:
            raise InputError(f"{config}: has no vars.{key} to set")
        overrides[dotted] = value
    return overrides


def has_documents() -> bool:
    return any(len(record.sentence_starts) > 1 for record in read_sentences(split_path("dev")))


def trained(name: str) -> Path:
    note = read_note(f"train-{name}")
    if note["corpus"] != read_note("corpus"):
        raise InputError(f"{note['path']}: was trained on another corpus; run the train step")
    return Path(note["path"])


def evaluate(models: dict[str, Path], table: str) -> None:
    """Score each model on the test split, and print and save one table of them all."""
    corpus = read_note("corpus")["name"]
    folder = Path("metrics", corpus)
    rows = [[f"{corpus}, test split", "P", "R", "F1", "macro F1", "words/s"]]
    for name, model in models.items():
        report = evaluate_pipeline(load_pipeline(model), split_path("test"))
        scores = report.scores(None)
        _write(folder / f"{name}.json", json.dumps(scores, indent=2, ensure_ascii=False))
        _write(folder / f"{name}.html", render_page(f"{name} on {corpus}", report, scores))
        figures = [f"{100 * scores[f'ents_{key}']:.1f}" for key in ("p", "r", "f", "macro_f")]
        rows.append([name, *figures, f"{report.words_per_second:,.0f}"])
    _write(folder / f"{table}.txt", aligned(rows))
    _write_note(f"evaluate-{table}", folder / f"{table}.txt")
    print(aligned(rows), f"Scores by type and the errors are in {folder}/.", sep="\n")


def package(config: str) -> None:
    wheel, _ = package_pipeline(trained(config), _model_name(), Path("packages"), None)
    _write_note("package", wheel)
    print(f"Wrote {wheel}, and beside it the spacy_fgner wheel that it needs elsewhere.")


def install() -> None:
    wheel = Path(read_note("package")["path"])
    name, version = wheel.name.split("-")[:2]
    if version in (found.version for found in metadata.distributions(name=name)):
        print(f"Skipping: {name} {version} is installed.")
        return
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", str(wheel)]
    if subprocess.run(pip, check=False).returncode:
        raise InputError(f"{wheel}: pip could not install it")
    print(f"Installed {name} {version}.")


def show() -> None:
    name = _model_name()
    nlp = load_pipeline(name)
    firsts = (sentences(record)[0] for record in read_records(split_path("test")))
    for record in islice(firsts, 3):
        text = to_doc(record, nlp.vocab).text.strip()
        for span in reversed(nlp(text).ents):
            text = f"{text[: span.start_char]}[{span.text}]({span.label_}){text[span.end_char :]}"
        print(text, end="\n\n")
    print(f'Load it with:  nlp = spacy.load("{name}")')


def split_path(split: str) -> Path:
    return Path(read_note("corpus")["path"], f"{split}.spacy")


def read_note(step: str) -> dict[str, Any]:
    path = NOTES / f"{step}.json"
    if not path.exists():
        raise InputError(f"the step '{step}' has not run yet: python -m spacy project run all")
    return _read(path)


def _write_note(step: str, path: Path, **facts: Any) -> None:
    note = {"path": path.as_posix(), "hash": _hash(path), **facts}
    _write(NOTES / f"{step}.json", json.dumps(note))


def _hash(path: Path) -> str:
    """Of a file or a folder; the same for all that is neither, such as a package's name."""
    return fingerprint([path] if path.is_file() else files_in(path, "").values())


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())


def _write(path: Path, text: str) -> None:
    with whole(path) as draft:
        draft.write_text(text + "\n", "utf-8")


def _model_name() -> str:
    return f"fgner_{read_note('corpus')['name']}"
