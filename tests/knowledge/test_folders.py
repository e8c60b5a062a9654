import json
import pickle

import pytest
from typer.testing import CliRunner

from spacy_fgner.cli import app
from spacy_fgner.errors import InputError
from spacy_fgner.knowledge.embedded import MANIFEST
from spacy_fgner.knowledge.locations import open_index, write_index
from spacy_fgner.knowledge.retriever import Retriever


@pytest.fixture
def source(tmp_path):
    (tmp_path / "names.csv").write_text("name,type,aliases\nOrm,river,Afon Orm|Ormy\n")
    return tmp_path / "names.csv"


@pytest.fixture
def folder(source, tmp_path):
    result = CliRunner().invoke(app, ["index", str(source), "-o", str(tmp_path / "index")])
    assert "1 entries and 2 aliases" in result.output
    return tmp_path / "index"


def test_opening_writes_nothing_and_leaves_no_temporary_files(folder, tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "scratch"))
    before = sorted(tmp_path.rglob("*"))
    for pack in (False, True):
        index = pickle.loads(pickle.dumps(open_index(folder, pack=pack)))
        assert Retriever(index)(["the Orm"])[0].named == [("Orm", "river", "Orm")]
    assert sorted(tmp_path.rglob("*")) == before


def test_any_damaged_or_missing_file_is_reported(folder):
    for file in list(folder.iterdir()):
        content = file.read_bytes()
        for damage in (lambda path: path.write_bytes(path.read_bytes()[:-3]), type(file).unlink):
            damage(file)
            with pytest.raises(InputError, match=f"{file.name} is missing or damaged"):
                open_index(folder)
        file.write_bytes(content)


def test_a_newer_or_missing_index_is_reported(folder):
    (folder / MANIFEST).write_text(json.dumps({"format": 99, "crc32": {}}))
    with pytest.raises(InputError, match="format 99"):
        open_index(folder)
    with pytest.raises(InputError, match="no such file or folder"):
        open_index(folder / "absent")


def test_only_an_index_is_replaced(source, folder):
    (folder / "notes.txt").write_text("mine")
    for target in (folder, folder / "notes.txt"):
        with pytest.raises(InputError, match="choose another folder"):
            write_index([source], target)
    assert (folder / "notes.txt").read_text() == "mine"
    with pytest.raises(InputError, match="lies in the source"):
        write_index([source.parent], source.parent / "inner")


def test_a_full_disk_is_one_line_and_leaves_the_earlier_index(source, folder):
    resource = pytest.importorskip("resource")
    source.write_text("name,type\n" + "".join(f"Hill {number},hill\n" for number in range(2000)))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, limits[1]))
    try:
        with pytest.raises(InputError, match="is the disk full"):
            write_index([source], folder)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert open_index(folder).size == 1
