"""The user's path: a wheel, `fgner new`, `spacy project run all`, `spacy.load`."""

import json
import shlex
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest
from helpers import NAMES, ROOT, toy_corpus
from typer.testing import CliRunner
from weasel.util import load_project_config

from spacy_fgner.cli import app
from spacy_fgner.errors import InputError
from spacy_fgner.recipes.package import package_pipeline
from spacy_fgner.recipes.template import template_files, write_project


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make_environment(folder, *wheels):
    """It borrows this environment's libraries, and holds only what the test installs."""
    venv.create(folder)
    (own,) = folder.glob("lib/*/site-packages")
    (own / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    python = folder / "bin" / "python"
    run(python, "-m", "pip", "install", "-I", "--no-deps", "--no-index", *wheels, cwd=folder)
    return python


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    shutil.copytree(ROOT / "spacy_fgner", source / "spacy_fgner")
    write_project(source)
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=source)
    return next(source.glob("dist/*.whl"))


def test_the_built_wheel_holds_the_whole_package_and_the_project(wheel, toy_model, tmp_path):
    _, handed_over = package_pipeline(toy_model, "toy_model", tmp_path, None)
    built, ours = (
        {name for name in zipfile.ZipFile(path).namelist() if "dist-info" not in name}
        for path in (wheel, handed_over)
    )
    assert built == ours > {f"spacy_fgner/template/{name}" for name in template_files()}


def test_the_sample_first_and_then_the_dump(wheel, tiny_encoder, tmp_path):
    python, project = make_environment(tmp_path / "env", wheel), tmp_path / "my project"
    run(python, "-m", "spacy_fgner", "new", project, cwd=tmp_path)
    small = ["--vars.encoder", tiny_encoder, "--vars.epochs", 1, "--vars.baseline_words", 1000]
    command = [python, "-m", "spacy", "project", "run", "all", ".", *small]

    said = run(*command, cwd=project)
    assert "bundled sample" in said and "mendeley" in said
    assert said.strip().endswith('spacy.load("fgner_sample_music")')
    again = run(*command, cwd=project)
    assert all(
        f"Skipping '{step}'" in again for step in ("baseline", "train", "evaluate", "package")
    )
    assert "Installed" not in again

    lines = [f"music\tO B-type_{n % 60} O O\tthen name{n} left {n}\n" for n in range(600)]
    lines += [f"film\tB-film_name O\tfilm{n} opened\n" for n in range(50)]
    with zipfile.ZipFile(project / "assets" / "download.zip", "w") as archive:
        archive.writestr("EWNERTC_TC_Fine Grained NER_No_NoiseReduction.DUMP", "".join(lines))
    assert run(*command, cwd=project).strip().endswith('spacy.load("fgner_ewnertc_music")')
    script = (
        "import spacy; print(*spacy.load('fgner_ewnertc_music').get_pipe('fgner_tagger').labels)"
    )
    labels = run(python, "-c", script, cwd=tmp_path).split()
    assert len(labels) == 51 and "miscellaneous" in labels and "film_name" not in labels

    test = "corpus/ewnertc_music/test.spacy"
    run(python, "-m", "spacy", "evaluate", "fgner_ewnertc_music", test, "-o", "s.json", cwd=project)
    theirs, ours = (
        json.loads((project / name).read_text())
        for name in ("s.json", "metrics/ewnertc_music/default.json")
    )
    assert theirs["ents_f"] == pytest.approx(ours["ents_f"])


def test_the_steps_of_best(tiny_encoder, toy_train, tmp_path, monkeypatch):
    write_project(tmp_path)
    monkeypatch.chdir(tmp_path)
    toy_corpus(tmp_path / "mine.txt", 60, names={"human": NAMES["person"], "city": NAMES["place"]})
    given = {"corpus": "mine.txt", "first_corpus": str(toy_train)}
    given |= {"encoder": str(tiny_encoder), "rate": 0.002, "epochs": 10}
    config = load_project_config(tmp_path, overrides={f"vars.{k}": v for k, v in given.items()})
    scripts = {command["name"]: command["script"][0] for command in config["commands"]}
    for name in config["workflows"]["best"][:-3]:
        result = CliRunner().invoke(app, shlex.split(scripts[name])[3:], catch_exceptions=False)
        assert result.exit_code == 0, result.output
    assert "first_stage" in (tmp_path / "training/mine/best/model-best/config.cfg").read_text()
    assert json.loads((tmp_path / "metrics/mine/best.json").read_text())["ents_f"] > 0.8


def test_the_two_wheels_are_all_that_another_machine_needs(toy_model, tmp_path):
    (tmp_path / "code.py").write_text("print('my code')")
    wheels = package_pipeline(toy_model, "toy_model", tmp_path / "out", None, tmp_path / "code.py")
    with zipfile.ZipFile(wheels[0]) as wheel:
        (metadata,) = (wheel.read(n).decode() for n in wheel.namelist() if n.endswith("METADATA"))
    assert "fgner" not in metadata
    script = "import spacy, spacy_fgner as f; print(spacy.load('toy_model')('Ada left').ents, f)"
    said = run(make_environment(tmp_path / "env", *wheels), "-c", script, cwd=tmp_path)
    assert said.startswith("my code\n(Ada,)") and str(tmp_path) in said


@pytest.mark.parametrize("name", ["My-Model", "../up", "class", "json", "spacy", ""])
def test_a_name_that_cannot_be_imported_or_is_taken_is_refused(toy_model, tmp_path, name):
    with pytest.raises(InputError, match="name"):
        package_pipeline(toy_model, name, tmp_path, None)


def test_new_overwrites_nothing(tmp_path):
    Path(tmp_path, "project.yml").write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        write_project(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
