import csv
import json
from pathlib import Path

import pytest
from helpers import toy_corpus
from typer.testing import CliRunner

from spacy_fgner.cli import app


class Project:
    """A folder with a toy corpus and a study of it. Two settings of three cannot learn."""

    def __init__(self, folder):
        self.folder, self.file, self.store = folder, folder / "toy.yml", folder / "store"
        splits = {
            name: str(toy_corpus(folder / f"{name}.txt", 12, seed))
            for seed, name in enumerate(["train", "dev", "test"])
        }
        self.spec = {
            "corpora": [{"name": "toy", **splits}],
            "models": {"crf": {"grid": {"vars.c1": [20, 0.1, 10]}}},
            "overrides": {"vars.iterations": 15, "vars.trainer": "crfsuite"},
        }

    def command(self, *options, **changes):
        self.file.write_text(json.dumps(self.spec | changes))
        arguments = ["study", self.file, "--store", self.store, "-o", self.folder / "report"]
        return [str(argument) for argument in [*arguments, *options]]

    def fgner(self, *arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def study(self, *options, **changes):
        return self.fgner(*self.command(*options, **changes))

    def to_do(self, *options, **changes):
        return self.study("--dry-run", *options, **changes).splitlines()[1:]

    def table(self, name):
        with (self.folder / "report" / f"{name}.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    def results(self):
        return {
            path.parent.name: path.read_text() for path in self.store.glob("runs/*/result.json")
        }

    def scores(self):
        """All that must not depend on where and when a run was made."""
        files = [*self.store.glob("runs/*/*.json"), *self.store.glob("runs/*/*.jsonl")]
        return {
            path.relative_to(self.store): (
                json.loads(path.read_text())["dev"] if path.stem == "result" else path.read_text()
            )
            for path in files
        }

    def weights(self):
        return sorted(self.store.glob("*/*/model*"))

    def chosen(self):
        return [Path(row["folder"]) for row in self.table("runs") if row["chosen"] == "True"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The study, run undisturbed. Tests only read it."""
    done = Project(tmp_path_factory.mktemp("finished"))
    done.study(keep="best")
    return done
