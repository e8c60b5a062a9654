import gzip
import io
import json
import random
import tarfile
import zipfile
from itertools import accumulate
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Corpus

from spacy_fgner.corpora import resize, sources, write
from spacy_fgner.corpora.docs import to_doc, to_example, to_record
from spacy_fgner.corpora.read import read_records, recorded_lang
from spacy_fgner.corpora.record import Record
from spacy_fgner.corpora.write import write_records
from spacy_fgner.errors import InputError
from spacy_fgner.tags.entity import Entity, outer_first

NLP = spacy.blank("en")
OUT = Path("out.spacy")


def random_records(count):
    rng = random.Random(0)
    for number in range(count):
        *starts, length = accumulate(
            (rng.randint(1, 5) for _ in range(rng.randint(1, 3))), initial=0
        )
        # PERSON and X are among spaCy's symbols, whose ids are not hashes.
        words = rng.choices(["Ada", "EU-wide", "X", "é", "New York"], k=length)
        entities = {
            Entity(first, rng.randint(first + 1, end), rng.choice(["PERSON", "song"]))
            for start, end in zip(starts, [*starts[1:], length], strict=True)
            for first in rng.choices(range(start, end), k=rng.randrange(4))
        }
        spaces = rng.choice([None, [rng.random() < 0.7 for _ in words]])
        annotated = rng.choice([None, frozenset(["song"])])
        yield Record(words, spaces, starts, outer_first(sorted(entities)), str(number), annotated)


def view(doc):
    tokens = [(t.text, t.whitespace_, t.is_sent_start, t.ent_iob_, t.ent_type_) for t in doc]
    spans = [
        (s.start, s.end, s.start_char, s.end_char, s.label_) for s in doc.spans.get("entities", ())
    ]
    return tokens, spans, doc.has_unknown_spaces, json.dumps(doc.user_data)


@pytest.mark.parametrize("shard_tokens", [10**6, 100])
def test_spacy_reads_what_we_write_and_so_do_we(monkeypatch, shard_tokens):
    monkeypatch.setattr(write, "SHARD_TOKENS", shard_tokens)
    records = list(random_records(200))
    write_records(records, OUT, "de")
    assert OUT.is_dir() == (shard_tokens == 100)
    assert (list(read_records(OUT)), recorded_lang(OUT)) == (records, "de")
    for record, stock in zip(records, Corpus(OUT)(spacy.blank("en")), strict=True):
        ours = to_example(record, NLP)
        assert (view(ours.x), view(ours.y)) == (view(stock.x), view(stock.y))
        assert to_record(stock.y) == record


def test_we_read_what_spacy_writes():
    records = list(random_records(100))
    DocBin(docs=[to_doc(r, NLP.vocab) for r in records], store_user_data=True).to_disk(OUT)
    assert (list(read_records(OUT)), recorded_lang(OUT)) == (records, None)


def test_raw_text_of_a_foreign_docbin_is_unchanged(summary):
    doc = Doc(NLP.vocab, ["Hi", ".", "Ada"], [False, True, False], sent_starts=[True, False, True])
    doc.spans["sc"] = [Span(doc, 2, 3, "PER")]
    DocBin(docs=[doc]).to_disk(OUT)
    assert to_doc(next(read_records(OUT, summary=summary)), NLP.vocab).text == "Hi. Ada"
    assert "--spans-key" in summary.repair_lines()[0]
    assert next(read_records(OUT, spans_key="sc")).entities == [(2, 3, "PER")]


def test_outputs_replace_only_outputs(monkeypatch, save):
    for shard_tokens in (10**6, 10, 10**6):
        monkeypatch.setattr(write, "SHARD_TOKENS", shard_tokens)
        write_records(random_records(9), OUT)
        assert len(list(read_records(OUT))) == 9
    mine = save("mine.spacy/a.spacy", "keep")
    with pytest.raises(InputError, match="other files"):
        write_records(random_records(1), mine.parent)
    assert mine.read_text() == "keep"


def test_a_document_over_spacys_limit_is_cut_between_entities(monkeypatch, read, mentions):
    text = json.dumps(
        {"text": "Ada Lee " * 50, "label": [(at, at + 7, "P") for at in range(0, 400, 8)]}
    )
    sentences = "-DOCSTART- O\n" + "Ada B-P\nLee I-P\n\n" * 50
    monkeypatch.setattr(resize, "MAX_CHARACTERS", 100)
    for records in (read(text), read(sentences)):
        assert max(len(to_doc(record, NLP.vocab).text) for record in records) <= 100
        assert mentions(records) == [("Ada Lee", "P")] * 50


def test_compressed_files_archives_and_folders(read, save, conll):
    content = conll(3).encode()
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("data/a.conll.gz", gzip.compress(content))
        archive.writestr("__MACOSX/data/._a", b"\0")
    with tarfile.open(fileobj=tarred, mode="w:gz") as archive:
        archive.add(save("folder/a.conll", content), "./a.conll")
    save("folder/README.md", "About")
    expected = read(content)
    assert read(zipped.getvalue(), "a.zip") == read(tarred.getvalue(), "a.tar.gz") == expected
    assert list(read_records("folder")) == expected


@pytest.mark.parametrize("name", ["a.gz", "a.bz2", "a.xz", "a.zip", "a.tgz", "a.spacy"])
def test_damaged_files(read, name):
    with pytest.raises(InputError, match=name):
        read(gzip.compress(b"a O\n" * 100)[:-12], name)


def test_limits(monkeypatch, read):
    monkeypatch.setattr(sources, "MAX_LINE", 100)
    with pytest.raises(InputError, match="line 2: a line is longer"):
        read("a O\n" + "x" * 300_000)
    monkeypatch.setattr(sources, "MAX_UNPACKED", 100)
    with pytest.raises(InputError, match="unpacks to more"):
        read(gzip.compress(b"a O\n" * 100), "a.gz")
