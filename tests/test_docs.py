"""The manual's snippets run, its commands parse, and its links lead somewhere."""

import doctest
import gzip
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
import spacy
import srsly
import typer
from helpers import ROOT
from spacy.cli._util import app as spacy_app
from spacy.cli._util import parse_config_overrides
from typer.testing import CliRunner

from spacy_fgner.cli import app
from spacy_fgner.knowledge.locations import write_index
from spacy_fgner.layers import transformer
from spacy_fgner.study.overrides import SET_BY_STUDY, with_overrides
from spacy_fgner.study.spec import read_spec
from spacy_fgner.training.readers import Corpus

PAGES = [
    *sorted(ROOT.glob("*.md")),
    *sorted(ROOT.glob("docs/*.md")),
    ROOT / "corpus/sample/README.md",
]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
TEXT = "Ada met Queen in Paris"
CONLL = "".join(f"Ada\tB-person\nmet\tO\n{n}\tO\n\n" for n in range(12))
ROWS = [{"text": f"Ada met {n}", "label": [[0, 3, "person"]]} for n in range(12)]
JSONL = "\n".join(map(json.dumps, ROWS))
CONTENTS = {".txt": TEXT, ".csv": f"id,body\n1,{TEXT}\n", ".jsonl": JSONL}
# The others download, or train a network, and have tests of their own.
CHEAP = "convert ensemble evaluate features merge new package score split stats tag".split()  # noqa: SIM905


def blocks(*languages):
    return [
        pytest.param(code, id=f"{page.name}-{number}")
        for page in PAGES
        for number, (language, code) in enumerate(FENCE.findall(page.read_text("utf-8")), 1)
        if language in languages
    ]


def commands(start):
    """The arguments of each shell command that starts so, up to a pipe or a redirection."""
    scripts = (block.values[0].replace("\\\n", " ") for block in blocks("bash", "sh"))
    found = re.findall(rf"(?:^|\| |&& ){start} ([^|>&\n]*)", "\n".join(scripts), re.M)
    assert found
    lines = ([word for word in shlex.split(x, comments=True) if word != "..."] for x in found)
    return [pytest.param(words, id=" ".join(words)) for words in lines]


def parse(program, name, arguments):
    return typer.main.get_command(program).commands[name].make_context(name, list(arguments))


def write_stand_in(path):
    if path.name and not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        content = CONTENTS.get(Path(path.name.removesuffix(".gz")).suffix, CONLL).encode()
        path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("code", blocks("python"))
def test_python(code, toy_pipeline, toy_test, tiny_encoder, monkeypatch):
    kinds = {"vote": "vote", "crf": "crf", "model": "knowledge"}
    for name in {*re.findall(r'load\(\s*"([^"]+)"', code), "bert", "roberta", "crf"}:
        shutil.copytree(toy_pipeline(kinds.get(name, "tagger")), name)
    # Neither an installed model nor a real encoder is to be loaded.
    monkeypatch.setattr("spacy.util.is_package", lambda name: False)
    monkeypatch.setitem(transformer._BY_LANGUAGE, "auto", {"": str(tiny_encoder)})
    write_stand_in(Path("songs.conll"))
    if "new-index" in code:
        write_index([ROOT / "corpus/sample/glossary.csv"], "new-index")
    examples = list(Corpus(toy_test)(spacy.blank("en")))
    given = {"spacy": spacy, "texts": [TEXT], "examples": examples}
    if code.startswith(">>>"):
        given["nlp"] = spacy.load(toy_pipeline("knowledge"))
        code = "".join(example.source for example in doctest.DocTestParser().get_examples(code))
    exec(code, given)
    if "nlp" in given:
        assert given["nlp"](TEXT).has_annotation("ENT_IOB")


@pytest.mark.parametrize("words", commands("fgner"))
def test_fgner(words, toy_pipeline):
    name, *arguments = words
    given = parse(app, name, arguments).params
    if name not in CHEAP or given.get("ray"):
        return
    models = [given.get("model"), *given.get("models", ())]
    for model in filter(None, [*models, given["against"] if name == "evaluate" else None]):
        shutil.copytree(toy_pipeline("crf"), model)
    files = [given.get(key) for key in ("file", "data", "gold", "predicted")]
    files = [Path(file) for file in [*files, *given.get("files", ())] if file]
    if any(file.parts[0] in ("assets", "corpus") for file in files):
        return
    for file in files:
        write_stand_in(file)
    result = CliRunner().invoke(app, words, input=TEXT, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    written = [given[key] for key in ("output", "json_file", "html_file") if given.get(key)]
    assert all(Path(path).exists() for path in written) and (written or result.stdout)


@pytest.mark.parametrize("words", commands("python -m spacy train"))
def test_spacy_train(words):
    # In capitals stands what the reader fills in.
    config = ROOT / words[0].replace("CONFIG", "default")
    words = [str(config), *(word for word in words[1:] if word != "OVERRIDES")]
    overrides = parse_config_overrides(parse(spacy_app, "train", words).args)
    own = {key: value for key, value in overrides.items() if key not in SET_BY_STUDY}
    with_overrides(spacy.util.load_config(config), own).interpolate()
    if config.stem == "crf":
        for split in ("train", "dev"):
            write_stand_in(Path(overrides[f"paths.{split}"]))
        result = CliRunner().invoke(spacy_app, ["train", *words])
        assert result.exit_code == 0 and list(Path().glob("*/model-best")), result.output


@pytest.mark.parametrize("words", commands("python -m spacy project run"))
def test_spacy_project_run(words):
    project = srsly.read_yaml(ROOT / "project.yml")
    assert words[0] in {*project["workflows"], *(step["name"] for step in project["commands"])}
    assert words[1:2] in ([], ["."])
    overrides = parse_config_overrides([word for word in words[2:] if word != "--force"])
    assert overrides.keys() <= {f"vars.{name}" for name in project["vars"]}
    assert (ROOT / "configs" / f"{overrides.get('vars.config', 'default')}.cfg").exists()


@pytest.mark.parametrize("code", blocks("yaml"))
def test_study_file(code):
    Path("study.yml").write_text(code)
    for model in read_spec(Path("study.yml")).models.values():
        config = spacy.util.load_config(ROOT / "configs" / f"{model.config}.cfg")
        with_overrides(config, model.overrides | model.grid)


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub("`[^`]*`", "", prose(page))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or anchor and anchor not in anchors(target):
            broken.append(link)
    assert broken == []


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"docs/(\w+\.md)", prose(ROOT / "README.md")))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}
