import shutil

import pytest
import srsly
from helpers import ROOT

from spacy_fgner.errors import InputError
from spacy_fgner.study import plan
from spacy_fgner.study.spec import read_spec

TAGGER = "components.fgner_tagger"


def keys(project, **changes):
    return [line.split()[0] for line in project.to_do(**changes)]


def one(config, **overrides):
    return {"models": {"m": {"config": str(config), "overrides": overrides}}, "overrides": {}}


def test_a_dry_run_lists_the_product_and_selections_of_it(project):
    corpora = [*project.spec["corpora"], "Sample-Music"]
    own = {"overrides": {"vars.c2": 1}, "seeds": 7}
    models = {"a": {"config": "crf", "grid": {"vars": {"c1": [1, 2, 3]}}}, "crf": own}
    study = {"corpora": corpora, "models": models, "seeds": [0, 1], "grid": {"vars.c2": [0, 2]}}
    assert len(set(keys(project, **study))) == 2 * (3 * 2 * 2 + 1)
    (line,) = project.to_do("-m", "crf", "-c", "sample_music", **study)
    assert line.endswith("sample_music crf seed=7: train") and not project.results()


def test_a_folder_called_small_is_not_the_small_encoder(project, tiny_encoder):
    before = keys(project, **one("student"))
    shutil.copytree(tiny_encoder, "small")
    assert keys(project, **one("student")) == before
    assert keys(project, **one("student", vars={"encoder": "./small"})) != before


def test_a_run_is_known_by_its_content(project, tiny_encoder, tmp_path, monkeypatch):
    (usual,) = keys(project, **one("bert", vars={"encoder": str(tiny_encoder)}))
    config, encoder = tmp_path / "mine.cfg", shutil.copytree(tiny_encoder, tmp_path / "copy")
    config.write_text("# A comment.\n" + (ROOT / "configs" / "bert.cfg").read_text())
    same = one(config, vars={"encoder": "copy"})
    project.spec["corpora"][0] |= {"name": "other", "train": shutil.copy("train.txt", "moved.txt")}
    assert keys(project, **same) == [usual]

    seen = {usual, *keys(project, **same, seeds=1)}
    seen.update(keys(project, **one(config, vars={"encoder": "copy", "rate": 1})))
    for path in (encoder / "config.json", tmp_path / "moved.txt", tmp_path / "dev.txt"):
        path.write_text(path.read_text() + "\n")
        seen.update(keys(project, **same))
    monkeypatch.setattr(plan, "versions", lambda: {"spacy": "9"})
    assert len(seen | set(keys(project, **same))) == 7


@pytest.mark.parametrize(
    "overrides",
    [
        {f"{TAGGER}.window": 64},
        {f"{TAGGER}.head.dropout": 0.3},
        {f"{TAGGER}.head.nested": True, f"{TAGGER}.head.@architectures": "spacy_fgner.CRFHead.v1"},
        {f"{TAGGER}.head": {"@architectures": "spacy_fgner.Seq2SeqHead.v1", "hidden": 8}},
        {"corpora.train.per_sentence": True, "training.optimizer.L2": 0.1, "nlp.batch_size": 8},
    ],
)
def test_a_parameter_left_at_its_default_can_be_set(project, overrides):
    assert keys(project, **one("default", **overrides)) != keys(project, **one("default"))


@pytest.mark.parametrize(
    "overrides, message",
    [
        ({"vars.rat": 1}, r"unknown override vars.rat; \[vars\] has rate"),
        ({"rate": 1}, "unknown override rate"),
        ({"training.max_step": 1}, "max_steps"),
        ({f"{TAGGER}.windows": 1}, "window"),
        ({f"{TAGGER}.head.nested": True}, "unknown override"),
        ({f"{TAGGER}.head": {"@architectures": "spacy_fgner.CRFHead.v1", "drop": 1}}, "dropout"),
        ({f"{TAGGER}.head.@architectures": "No.v1"}, "no function 'No.v1'"),
        ({"components.fgner_crf.c1": 1}, "no section 'fgner_crf'"),
        ({"initialize.components.fgner_tagger.star": 1}, "start"),
        ({"system.seed": 1}, "seeds set it"),
        ({"paths.start": "nowhere"}, "nowhere does not exist"),
    ],
)
def test_an_override_that_nothing_reads_is_refused(project, overrides, message):
    with pytest.raises(InputError, match=f"toy.yml: model m: .*{message}"):
        project.study(**one("default", **overrides))


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "is not a study"),
        ("corpora: [a\nmodels: crf", "line 2"),
        ("corpora: sample\nmodels: crf\nmodels: bert", "line 3: .*duplicate"),
        ("corpora: sample\nmodel: crf", "model: unknown key"),
        ("corpora: sample\nmodels: crf\nseeds: [1, 1]", "seeds: a value is given twice"),
        ("corpora: sample\nmodels: crf\ngrid: {vars.c1: []}", "at least 1"),
        ("corpora: sample\nmodels: cfr", "no config 'cfr'"),
        ("corpora: crosner_ai\nmodels: crf", "did you mean crossner_ai"),
        ("corpora: [{name: a, train: train.txt}]\nmodels: crf", "train and dev"),
        ("corpora: [{name: a, train: train.txt, dev: x}]\nmodels: crf", "dev split, x, does not"),
        ("corpora: [sample, sample_music]\nmodels: crf", "two corpora are named"),
        ("corpora: sample\nmodels: crf\npublished: {source: s, f1: {x: {}}}", "no corpus 'x'"),
    ],
)
def test_a_bad_file_gets_one_line(project, text, message):
    project.file.write_text(text)
    with pytest.raises(InputError, match=f"toy.yml.*{message}") as caught:
        project.fgner("study", project.file)
    assert "\n" not in str(caught.value)


def test_a_file_as_people_type_it(project):
    text = "\ufeffcorpora: sample\r\nmodels:\r\n  crf:\r\ngrid:\r\n  vars:\r\n    c1: [1e-4, 2]\r\n"
    project.file.write_text(text, "utf-8")
    spec = read_spec(project.file)
    assert spec.grid == {"vars.c1": [0.0001, 2]} and spec.models["crf"].config == "crf"


def test_folders_of_other_things_are_left_alone(project):
    for option in ("--store", "--output"):
        with pytest.raises(InputError, match="not a store|more than an earlier report"):
            project.study(option, project.folder)
    assert (project.folder / "train.txt").exists()


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/studies/*.yml")), ids=lambda p: p.stem)
def test_each_shipped_study_is_valid_and_a_project_command(path, monkeypatch):
    # Their data, vectors and indexes are not here.
    monkeypatch.setattr(plan, "prepare_corpora", lambda *_: [])
    monkeypatch.setattr(plan, "named_inputs", lambda _: [])
    spec = read_spec(path)
    for owner in (spec, *spec.models.values()):
        owner.grid = {key: values[:1] for key, values in owner.grid.items()}
    plan.plan_cells(spec, None, [], [spec.corpora[0].name])
    commands = srsly.read_yaml(ROOT / "project.yml")["commands"]
    assert any(f"studies/{path.name}" in command["script"][-1] for command in commands)
