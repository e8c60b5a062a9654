"""The formats that hold raw text."""

import json
import random

import pytest
import spacy

from spacy_fgner.corpora.docs import to_doc
from spacy_fgner.corpora.read import read_records
from spacy_fgner.errors import InputError

VOCAB = spacy.blank("en").vocab
TEXT = "Ada left New York."
SPANS = [(0, 3, "PER"), (9, 17, "LOC")]
VALUES = [{"start": s, "end": e, "text": TEXT[s:e], "labels": [label]} for s, e, label in SPANS]


def objects(start, end):
    return [{start: s, end: e, "label": label} for s, e, label in SPANS]


def task(values, **more):
    return {"result": [{"type": "labels", "value": value} for value in values], **more}


def spans_of(record):
    doc = to_doc(record, VOCAB)
    return doc.text, [(s.start_char, s.end_char, s.label_) for s in doc.spans["entities"]]


EXPORTS = {
    "Prodigy": {"text": TEXT, "spans": objects("start", "end"), "answer": "accept"},
    "Doccano": {"id": 1, "text": TEXT, "label": SPANS, "Comments": []},
    "older Doccano": {"data": TEXT, "labels": SPANS},
    "Doccano with relations": {"text": TEXT, "entities": objects("start_offset", "end_offset")},
    "Doccano with topics": {"text": TEXT, "entities": SPANS, "labels": ["travel"]},
    "Label Studio": {
        "data": {"body": TEXT},
        "annotations": [task(VALUES), task([], was_cancelled=True)],
    },
    "Label Studio, short": {"text": TEXT, "names": VALUES},
    "spaCy's tuples": [TEXT, {"entities": SPANS}],
    "Doc.to_json": {"text": TEXT, "ents": objects("start", "end"), "spans": {}},
}


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("layout", ["lines", "array", "indented"])
def test_json_exports(read, name, layout):
    examples = [EXPORTS[name]] * 2
    text = json.dumps(examples, indent=2 if layout == "indented" else None)
    if layout == "lines":
        text = "\n\n".join(map(json.dumps, examples))
    assert [spans_of(record) for record in read(text)] == [(TEXT, SPANS)] * 2


def test_a_long_array_is_read_across_blocks_and_errors_keep_their_line(read):
    text = json.dumps([{"tokens": ["a"] * 20, "tags": ["O"] * 20}] * 2000, indent=1)
    assert len(read(text)) == 2000
    with pytest.raises(InputError, match=f"line {text.count(chr(10)) + 1}: not valid JSON"):
        read(text[:-1] + "}")


def test_what_annotators_rejected_is_left_out_and_counted(read, summary):
    examples = [
        {**EXPORTS["Prodigy"], "answer": answer} for answer in ("accept", "reject", "ignore")
    ]
    assert len(read(json.dumps([*examples, {"data": {"text": TEXT}, "annotations": []}]))) == 1
    assert summary.repairs.total() == 3


def test_given_tokens_and_ids_survive(read):
    tokens = [{"start": 0, "end": 7}, {"start": 8, "end": 11}]
    (record,) = read(json.dumps({"id": 7, "text": "EU-wide ban", "tokens": tokens, "spans": []}))
    assert (record.id, record.words) == ("7", ["EU-wide", "ban"])


def test_numbered_tags_need_names(read, mentions):
    text = json.dumps({"tokens": ["Ada", "left"], "pos_tags": [9, 9], "ner_tags": [1, 0]})
    with pytest.raises(InputError, match="--tag-names"):
        read(text)
    assert mentions(read(text, tag_names=["O", "B-PER"])) == [("Ada", "PER")]


@pytest.mark.parametrize(
    ("text", "spans", "expected"),
    [
        ("I joined Acme Inc.", [(9, 17, "ORG")], ["Acme Inc"]),
        ("Hi  Ada", [(3, 7, "PER")], ["Ada"]),
        ("Bank of Japan", [(8, 13, "LOC"), (0, 13, "ORG")], ["Bank of Japan"]),
        ("🎵🎵 Ada sang", [{"start": 5, "end": 8, "text": "Ada", "label": "PER"}], ["Ada"]),
    ],
)
def test_entities_that_miss_tokens_are_kept(read, text, spans, expected):
    doc = to_doc(read(json.dumps({"text": text, "spans": spans}))[0], VOCAB)
    assert (doc.text, [span.text for span in doc.ents]) == (text, expected)
    assert len(doc.spans["entities"]) == len(spans)


def test_any_text_and_offsets_survive(read):
    rng, examples = random.Random(0), []
    for _ in range(300):
        text = "A" + "".join(
            rng.choices(["B", "C.", " ", "  ", "\n", "\n\n", "\xa0", "-", "é"], k=12)
        )
        solid = [at for at, character in enumerate(text) if not character.isspace()]
        edges = [sorted(rng.choices(solid, k=2)) for _ in range(3)]
        examples.append((rng.choice(["", " "]) + text, []))
        examples.append((text, sorted({(first, last + 1, "X") for first, last in edges})))
    records = read(
        "\n".join(json.dumps({"text": text, "label": spans}) for text, spans in examples)
    )
    assert [(text, sorted(spans)) for text, spans in map(spans_of, records)] == examples


def test_inline_markup(read):
    first, second = read(
        "[Bank of [Japan](LOC)](ORG) rose [sic].\n \\[1\\](x) [A\\]](PER)\n\n\nEnd."
    )
    text = "Bank of Japan rose [sic].\n\n[1](x) A]"
    assert spans_of(first) == (text, [(0, 13, "ORG"), (8, 13, "LOC"), (34, 36, "PER")])
    assert len(first.sentence_starts) == 2
    assert second.words == ["End", "."]
    assert spans_of(read("I love [Oslo](LOC)")[0]) == ("I love Oslo", [(7, 11, "LOC")])


@pytest.mark.parametrize(
    "text",
    [
        "{{name:小王}}在{{city:北京}} ok",
        "[小王](name)在[北京](city) ok",
        '{"text": "小王在北京 ok", '
        '"label": {"name": {"小王": [[0, 1]]}, "city": {"北京": [[3, 4]]}}}',
    ],
)
def test_chinese_is_by_character(read, text):
    (record,) = read(text)
    assert record.words == list("小王在北京ok")
    assert spans_of(record) == ("小王在北京 ok", [(0, 2, "name"), (3, 5, "city")])


def test_pubtator(read, summary):
    text = "7|t|Ada left\n7|a|New York.\n7\t0\t3\tAda\tPER\tD1\n"
    text += "7\t9\t17\tNew York\tLOC\n7\tCID\ta\tb\n"
    assert [(r.id, spans_of(r)) for r in read(f"\n{text}\n{text}")] == [("7", (TEXT, SPANS))] * 2
    assert summary.repair_lines() == ["repair: 2 relations left out"]


@pytest.mark.parametrize("path", ["brat", "brat/a.txt", "brat/a.ann"])
@pytest.mark.parametrize("start", [9, 10])
def test_brat_counts_crlf_either_way(save, mentions, path, start):
    save("brat/a.txt", "Ada left\r\nNew York.")
    save("brat/annotation.conf", "[entities]")
    save("brat/a.ann", f"T1\tPER 0 3\tAda\nT2\tLOC {start} {start + 8}\tNew York\n#1\tNote T1\tx\n")
    assert mentions(read_records(path)) == [("Ada", "PER"), ("New York", "LOC")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '{"text": "a", "spans": []}\n{"text": "a", "spans": [[0, 2, "X"]]}',
            "line 2: offsets 0 to 2",
        ),
        ('{"tokens": ["a"], "ner_tags": ["O", "O"]}', "line 1: 2 tags for 1 tokens"),
        ('{"text": "a", "annotations": [{"label": 2, "start": 0, "end": 1}]}', "name of a type"),
        ('{"text": "a", "found": [[0, 1, "X"]]}', "no example has entities"),
        ('{"text": "\\ud83d", "spans": []}', "half a character"),
        ('[{"text": "a", "spans": []}', "ends too early"),
        ('{"text": "Ada left", "label": [[0, 2, "X"]]}\n' * 3, "cut a word"),
        ("1|t|Ada\n1\t0\t2\tAda\tPER\n", "line 2: offsets 0 to 2 give 'Ad'"),
        ("[a](X)\n[Ada(PER) left", "line 2: a '\\[' is never closed"),
        ("[a](X)\n[Ada](PER left", "line 2"),
        ("{{a:b}}\n{{a:b", "line 2"),
    ],
)
def test_bad_input(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
