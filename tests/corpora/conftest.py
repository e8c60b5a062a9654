import sys

import pytest

from spacy_fgner.cli import main
from spacy_fgner.corpora.read import read_records
from spacy_fgner.corpora.summary import Summary


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FGNER_DATA", raising=False)


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def summary():
    return Summary()


@pytest.fixture
def read(save, summary):
    """Save a file and give its records."""

    def records(content, name="data.txt", **options):
        return list(read_records(save(name, content), summary=summary, **options))

    return records


@pytest.fixture
def mentions():
    def of(records):
        return [
            (" ".join(r.words[start:end]), label)
            for r in records
            for start, end, label in r.entities
        ]

    return of


@pytest.fixture
def fgner(monkeypatch, capsys):
    """Run a command and give what it printed, or its error if it is meant to fail."""

    def run(command, fails=False):
        monkeypatch.setattr(sys, "argv", ["fgner", *command.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        assert bool(stop.value.code) == fails, stop.value.code
        return stop.value.code if fails else capsys.readouterr().out

    return run


@pytest.fixture
def conll():
    """A column file of distinct sentences."""

    def text(count, label="PER", word="Ada"):
        return "".join(f"{word}{number}\tB-{label}\nsang\tO\n\n" for number in range(count))

    return text
