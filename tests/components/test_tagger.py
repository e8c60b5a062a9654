import math
import os
import shutil
import subprocess
import sys

import pytest
import spacy
import torch
from helpers import entities, scored
from spacy.training import Example

from spacy_fgner.errors import InputError

TEXT = "Ada met Queen in New York."


def test_it_loads_offline_in_a_process_that_imports_only_spacy(toy_model, tmp_path):
    moved, scratch = shutil.copytree(toy_model, tmp_path / "moved"), tmp_path / "tmp"
    scratch.mkdir()
    config = moved / "config.cfg"
    config.write_text(config.read_text().replace("/encoder", "/gone"))
    # Several threads in the parent, which has tagged, are what make a forked child hang.
    script = f"""import spacy
for _ in range(20): nlp = spacy.load({str(moved)!r})
nlp({TEXT!r} * 100)
for doc in nlp.pipe([{TEXT!r}] * 2, n_process=2): print([e._.confidence > 0.5 for e in doc.ents])"""
    settings = {"HF_HUB_OFFLINE": "1", "TMPDIR": str(scratch), "OMP_NUM_THREADS": "2"}
    done = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | settings,
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert (done.stdout, done.stderr) == ("[True, True, True]\n" * 2, "")
    assert not [path for path in scratch.rglob("*") if path.is_file()]


def test_bfloat16_finds_the_same_entities(toy_model):
    reduced = spacy.load(toy_model, config={"components.fgner_tagger.precision": "bfloat16"})
    assert scored(reduced(TEXT)) == pytest.approx(scored(spacy.load(toy_model)(TEXT)), abs=0.02)


def blank(encoder, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("fgner_tagger", config={"encoder": {"name": str(encoder)}, **config})
    return nlp


def test_an_untrained_tagger_says_so(tiny_encoder):
    with pytest.raises(InputError, match="not trained"):
        blank(tiny_encoder)(TEXT)


def test_it_trains_from_python_and_refuses_an_unknown_type(tiny_encoder):
    nlp = blank(tiny_encoder, precision="float32")
    example = Example.from_dict(nlp.make_doc(TEXT), {"entities": [(8, 13, "band")]})
    optimizer = nlp.initialize(lambda: [example])
    for _ in range(30):
        nlp.update([example], sgd=optimizer)
    assert entities(nlp(TEXT)) == [("Queen", "band")]
    late = Example.from_dict(nlp.make_doc(TEXT), {"entities": [(0, 3, "person")]})
    with pytest.raises(InputError, match="person"):
        nlp.update([late], sgd=optimizer)


def test_a_crf_trains_on_entities_longer_than_a_window_or_across_a_break(tiny_encoder):
    nlp = blank(tiny_encoder, window=64, head={"@architectures": "spacy_fgner.CRFHead.v1"})
    texts = ["the " * 200 + "Ada", "New\n\nYork", ""]
    spans = [[(0, len(text), "x")] if text else [] for text in texts]
    examples = [
        Example.from_dict(nlp.make_doc(text), {"entities": own})
        for text, own in zip(texts, spans, strict=True)
    ]
    nlp.initialize(lambda: examples)
    assert 0 < nlp.update(examples)["fgner_tagger"] < 10


@pytest.mark.parametrize("unknown", [False, True])
def test_a_type_that_a_source_does_not_label_is_not_unlearned(tiny_encoder, unknown):
    nlp = blank(tiny_encoder, precision="float32")
    ada, queen = (0, 3, "person"), (8, 13, "band")
    full = Example.from_dict(nlp.make_doc(TEXT), {"entities": [ada, queen]})
    partial = Example.from_dict(nlp.make_doc(TEXT), {"entities": [ada]})
    if unknown:
        partial.reference.user_data["annotated_types"] = ["person"]
    optimizer = nlp.initialize(lambda: [full])
    for _ in range(40):
        nlp.update([full, partial, partial, partial], sgd=optimizer)
    assert (("Queen", "band") in entities(nlp(TEXT))) == unknown


def test_an_encoder_that_cannot_be_loaded_is_named(tmp_path):
    nlp = blank(tmp_path)
    example = Example.from_dict(nlp.make_doc(TEXT), {"entities": [(0, 3, "person")]})
    with pytest.raises(InputError, match=f"cannot load the encoder '{tmp_path}'"):
        nlp.initialize(lambda: [example])


def test_rare_types_are_lifted_when_tagging_and_not_when_training(tiny_encoder):
    nlp = blank(tiny_encoder, head={"rare": 9, "dropout": 0.0})
    doc = nlp.make_doc(TEXT)
    examples = [Example.from_dict(doc, {"entities": [(0, 3, x)]}) for x in ["a"] + ["b"] * 9]
    nlp.initialize(lambda: examples)
    tagger, vector = nlp.get_pipe("fgner_tagger"), torch.ones(1, 48)
    lift = (tagger.head.eval()(vector) - tagger.head.train()(vector))[0].tolist()
    ids = tagger.tagset.ids
    # 1 mention counts as 10, and 9 as 18.
    assert lift[0] == 0 and lift[ids["U-a"]] - lift[ids["U-b"]] == pytest.approx(math.log(10 / 2))
