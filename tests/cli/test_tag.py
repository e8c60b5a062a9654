import csv
import gzip
import io
import json
import subprocess
import sys
from datetime import date
from math import nan

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spacy
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_fgner.cli import app
from spacy_fgner.errors import InputError
from spacy_fgner.recipes import tag, zones
from spacy_fgner.recipes.ensemble import make_ensemble
from spacy_fgner.recipes.tag_input import Document

BANK = "The Bank of Japan, again."
ENTITIES = [
    {"start": 4, "end": 17, "text": "Bank of Japan", "label": "ORG", "confidence": 0.5},
    {"start": 12, "end": 17, "text": "Japan", "label": "LOC", "confidence": 0.5},
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A vote of rulers: it nests, and gives confidences."""
    nlp = spacy.blank("en")
    names = [("ORG", "Bank of Japan"), ("LOC", "Japan"), ("ORG", "@ada")]
    ruler = nlp.add_pipe("span_ruler", config={"spans_key": "entities"})
    ruler.add_patterns([{"label": label, "pattern": name} for label, name in names])
    folder = tmp_path_factory.mktemp("model")
    make_ensemble([nlp]).to_disk(folder)
    return folder


def run(*arguments, stdin=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def objects(output):
    return [json.loads(line) for line in output.split("\n")[:-1]]


@pytest.mark.parametrize("piped", [True, False])
@pytest.mark.parametrize(
    ("name", "content", "options", "fields"),
    [
        ("a.txt", f"\ufeff\r\n{BANK}\r\n \r\n", [], {"line": 2}),
        ("a.txt", f"\n{BANK}", ["--input-format", "paragraphs"], {"line": 2}),
        ("a.txt", BANK, ["--input-format", "whole"], {}),
        (
            "a.txt",
            f'\n{{"id": 7, "text": "{BANK}", "tags": ["é"]}}\n\n',
            [],
            {"id": 7, "tags": ["é"]},
        ),
        ("a.json", f'[{{\n"body": "{BANK}"\n}}]', ["--field", "Body"], {"body": BANK}),
        ("a.csv", f'id,text\n7,"{BANK}"\n,\n', [], {"id": "7"}),
        ("plain.csv", f"\ufeffNews\r\n\r\nid;text;n\r\n7;{BANK}\r\n", [], {"id": "7", "n": ""}),
        ("plain.csv", f"text\n{BANK}\n", [], {}),
        ("a.tsv", f"Sentence\tid\n{BANK}\t7", [], {"Sentence": BANK, "id": "7"}),
    ],
)
def test_inputs_as_users_save_them(model, tmp_path, piped, name, content, options, fields):
    (tmp_path / name).write_bytes(content.encode())
    if piped:
        table = ["--input-format", "csv"] * (name == "plain.csv")
        output = run("tag", model, *options, *table, stdin=content.encode())
    else:
        output = run("tag", model, tmp_path / name, *options)
    assert objects(output) == [{**fields, "text": BANK, "entities": ENTITIES}]


def test_folders_compression_encodings_and_nothing(model, tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress("é".encode("utf-16")))
    (tmp_path / "b.txt").write_text("ü", "utf-16")
    tagged = objects(run("tag", model, tmp_path, "--encoding", "utf-16"))
    assert [(row["file"][-3:], row["text"]) for row in tagged] == [(".gz", "é"), ("txt", "ü")]
    piped = run("tag", model, "--encoding", "utf-16", stdin="é\nü".encode("utf-16"))
    assert [row["text"] for row in objects(piped)] == ["é", "ü"]
    assert run("tag", model, stdin="") == ""


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"fine\ncaf\xe9", "line 2: not utf-8"),
        ("-", b"fine\ncaf\xe9", "line 2: not utf-8"),
        ("a.txt", b"a " * 500_001, "line 1: the text is longer than 1,000,000"),
        ("a.txt", b"!" * 10_001, "line 1: more than 10,000 punctuation"),
        ("a.jsonl", b'{"text": "a"}\n{"text": 3}', "line 2: no string under 'text'"),
        ("-", b'{"text": "a"}\n{"text"\n', "line 2: not valid JSON"),
        ("a.csv", b"id,body\n1,a", "no column is called 'text'"),
        ("a.parquet", b"PAR1 cut short", "a.parquet: cannot be read as Parquet"),
        ("a.csv", b'id,text\n1,"a\nb"\n2,a,b', "line 4: 3 columns"),
        ("a.parquet", b"PAR1 cut short", "a.parquet: cannot be read as Parquet"),
        ("a.csv", b'id,text\n1,"a\n2,b', "line 2: a quotation mark"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_named_and_the_earlier_output_stays(model, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    (output := tmp_path / "out.jsonl").write_text("earlier")
    with pytest.raises(InputError, match=message):
        run("tag", model, name if name == "-" else tmp_path / name, "-o", output, stdin=content)
    assert output.read_text() == "earlier"


@pytest.mark.parametrize("suffix", ["jsonl", "conll", "spacy"])
@pytest.mark.parametrize("gold_name", ["gold.jsonl", "gold.conll"])
def test_output_is_scored_as_the_pipeline_is(model, tmp_path, gold_name, suffix):
    rows = [
        {"text": f"\n{BANK}\n\n# In  Japan", "spans": [[5, 18, "ORG"], [13, 18, "LOC"]]},
        {"text": "", "spans": []},
        {"text": "Ada left", "entities": [[0, 3, "PER"]]},
    ]
    (tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "gold.conll").write_text(
        "-DOCSTART- O\n\nBank B-ORG\nof I-ORG\nJapan I-ORG|B-LOC\n\nJapan O\nAda B-PER\n"
    )
    gold, output, scores = tmp_path / gold_name, tmp_path / f"out.{suffix}", tmp_path / "s.json"
    run("tag", model, gold, "-o", output)
    for command in (["score", gold, output], ["evaluate", model, gold]):
        run(*command, "--json", scores)
        counts = json.loads(scores.read_text())
        assert (counts["gold"], counts["predicted"], counts["correct"]) == (3, 3, 2)


def test_displaced_fields_are_kept(model):
    row = {"tokens": ["Japan"], "ner_tags": [0], "entities": "mine", "input": 1}
    (tagged,) = objects(run("tag", model, stdin=json.dumps(row)))
    assert tagged["input"] == {"ner_tags": [0], "entities": "mine", "input": 1}
    assert [entity["text"] for entity in tagged["entities"]] == ["Japan"]


def test_text_stays_text_in_csv_and_html(model):
    row = json.dumps({"id": " =1+1", "text": "<b> @ada"})
    table = list(csv.reader(io.StringIO(run("tag", model, "--format", "csv", stdin=row))))
    assert table[1] == ["' =1+1", "4", "8", "'@ada", "ORG", "0.5"]
    assert "&lt;b&gt; <mark" in run("tag", model, "--format", "html", stdin=row)


def test_docbin_shards_keep_labels_and_confidences_while_words_are_forgotten(
    model, tmp_path, monkeypatch
):
    monkeypatch.setattr(zones, "BATCH_DOCUMENTS", 2)
    monkeypatch.setattr(tag, "SHARD_TOKENS", 5)
    nlp, output = spacy.load(model), tmp_path / "out.spacy"
    documents = [Document(str(n), {}, f"Japan word{n}") for n in range(10)]
    for some in (documents[:1], documents):
        tag.write_tagged(tag.tagged(nlp, some, "docbin"), "docbin", output)
    assert "word3" not in nlp.vocab.strings
    shards = [DocBin().from_disk(shard) for shard in sorted(output.iterdir())]
    docs = [doc for shard in shards for doc in shard.get_docs(spacy.blank("en").vocab)]
    assert [doc.text for doc in docs] == [document.content for document in documents]
    assert {(doc.ents[0].label_, doc.ents[0]._.confidence) for doc in docs} == {("LOC", 0.5)}
    max(output.iterdir()).unlink()
    with pytest.raises(InputError, match="is missing"):
        run("stats", output)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["-o", "out.xlsx"], "cannot write .xlsx"), (["Ask Japan. " * 50], "standard input")],
)
def test_a_slip_on_the_command_line_is_named(model, arguments, message):
    with pytest.raises(InputError, match=message):
        run("tag", model, *arguments)


def test_long_work_is_counted_apart_from_the_results(model, tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_fgner.progress.QUIET_SECONDS", 0)
    (tmp_path / "a.txt").write_text(f"{BANK}\n" * 3)
    result = CliRunner().invoke(app, ["tag", str(model), str(tmp_path / "a.txt")])
    assert "Tagging: 3 documents" in result.stderr
    assert [json.loads(line)["entities"] for line in result.stdout.splitlines()] == [ENTITIES] * 3


def test_a_parquet_folder_as_spark_leaves_it_in_and_parquet_out(model, tmp_path):
    (folder := tmp_path / "table").mkdir()
    columns = {"id": [7, 8], "Text": [BANK, ""], "day": [date(2020, 1, 2)] * 2, "x": [nan, 1.0]}
    pq.write_table(pa.table(columns), folder / "part-0.snappy.parquet")
    (folder / "_metadata").write_bytes(b"\xff\0")
    run("tag", model, folder, "-o", tmp_path / "out.jsonl")
    first = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])
    assert first == {"id": 7, "Text": BANK, "day": "2020-01-02", "x": None, "entities": ENTITIES}
    run("tag", model, folder, "-o", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == [
        {"document": "7", "text": BANK, "entities": ENTITIES},
        {"document": "8", "text": "", "entities": []},
    ]


@pytest.mark.parametrize(
    "option, message", [("--ray=local", "no pipes"), ("--cpus=2", "needs --ray")]
)
def test_ray_options_that_cannot_work_are_refused(model, option, message):
    with pytest.raises(InputError, match=message):
        run("tag", model, option, stdin=BANK)


def test_each_line_is_answered_at_once_and_a_closed_pipe_is_quiet():
    command = [sys.executable, "-m", "spacy_fgner", "tag", "blank:en"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, bufsize=0, **pipes) as process:
        for text in ("one", "two"):
            process.stdin.write(json.dumps({"text": text}).encode() + b"\n\n")
            assert json.loads(process.stdout.readline())["text"] == text
        process.stdout.close()
        process.stdin.write(b'{"text": "three"}\n')
        process.stdin.close()
        assert process.stderr.read() == b""
