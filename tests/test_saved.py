"""What users saved with each format version still loads, and gives what it gave."""

import json
import shutil

import pytest
import spacy
from helpers import ROOT, entities

from spacy_fgner.errors import InputError
from spacy_fgner.runtime.load import load_pipeline
from spacy_fgner.runtime.storage import FORMAT_VERSION

# Each is a vote of a CRF and a tagger with knowledge. From format 2 on they are calibrated, and the
# tagger is optimized: other processors may round an input to the next byte.
CONFIDENCES = {
    1: pytest.approx([0.99207, 0.99419, 0.99644], abs=1e-4),
    2: pytest.approx([0.84192, 0.79818, 0.84510], abs=3e-3),
}
OWN_FILES = ["manifest.json", "settings.json", "weights.safetensors"]


def unpacked(version, folder):
    shutil.unpack_archive(ROOT / "tests" / "saved" / f"format-{version}.zip", folder)
    return folder


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_each_format_gives_what_it_gave_also_when_saved_again(version, tmp_path, monkeypatch):
    nlp = spacy.load(unpacked(version, tmp_path / "old"))
    nlp.to_disk(tmp_path / "new")
    docs = [nlp("then Ada met Queen in Paris.")]
    monkeypatch.setattr("spacy_fgner.layers.int8.multiplies_bytes", lambda: False)
    docs.append(spacy.load(tmp_path / "new")(docs[0].text))
    for doc in docs:
        assert entities(doc) == [("Ada", "person"), ("Queen", "band"), ("Paris", "place")]
        assert [span._.confidence for span in doc.ents] == CONFIDENCES[version]


@pytest.mark.parametrize("name", OWN_FILES)
@pytest.mark.parametrize("factory", ["fgner_tagger", "fgner_crf", "fgner_knowledge", "fgner_vote"])
def test_a_damaged_file_of_a_component_is_named(factory, name, tmp_path, untrained):
    folder = next(unpacked(FORMAT_VERSION, tmp_path).rglob(factory))
    content = (folder / name).read_bytes()
    for damaged in (content[: len(content) // 2], content[:-1] + b"\x07", None):
        (folder / name).unlink()
        if damaged:
            (folder / name).write_bytes(damaged)
        with pytest.raises(InputError, match=f"{factory}: {name} is"):
            untrained.create_pipe(factory).from_disk(folder)


@pytest.fixture(scope="module")
def untrained():
    return spacy.blank("en")


@pytest.mark.parametrize("name", ["config.cfg", "meta.json", "tokenizer", "vocab/strings.json"])
def test_a_damaged_file_of_spacy_is_named_in_one_line(name, tmp_path):
    path = unpacked(FORMAT_VERSION, tmp_path) / "fgner_vote/member-1" / name
    path.write_bytes(path.read_bytes()[:150])
    with pytest.raises(InputError, match=rf"\A{path}: cannot load .+\Z"):
        load_pipeline(tmp_path)


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    path = unpacked(FORMAT_VERSION, tmp_path) / "fgner_vote/manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": FORMAT_VERSION + 1}))
    with pytest.raises(InputError, match="upgrade"):
        spacy.load(tmp_path)


def test_cut_bytes_and_another_config_are_refused(toy_model, untrained):
    tagger = untrained.create_pipe("fgner_tagger", config={"head": {"factored": False}})
    with pytest.raises(InputError, match=r"fgner_tagger: does not fit the config: .+\Z"):
        tagger.from_disk(toy_model / "fgner_tagger")
    with pytest.raises(InputError, match="damaged"):
        tagger.from_bytes(tagger.to_bytes()[:100])
