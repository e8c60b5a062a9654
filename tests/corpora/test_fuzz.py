"""Seeded mutations of every format: a file is read soundly, or refused in one line."""

import json
import os
import random
import re

import pytest

from spacy_fgner.corpora.docbin import Shard
from spacy_fgner.corpora.read import read_records
from spacy_fgner.errors import InputError
from spacy_fgner.knowledge.backend import keys
from spacy_fgner.knowledge.sources import read_entries

ROUNDS = int(os.environ.get("FGNER_FUZZ_ROUNDS", 60))
SPAN = {"start": 0, "end": 3, "text": "Ada", "labels": ["PER"]}
CORPORA = {
    "a.conll": "-DOCSTART- -X- O\n\n# id 1\nAda NNP B-PER\nLee NNP I-PER|B-X\nleft VB O\n\n. . O\n",
    "b.txt": "Ada\tperson-x\n#\tO\n\nOslo\tcity\nis\tO\n",
    "c.csv": 'doc_id,Sentence #,Word,Tag\n1,1,Ada,B-PER\n,,",",O\n2,2,Oslo,S-LOC\n',
    "d.csv": "tokens,ner_tags\n\"['Ada', 'left']\",['B-PER' 'O']\nOslo is,B-LOC O\n",
    "e.csv": 'id,text,label\n1,Ada left,"[[0, 3, ""PER""]]"\n2,Oslo,"[(0, 4, \'LOC\')]"\n',
    "f.tsv": "text\tentity\ttype\tstart\tend\nAda left Oslo\tAda\tPER\t0\t3\n\tOslo\tLOC\t9\t13\n",
    "g.csv": 'id,text\n1,"[Ada](PER), she left"\n',
    "h.txt": "[Bank of [Japan](LOC)](ORG) rose \\[1\\].\n[Ada](PER) [sic]\n\nEnd.\n",
    "i.txt": "{{name:小王}}在{{city:北京}}\n",
    "j.txt": "7|t|Ada left\n7|a|Oslo.\n7\t0\t3\tAda\tPER\tD1\n7\tCID\ta\tb\n",
    "k.DUMP": "film\tB-a I-a O\tAda Lee left\nlaw\tO B-b\tin Oslo\n",
    "l.ann": "T1\tPER 0 3\tAda\nT2\tLOC 4 8;9 13\tleft Oslo\n#1\tNote T1\tx\n",
    "m.json": json.dumps(
        [{"data": {"text": "Ada"}, "annotations": [{"result": [{"value": SPAN}]}] * 2}], indent=1
    ),
    "n.jsonl": "\n".join(
        json.dumps(example)
        for example in [
            {"text": "Ada 🎵", "spans": [SPAN], "tokens": [{"text": "Ada", "start": 0, "end": 3}]},
            {"id": 1, "text": "Ada", "label": [SPAN], "annotator": 1, "annotation_id": 2},
            {"text": "Ada", "label": {"PER": {"Ada": [[0, 2]]}}},
            {"text": "Ada", "ents": [[0, 3, "PER"]], "spans": {"entities": []}},
            {"tokens": ["Ada", "left"], "ner_tags": ["B-PER", "O"]},
        ]
    ),
}
SOURCES = {
    "a.csv": 'Rivers\nname,type,description,aliases\nOrm,river,"long, slow",Afon|Ormy\n',
    "b.jsonl": '{"title": "Orm", "text": "Orm (x) is a river.", "aliases": ["Afon"]}\n',
    "c.txt": '<doc id="1" title="Orm">\nOrm\n\nOrm is a <a href="x">river</a> &amp; so.\n</doc>\n',
    "d.xml": '<?xml version="1.0" encoding="utf-8"?><mediawiki><namespace key="6">F</namespace>'
    "<page><title>Orm</title><ns>0</ns><revision><text>{{a|b}}'''Orm''' is a [[F:c|d]] [[river]]"
    "&lt;ref>e&lt;/ref> &amp;#233;&amp;#55357;.\n==F==</text></revision></page>"
    '<page><title>Afon</title><redirect title="Orm"/></page></mediawiki>',
}
PIECES = [
    *"\n\r\t ,;|\"'[](){}\\#-:0O²٣\x1c\xa0\ufeff🎵",
    *("null", "true", "[]", "{}", '""', '" "', "-1", "1e999", "\r\n", "\n\n", "B-", "I-X"),
    *("\\ud83d", '"\\ud83d"', "&#55357;", "&amp;#55357;", "9" * 5000, "[" * 2000),
]


def mutated(text, rng):
    parts = re.findall(r'"\w*"|\w+|.' if rng.random() < 0.7 else ".", text, re.S)
    for _ in range(rng.choice([1, 1, 2, 4])):
        at, other = rng.randrange(len(parts) + 1), rng.randrange(len(parts) + 1)
        new = rng.choice([[], [rng.choice(PIECES)], [rng.choice(PIECES)], parts[other:][:3]])
        parts[at : at + rng.choice([0, 1, 1, 1, 5])] = new
    content = "".join(parts).encode()
    return content[: rng.randrange(len(content) + 1)] if rng.random() < 0.05 else content


def fuzz(save, name, text, check):
    rng = random.Random(f"{name} {ROUNDS}")
    check(save(name, text))
    for _ in range(ROUNDS):
        try:
            check(save(name, mutated(text, rng)))
        except InputError as error:
            assert name in str(error) and "\n" not in str(error)


def check_corpus(path):
    shard = Shard(None)
    for record in read_records(path):
        assert all(record.words)
        assert all(0 <= s < e <= len(record.words) and label for s, e, label in record.entities)
        shard.add(record)
    shard.to_bytes()


def check_source(path):
    for entry in read_entries([path]):
        assert "\n" not in entry.title and keys(entry)
        f"{entry.title}{entry.definition}{entry.text}".encode()


@pytest.mark.parametrize("name", CORPORA)
def test_corpora(save, name):
    save("l.txt", "Ada left Oslo")
    fuzz(save, name, CORPORA[name], check_corpus)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("l.ann", "0 3", "0 " + "9" * 5000),
        ("j.txt", "\t3", "\t" + "9" * 5000),
        ("d.xml", "utf", "x"),
    ],
    ids=["brat", "PubTator", "XML"],
)
def test_rare_finds(save, name, old, new):
    save("l.txt", "Ada left Oslo")
    check = check_source if name in SOURCES else check_corpus
    with pytest.raises(InputError, match=f"{name}, line"):
        check(save(name, (CORPORA | SOURCES)[name].replace(old, new)))


@pytest.mark.parametrize("name", SOURCES)
def test_sources_of_knowledge(save, name):
    fuzz(save, name, SOURCES[name], check_source)
