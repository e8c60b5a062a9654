import random

import pytest

from spacy_fgner.errors import InputError
from spacy_fgner.tags.entity import Entity
from spacy_fgner.tags.schemes import entities_to_tags

CLEAN = 'Zoë\tB-PER\nLee\tI-PER\n,\tO\n"\tO\n\nOslo\tB-LOC\nrose\tO\n'
ROWS = [(1, "Zoë", "B-PER"), (1, "Lee", "I-PER"), (1, '","', "O"), (1, '""""', "O")]
ROWS += [(2, "Oslo", "B-LOC"), (2, "rose", "O")]


def table(form, header):
    return header + "".join(form.format(*row) for row in ROWS)


def reshaped(form):
    rows = (line.split("\t") for line in CLEAN.split("\n"))
    return "\n".join(
        form.format(*row, n=n) if len(row) > 1 else "" for n, row in enumerate(rows, 1)
    )


SAME = {
    "BOM": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "trailing TABs": CLEAN.replace("\n", "\t\t\n"),
    "white separator lines": CLEAN.replace("\n\n", "\n \t\n\n"),
    "no final newline": CLEAN.strip(),
    "header": "Token\tNER tag\n" + CLEAN,
    "header of half-known names": "mot\tlabel\n" + CLEAN,
    "lower-case positions": CLEAN.replace("\tB-", "\tb-").replace("\tO", "\to"),
    "underscores": CLEAN.replace("-", "_"),
    "position last": CLEAN.replace("B-PER", "PER-B")
    .replace("I-PER", "PER-I")
    .replace("B-LOC", "LOC-B"),
    "types alone": CLEAN.replace("B-", "").replace("I-", ""),
    "a stray space": CLEAN.replace("Oslo\t", "Oslo "),
    "aligned": reshaped("  {:8}{}"),
    "tag first": reshaped("{1}\t{0}"),
    "index first": reshaped("{n}\t{0}\t{1}\tO"),
    "chunks": reshaped("{} NN I-NP {}"),
    "word edges": reshaped("{} S {}"),
    "CSV": table("{},{},{}\n", "sentence_id,word,tag\n"),
    "CSV with spaces": table("{}, {}, {}\n", "Sentence, Word, Tag\n"),
    "CSV with title and empty rows": table(
        "{};{};{};\n;;;\n", "My data;;;\n\nSentence #;WORD;Tag;\n"
    ),
    "quoted TSV": table("{}\t{}\t{}\n", "sent_id\ttoken\tlabel\n"),
    "ids on first rows only": 'Sentence #,Word,Tag\nSentence: 1,Zoë,B-PER\n,Lee,I-PER\n,",",O\n'
    ',"""",O\nSentence: 2,Oslo,B-LOC\n,rose,O\n',
    "a sentence a row": "tokens,ner_tags\n"
    "\"['Zoë', 'Lee', ',', '\"\"']\",\"['B-PER' 'I-PER' 'O' 'O']\"\n"
    "Oslo rose,B-LOC O\n",
}


@pytest.mark.parametrize("name", SAME)
def test_ordinary_variations_read_as_the_clean_file(read, name):
    assert [(record.words, record.spaces, record.entities) for record in read(SAME[name])] == [
        (["Zoë", "Lee", ",", '"'], None, [(0, 2, "PER")]),
        (["Oslo", "rose"], None, [(0, 1, "LOC")]),
    ]


@pytest.mark.parametrize("scheme", ["IOB1", "IOB2", "BIOES", "BILOU", "IO"])
def test_every_scheme_is_recognised(read, summary, scheme):
    rng = random.Random(0)
    labels, step = ["a-b", "c/d"], 3 if scheme == "IO" else 2
    sentences = [
        [Entity(at, at + rng.randint(1, 2), rng.choice(labels)) for at in range(0, 8, step)]
        for _ in range(30)
    ]
    blocks = ("".join(f"w {tag}\n" for tag in entities_to_tags(s, 10, scheme)) for s in sentences)
    assert [record.entities for record in read("\n".join(blocks))] == sentences
    assert scheme in summary.forms
    assert not summary.repair_lines()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a I-LOC\nb B-LOC", [("a", "LOC"), ("b", "LOC")]),
        ("a B-PER\nb E-PER", [("a b", "PER")]),
        ("a B-PER\nb M-PER\nc E-PER", [("a b c", "PER")]),
        ("a B\nb I\nc O\nd B", [("a b", "ENTITY"), ("d", "ENTITY")]),
        ("I\tO\nO\tB-X", [("O", "X")]),
        ("New York\tNNP\tB-LOC", [("New York", "LOC")]),
        ("Bank\tB-ORG\tO\nJapan\tI-ORG\tB-LOC", [("Bank Japan", "ORG"), ("Japan", "LOC")]),
        ("Bank B-ORG\nJapan I-ORG|B-LOC", [("Bank Japan", "ORG"), ("Japan", "LOC")]),
        (
            "word,ner,inner\nBank,B-ORG,O\nJapan,I-ORG,B-LOC",
            [("Bank Japan", "ORG"), ("Japan", "LOC")],
        ),
        ("word,chunk,label\nOslo,B-NP,LOC\nrose,B-VP,O", [("Oslo", "LOC")]),
        ("Oslo B-NP LOC\nrose B-VP O", [("Oslo", "LOC")]),
    ],
)
def test_small_files(read, mentions, text, expected):
    assert mentions(read(text)) == expected


@pytest.mark.parametrize(
    "mark", ["-DOCSTART-\n", "-DOCSTART- -X- O O\n\n", "# newdoc\n", "<HEADLINE>\t\n"]
)
def test_document_marks(read, mark):
    records = read(f"{mark}a\tO\n\nb\tB-X\n{mark}c\tO\n")
    assert [(r.words, r.sentence_starts) for r in records] == [(["a", "b"], [0, 1]), (["c"], [0])]
    assert records[0].entities == [(1, 2, "X")]


def test_comments_and_hash_tokens(read):
    (record,) = read("# id 17\tdomain=en\n# _ _ O\n#fun _ _ B-X\nok _ _ O\n")
    assert (record.id, record.words) == ("17", ["#", "#fun", "ok"])
    assert read("# a note\n#fun\tO\n")[0].words == ["#fun"]


def test_a_stray_inside_tag_opens_an_entity_and_is_counted(read, mentions, summary):
    assert mentions(read("a B-PER\nb I-ORG\n")) == [("a", "PER"), ("b", "ORG")]
    assert summary.repair_lines() == [
        "repair: 1 entities that open with I-, read as conlleval does"
    ]


@pytest.mark.parametrize("form", ["{} {}\n", "{}0\t{}\n"])
def test_chinese_has_no_spaces_and_needs_no_flag(read, summary, form):
    (record,) = read("".join(map(form.format, "北京很大", ["B-LOC", "I-LOC", "O", "O"])))
    assert (record.words, record.spaces, summary.lang) == (list("北京很大"), [False] * 4, "zh")


def test_a_space_is_a_token_among_characters(read):
    assert read("北 B-LOC\n  O\n京 O\n\u3000 O\n")[0].words == ["北", " ", "京", "\u3000"]


def test_gold_beside_predicted_tags_needs_a_choice(read, mentions):
    text = "a B-X B-X\nb B-Y B-Y\nc O B-Z\n"
    with pytest.raises(InputError, match="--tag-column"):
        read(text)
    assert mentions(read(text, tag_columns=["2"])) == [("a", "X"), ("b", "Y")]


def test_lone_sentences_can_be_grouped(read, conll):
    assert [r.sentence_starts for r in read(conll(5), group=2)] == [[0, 2], [0, 2], [0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tB-X\nb\nc\tO\n", "line 2: .*tag is missing"),
        ("a\tB-X\n#b\nc\tO\n", "line 2: .*tag is missing"),
        ("a B-X\nb O\nc O O\n", "line 3: 3 columns"),
        ("a B-X\nb I-X\nc PER\n", "line 3: 'PER' is not a tag"),
        ("a\t0\nb\t3\n", "line 1: .*--tag-names"),
        ("id,word,tag\n1,a,O\n1,b,B-X\n```\n", "line 4"),
        ('word,tag\na,O\n"b,O\nc,O\n', "line 3: a quotation mark"),
        ("tokens,tags\na b,O O\na b,O O O\n", "line 3: 3 tags for 2 tokens"),
        ("music\tO O\ta b\nmusic\tO O O\ta b\n", "line 2: 3 tags for 2 tokens"),
        ("a\tO\nZoë\tO\n".encode("latin-1"), "line 2: .*--encoding"),
        (CLEAN.encode("utf-16"), "line 1: .*--encoding"),
        (CLEAN.encode("utf-16-le"), "line 1: .*--encoding"),
        ("I like this\nI like that\n", "line 1: found no tags"),
        ("\n", "holds no sentences"),
    ],
)
def test_bad_input_names_its_file_and_line(read, content, message):
    with pytest.raises(InputError, match=rf"data\.txt(,|:) {message}"):
        read(content)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_other_encodings(read, encoding):
    assert read(CLEAN.encode(encoding), encoding=encoding) == read(CLEAN)
