"""Files as annotation tools and spreadsheets write them."""

import csv
import io
import json

import pytest

from spacy_fgner.corpora.read import read_records
from spacy_fgner.errors import InputError

TEXT = "Ada left New York."
BOTH = [("Ada", "PER"), ("New York", "LOC")]
ADA = {"start": 0, "end": 3, "text": "Ada", "labels": ["PER"]}
YORK = {"start": 9, "end": 17, "text": "New York", "labels": ["LOC"]}
# Label Studio's short form: two annotations of one task, the newest first, and a task with none.
SHORT = [
    {"id": 1, "text": TEXT, "label": [ADA, YORK], "annotator": 1, "annotation_id": 8},
    {"id": 1, "text": TEXT, "label": [ADA], "annotator": 2, "annotation_id": 7},
    {"id": 2, "text": "Bob left Oslo.", "annotator": None, "annotation_id": None},
    {"id": 3, "text": "Nobody\nleft home.", "annotator": 1, "annotation_id": 9},
]


def sheet(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


def short_sheet(separator):
    names = ["annotation_id", "annotator", "id", "label", "text"]
    rows = [row | {"label": json.dumps(row["label"]) if "label" in row else ""} for row in SHORT]
    return sheet([names, *(map(row.get, names) for row in rows)], separator, quoting=2)


@pytest.mark.parametrize("text", [json.dumps(SHORT), short_sheet(","), short_sheet("\t")])
def test_label_studios_short_forms_give_each_labelled_task_once(read, mentions, summary, text):
    records = read(text)
    assert ([record.id for record in records], mentions(records)) == (["1", "3"], BOTH)
    assert summary.repairs.total() == 2


def annotation(values, **more):
    return {"result": [{"to_name": "body", "value": value} for value in values], **more}


@pytest.mark.parametrize(
    "example",
    [
        {"body": TEXT, "people": [ADA], "places": [YORK], "annotator": "a", "annotation_id": 1},
        {
            "data": {"title": "News", "body": TEXT},
            "annotations": [
                annotation([ADA, YORK], created_at="2024-05-02"),
                annotation([ADA], created_at="2024-05-01"),
                annotation([], created_at="2024-05-03", skipped=True),
            ],
        },
        # Doccano puts the fields that were uploaded with a text beside its own.
        {
            "text": TEXT,
            "text_2": "Eve left Old Town.",
            "tags": ["news", "travel", "people", "usa"],
            "label": [[0, 3, "PER"], [9, 17, "LOC"]],
        },
    ],
)
def test_further_fields_do_not_mislead(read, mentions, example):
    assert mentions(read(json.dumps(example))) == BOTH


def test_each_annotators_copy_of_a_text_is_refused(save):
    save("doccano/admin.jsonl", json.dumps({"id": 1, "text": TEXT, "label": []}))
    save("doccano/kim.jsonl", json.dumps({"id": 1, "text": TEXT, "label": [[0, 3, "PER"]]}))
    with pytest.raises(InputError, match="kim.jsonl: the document '1' comes again"):
        list(read_records("doccano"))
    assert len(list(read_records("doccano", format="json"))) == 2


def test_prodigys_yes_or_no_answers_are_refused(read):
    text = json.dumps({"text": TEXT, "spans": [ADA], "answer": "accept", "_view_id": "ner"})
    with pytest.raises(InputError, match="line 1: a yes-or-no answer"):
        read(text)
    assert len(read(text, format="json")) == 1


@pytest.mark.parametrize(
    "fields",
    [
        {"spans": [{"start": 0, "end": 9, "label": "ORG", "text": "Acme Inc."}]},
        {"spans": [{"start": 0, "end": 4, "label": "ORG", "mention": "Acme"}]},
        {"spans": [{"start": 0, "end": 4, "entity_group": "ORG", "word": "Acme"}]},
        {"spans": [[0, 4, "ORG", "Acme"]]},
        {"spans": [[0, 4, "ORG"]], "tokens": [{"text": "Acme", "start": 0, "end": 4}]},
    ],
)
def test_a_text_that_was_edited_after_labelling_is_refused(read, fields):
    assert read(json.dumps({"text": "Acme Inc. rose", **fields}))[0].entities
    with pytest.raises(InputError, match="line 1: .*offsets 0 to"):
        read(json.dumps({"text": '"Acme Inc." rose', **fields}))


@pytest.mark.parametrize("text", ["Zoe\u0308 left New York.", "Zoe left\r\nNew York."])
def test_offsets_from_before_a_system_respelled_the_text_are_refused(read, mentions, text):
    assert mentions(read(json.dumps({"text": text, "label": [[10, 18, "LOC"]]}))) == BOTH[1:]
    with pytest.raises(InputError, match="line 1: offsets 9 to 17 give"):
        read(json.dumps({"text": text, "label": [[9, 17, "LOC"]]}))


@pytest.mark.parametrize("command", ["convert a.conll -o a.spacy", "split a.conll -o a"])
def test_one_type_in_two_spellings_is_refused(fgner, save, conll, command):
    save("a.conll", conll(20) + conll(1, "per"))
    assert "--map per=PER" in fgner(command, fails=True)
    assert "types: PER 21" in fgner(f"{command} --map per=PER")


@pytest.mark.parametrize("span", [[10, 18, "LOC"], YORK])
def test_a_line_break_in_a_cell_counts_as_it_did_in_the_tool(read, mentions, span):
    text = sheet([["text", "spans"], ["Ada left\r\nNew York.", json.dumps([span])]])
    assert mentions(read(text)) == BOTH[1:]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    "rows",
    [
        [
            ["Sentence", "Entity", "Type", "Start", "End"],
            [TEXT, "Ada", "PER", 0, 3],
            ["So, it goes.", "", "", "", ""],
            [TEXT, "New York", "LOC", "9.0", "17.0"],
        ],
        [
            ["text", "start", "end", "label"],
            [TEXT, 0, 3, "PER"],
            ["", 9, 17, "LOC"],
            ["So, it goes."],
        ],
        [["id", "Text"], [1, "[Ada](PER) left [New York](LOC)."], [2, "So, it goes."]],
        [
            ["text", "tags"],
            ["Ada left New York .", "[B-PER, O, B-LOC, I-LOC, O]"],
            ["So , it goes .", "[O, O, O, O, O]"],
        ],
    ],
)
def test_spreadsheets(read, mentions, rows, separator):
    records = read(sheet(rows, separator), "sheet.csv")
    assert [" ".join(r.words) for r in records] == ["Ada left New York .", "So , it goes ."]
    assert mentions(records) == BOTH


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"text,entity,label\n{TEXT},Ada,PER\n", "holds sentences"),
        (f"text,start,end,label\n{TEXT},0,3,PER\n,9,,LOC\n", "line 3: .* is not a span"),
        (f"text,start,end,entity,type\n{TEXT},1,4,Ada,PER\n", "line 2: offsets 1 to 4"),
        ("text,tags\nAda left,[‘B-PER’ ‘O’]\n", "line 2: a cell opens"),
    ],
)
def test_spreadsheets_that_would_be_misread(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "sheet.csv")


@pytest.mark.parametrize("folder", ["fewnerd", "fewnerd/supervised", "Few-NERD/data/supervised"])
def test_few_nerds_own_form(fgner, save, mentions, folder):
    usual = "Ada\tperson-artist/author\nLee\tperson-artist/author\nOslo\tlocation-GPE\n''\tO\n\n"
    # A type that the first lines lack, on a token that could open a comment.
    rare = "#\tart-music\n9\tart-music\n,\tO\n#\tbuilding-other\n-\tO\n\n"
    for split in ("train", "dev", "test"):
        save(f"assets/{folder}/{split}.txt", usual * 201 + rare)
    assert "read as: columns, IO" in fgner("corpus fewnerd")
    found = mentions(read_records("corpus/fewnerd/test.spacy"))
    assert found[:-2] == [("Ada Lee", "person-artist/author"), ("Oslo", "location-GPE")] * 201
    assert found[-2:] == [("# 9", "art-music"), ("#", "building-other")]
