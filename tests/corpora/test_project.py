import io
import zipfile
from collections import Counter
from pathlib import Path

import pytest

from spacy_fgner.corpora.project import prepare
from spacy_fgner.corpora.read import read_records, recorded_lang
from spacy_fgner.errors import InputError

FINE = "EWNERTC_TC_Fine Grained NER_No_NoiseReduction.DUMP"
REDUCED = "EWNERTC_TC_Fine Grained NER_DomainDependent_NoiseReduction.DUMP"
COARSE = "EWNERTC_TC_Coarse Grained NER_No_NoiseReduction.DUMP"
TURKISH = FINE.replace("EWNERTC", "TWNERTC")


def dump(word, count=200):
    lines = (
        f"{domain}\tB-type{n % 55} O O\t{domain} {word} {n}\r\n"
        for n in range(count)
        for domain in ("music", "film")
    )
    return "".join(lines)


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def train(name):
    return list(read_records(f"corpus/{name}/train.spacy"))


@pytest.fixture
def run(tmp_path, save):
    for split in ("train", "dev", "test"):
        save(f"corpus/sample/{split}.txt", "[Ada](person) sang.\n")

    def call(corpus="auto", domain="music", dump="", lang=None):
        return prepare(tmp_path, corpus=corpus, domain=domain, dump=dump, lang=lang)

    return call


def test_the_sample_until_the_dump_arrives(run, save, capsys):
    save(f"assets/{TURKISH}", dump("şarkı"))
    assert run() == "sample_music"
    assert "data.mendeley.com" in capsys.readouterr().out
    with pytest.raises(InputError, match="needs the English dump"):
        run(domain="film")
    save(f"assets/{FINE}", dump("fine"))
    assert run() == "ewnertc_music"
    splits = [
        list(read_records(f"corpus/ewnertc_music/{s}.spacy")) for s in ("train", "dev", "test")
    ]
    assert [len(records) for records in splits] == [160, 20, 20]
    types = Counter(record.entities[0].label for records in splits for record in records)
    assert (len(types), types["miscellaneous"]) == (51, 15)
    assert not Path("corpus/ewnertc_film").exists()
    assert {record.words[0] for record in train(run(domain="film"))} == {"film"}


def test_a_zip_of_zips_gives_the_fine_dump_unless_another_is_named(run, save):
    dumps = {COARSE: "coarse", REDUCED: "reduced", FINE: "fine", TURKISH: "şarkı"}
    inner = {f"All/{name[:-5]}.zip": zipped({name: dump(word)}) for name, word in dumps.items()}
    save("assets/download.zip", zipped(inner))
    for wanted, word in (("", "fine"), ("domain_dependent", "reduced"), (COARSE, "coarse")):
        assert train(run(dump=wanted))[0].words[1] == word
    with pytest.raises(InputError, match="no English dump fits"):
        run(dump="TWNERTC")


@pytest.mark.parametrize(
    ("name", "word", "message"),
    [
        (COARSE, "coarse", "--vars.dump"),
        ("x.dump", "fine", "--vars.dump"),
        (FINE, "şarkı", "Turkish"),
    ],
)
def test_other_dumps_do_not_pass_for_ewnertc(run, save, name, word, message):
    save(f"assets/{name}", dump(word))
    with pytest.raises(InputError, match=message):
        run()


def test_a_rare_bad_line_of_the_dump_is_counted_and_many_are_refused(run, save, capsys):
    bad = "music\tO O O\ttwo words\n"
    save(f"assets/{FINE}", bad + dump("fine", 1500))
    run()
    assert "1 unreadable lines left out, the first at line 1" in capsys.readouterr().out
    save(f"assets/{FINE}", dump("fine") + bad)
    with pytest.raises(InputError, match="line 401: 3 tags for 2 tokens"):
        run()
    assert len(train("ewnertc_music")) == 1200


def test_all_domains_at_once(fgner, save):
    save(f"assets/{FINE}", dump("fine"))
    assert "has no domain architecture" in fgner("corpus ewnertc")
    assert sorted(path.name for path in Path("corpus").iterdir()) == [
        "ewnertc_film",
        "ewnertc_music",
    ]


def test_everything_in_assets_is_converted_once(run, save, conll):
    save(f"assets/{FINE}", dump("fine"))
    save("assets/eng.train", conll(30))
    save("assets/ned.train", "no tags here at all")
    outputs = [Path(f"corpus/{name}/train.spacy") for name in ("ewnertc_music", "conll2003_en")]
    assert run("sample_music") == "sample_music"
    first = [path.stat().st_ino for path in outputs]
    assert run("conll2003_en") == "conll2003_en"
    assert [path.stat().st_ino for path in outputs] == first
    save("assets/eng.train", conll(50))
    run()
    assert len(train("conll2003_en")) == 40


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("My Söngs v1.2.conll", "my_songs_v1_2"),
        ("data/ewnertc_music.conll", "own_ewnertc_music"),
        ("CrossNER-jazz.txt", "own_crossner_jazz"),
        ("sample.txt", "own_sample"),
        ("歌.txt", "own_corpus"),
    ],
)
def test_own_files_never_take_a_catalogued_name(run, save, conll, path, name):
    save(path, conll(20))
    assert run(path) == name
    assert (len(train(name)), recorded_lang(f"corpus/{name}/test.spacy")) == (16, "en")


def test_own_folder(run, save, conll):
    for file in ("train.tsv", "Valid.tsv", "test.tsv"):
        save(f"corpus/songs/{file}", conll(5))
    assert run("corpus/songs", lang="de") == "own_songs"
    assert (len(train("own_songs")), recorded_lang("corpus/own_songs/dev.spacy")) == (5, "de")
    with pytest.raises(InputError, match="no file, folder or catalogued corpus"):
        run("nowhere")
