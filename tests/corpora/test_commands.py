from collections import Counter
from pathlib import Path

import pytest

from spacy_fgner.corpora.read import read_records, recorded_lang

SPLITS = ("train", "dev", "test")


def splits(folder):
    return [list(read_records(f"{folder}/{split}.spacy")) for split in SPLITS]


def test_convert_says_what_it_read(fgner, save):
    save("a.conll", "-DOCSTART- O\na B-PER\nb I-ORG\n\nc O\n")
    printed = fgner("convert a.conll -o a.spacy --lang DE")
    for part in (
        "1 documents, 2 sentences, 3 tokens, 2 entities",
        "PER 1, ORG 1",
        "1 entities that open",
    ):
        assert part in printed
    fgner("convert a.spacy -o b.spacy")
    assert recorded_lang("b.spacy") == "de"


@pytest.mark.parametrize(
    "command",
    [
        "convert bad.conll -o out.spacy",
        "convert missing.conll -o out.spacy",
        "convert out.spacy -o out.spacy",
        "convert a.conll -o a.conll",
        "convert a.conll -o out.spacy --lang klingon",
        "convert a.conll -o out.spacy --encoding nope",
        "convert a.conll -o out.spacy --format nope",
        "convert a.conll -o out.spacy --map PRE=person",
        "convert a.conll -o out.spacy --domain music",
        "split a.conll -o .",
        "split a.conll -o out --shares 80/20",
    ],
)
def test_a_failed_run_gives_one_line_and_changes_nothing(fgner, save, conll, command):
    save("a.conll", conll(3))
    save("bad.conll", conll(600) + "untagged\n")
    fgner("convert a.conll -o out.spacy")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "\n" not in fgner(command, fails=True)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_split_is_seeded_and_loses_nothing(fgner, save, conll):
    save("a.conll", conll(100))
    for folder, seed in (("one", 1), ("again", 1), ("other", 2)):
        assert f"by seed {seed}" in fgner(f"split a.conll -o {folder} --seed {seed}")
    assert [len(records) for records in splits("one")] == [80, 10, 10]
    assert "name one of its splits" in fgner("convert one -o all.spacy", fails=True)
    assert splits("one") == splits("again") != splits("other")
    assert len({record.words[0] for records in splits("one") for record in records}) == 100


def test_duplicates_stay_on_one_side(fgner, save, conll):
    save("a.conll", conll(60) + conll(60, word="ADA"))
    long = "{0}{1} O\n\n{2}{3} O\n\n"
    save(
        "b.conll",
        "".join("-DOCSTART- O\n" + long.format("a", n, "b" * 50, n // 2) for n in range(60)),
    )
    for name, word in (("a", 0), ("b", 1)):
        fgner(f"split {name}.conll -o {name}")
        texts = [{record.words[word].lower() for record in records} for records in splits(name)]
        assert sum(map(len, texts)) == len(set().union(*texts))
    assert {len(record.sentence_starts) for records in splits("b") for record in records} == {2}


def test_one_long_document_is_split_by_sentence(fgner, save, conll):
    save("a.conll", "-DOCSTART-\n" + conll(20))
    assert "too few" in fgner("split a.conll -o a")
    assert [len(records) for records in splits("a")] == [16, 2, 2]
    save("b.conll", conll(2))
    assert "too few" in fgner("split b.conll -o b", fails=True)


def test_a_missing_split_comes_out_of_train(fgner, save, conll):
    save("data/my_train.conll", conll(50))
    save("data/test.conll", conll(7, word="Test"))
    assert "no dev file" in fgner("split data -o out")
    assert [len(records) for records in splits("out")] == [45, 5, 7]
    assert splits("out")[2] == list(read_records("data/test.conll"))


def test_top_types_and_limit(fgner, save, conll):
    save(
        "a.conll",
        conll(50, "a", "A") + conll(30, "b", "B") + conll(10, "c", "C") + conll(10, "d", "D"),
    )
    fgner("split a.conll -o top --top-types 2")
    types = Counter(record.entities[0].label for records in splits("top") for record in records)
    assert types == {"a": 50, "b": 30, "miscellaneous": 20}
    fgner("split a.conll -o small --limit 20")
    assert [len(records) for records in splits("small")] == [16, 2, 2]


def test_merge_leaves_unannotated_types_unknown(fgner, save, conll, mentions):
    save("a.conll", conll(1, "PER") + conll(1, "CW"))
    save("b.conll", conll(1, "name") + conll(1, "scene"))
    command = "merge a.conll b.conll -o out.spacy --map name=PER --types PER,CW"
    assert "leave CW unknown" in fgner(command)
    records = list(read_records("out.spacy"))
    assert [label for _, label in mentions(records)] == ["PER", "CW", "PER"]
    assert [record.annotated for record in records] == [None, None, {"PER"}, {"PER"}]
    fgner(f"{command} --plain")
    assert {record.annotated for record in read_records("out.spacy")} == {None}


def test_merge_refuses_two_languages(fgner, save, conll):
    save("a.conll", conll(1))
    for lang in ("de", "nl"):
        fgner(f"convert a.conll -o {lang}.spacy --lang {lang}")
    assert "--lang xx" in fgner("merge de.spacy nl.spacy -o out.spacy", fails=True)
    fgner("merge de.spacy nl.spacy -o out.spacy --lang xx")
    assert recorded_lang("out.spacy") == "xx"


def test_stats_has_a_row_for_each_domain(fgner, save):
    save("a.DUMP", "film\tB-a O\tx y\nfilm\tB-b B-a O\tx y z\n=law\tO O\tx y\n")
    assert fgner("stats a.DUMP --csv").split()[1:] == ["'=law,1,1,2,0,0", "film,2,2,5,3,2"]
    assert fgner("stats a.DUMP --domain film --by-type").split()[3:6] == ["a.DUMP", "a", "2"]


def test_a_lost_shard_is_reported(fgner, save, conll, monkeypatch):
    monkeypatch.setattr("spacy_fgner.corpora.write.SHARD_TOKENS", 20)
    save("a.conll", conll(30))
    for lost in range(3):
        fgner("convert a.conll -o a.spacy")
        sorted(Path("a.spacy").iterdir())[lost].unlink()
        assert f"a.spacy: shard-0000{lost} is missing" in fgner("stats a.spacy", fails=True)
    for number, shard in enumerate(sorted(Path("a.spacy").iterdir())):
        assert len(list(read_records(shard))) == 10
        shard.rename(shard.with_name(f"shard-{number:05}.spacy"))
    assert len(list(read_records("a.spacy"))) == 20


def test_a_damaged_conversion_is_reported_and_made_again(fgner, save, conll):
    save("a.conll", conll(30))
    fgner("split a.conll -o a")
    content = Path("a/dev.spacy").read_bytes()
    for damaged in (b"", content[:-1], content[:40] + bytes([content[40] ^ 1]) + content[41:]):
        save("a/dev.spacy", damaged)
        assert "dev.spacy: is not a DocBin, or is damaged" in fgner("stats a", fails=True)
        fgner("split a.conll -o a")
        assert Path("a/dev.spacy").read_bytes() == content
    assert "up to date" in fgner("split a.conll -o a")
