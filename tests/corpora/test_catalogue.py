import hashlib
import re
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread

import pytest

from spacy_fgner.corpora.catalogue import Entry, File, catalogue, look_up
from spacy_fgner.corpora.convert import Converter
from spacy_fgner.corpora.language import checked_lang
from spacy_fgner.corpora.read import read_records, recorded_lang
from spacy_fgner.errors import InputError

CONVERTER = Converter(Path(), Path("corpus"), [Path("assets")])


@pytest.fixture
def served(save, conll, monkeypatch):
    """A corpus of two files on a local server."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    paths = [save(f"served/{split}.txt", conll(10, word=split)) for split in ("train", "test")]
    handler = partial(SimpleHTTPRequestHandler, directory=paths[0].parent)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        files = tuple(
            File(
                path.stem,
                f"toy/{path.name}",
                f"http://127.0.0.1:{server.server_port}/{path.name}",
                hashlib.sha256(path.read_bytes()).hexdigest(),
            )
            for path in paths
        )
        yield Entry("toy", "toy", "nl", "MIT", "us", "nowhere", files)
        server.shutdown()


def test_the_catalogue_is_sound(fgner):
    listed = fgner("corpus")
    assert len(look_up("ewnertc")) == 49
    for name, entry in catalogue().items():
        assert re.fullmatch("[a-z0-9_]+", name) and f"{name} ({entry.lang})" in listed
        assert checked_lang(entry.lang) == entry.lang
        for file in entry.files:
            assert not file.url or re.search("CC BY|MIT|public domain", entry.licence)
            assert len(file.sha256 or file.known_copy or "0" * 64) == 64


def test_a_download_is_checked_kept_and_converted(served, capsys):
    CONVERTER.convert([served])
    assert recorded_lang("corpus/toy/dev.spacy") == "nl"
    assert next(read_records("corpus/toy/dev.spacy")).words[0].startswith("train")
    capsys.readouterr()
    CONVERTER.convert([served])
    assert capsys.readouterr().out == f"{Path('corpus/toy')} is up to date\n"


def test_a_wrong_download_leaves_nothing(served, save):
    save("served/train.txt", "other\tO\n")
    with pytest.raises(InputError, match="SHA-256"):
        CONVERTER.convert([served])
    Path("served/train.txt").unlink()
    with pytest.raises(InputError, match="404.*save it as"):
        CONVERTER.convert([served])
    assert not list(Path("assets/toy").iterdir()) and not Path("corpus").exists()


def test_a_common_name_counts_only_with_its_checksum(served, save, conll):
    offline = replace(CONVERTER, downloads=False)
    save("assets/train.txt", conll(30))
    with pytest.raises(InputError, match="get it from"):
        offline.convert([served])
    save("assets/somewhere/train.txt", Path("served/train.txt").read_bytes())
    offline.convert([served])
    assert len(list(read_records("corpus/toy/train.spacy"))) == 8
    save("assets/a/toy/test.txt", conll(3))
    with pytest.raises(InputError, match="SHA-256 differs"):
        offline.convert([served])


def test_assets_come_before_the_data_folder(fgner, save, conll, monkeypatch):
    assert "assets/conll2002/esp.train" in fgner("corpus conll2002_es", fails=True)
    for suffix in ("train", "testa", "testb"):
        save(f"data/conll2002/esp.{suffix}", conll(60, word="Data"))
    save("assets/esp.train", conll(60, word="Mine"))
    monkeypatch.setenv("FGNER_DATA", "data")
    fgner("corpus conll2002_es")
    train, dev = (next(read_records(f"corpus/conll2002_es/{s}.spacy")) for s in ("train", "dev"))
    assert (train.words[0], dev.words[0], len(train.sentence_starts)) == ("Mine0", "Data0", 50)


def test_a_folder_of_the_users_is_not_replaced(fgner, save, conll):
    save("assets/eng.train", conll(30))
    notes = save("corpus/conll2003_en/notes.txt", "mine")
    assert "not an earlier conversion" in fgner("corpus conll2003_en", fails=True)
    assert notes.exists()
    assert "did you mean conll2003_en" in fgner("corpus conll2003_eng", fails=True)
