import json
import shutil
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_fgner.annotations import all_spans
from spacy_fgner.errors import InputError
from spacy_fgner.recipes.ensemble import make_ensemble, save_ensemble
from spacy_fgner.recipes.load import load_pipeline

TEXTS = ["Ada saw Rome.", "", " ", "Rome\n\nAda", "Nothing here."]


def ruler(lang="en", **names):
    nlp = spacy.blank(lang)
    patterns = [{"label": label, "pattern": name} for label, name in names.items()]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    return nlp


def keeps_hyphens(**names):
    nlp = ruler()
    nlp.tokenizer.infix_finditer = None
    nlp.get_pipe("entity_ruler").add_patterns(
        [{"label": k, "pattern": v} for k, v in names.items()]
    )
    return nlp


def found(doc):
    return [(span.text, span.label_, round(span._.confidence, 3)) for span in all_spans(doc)]


@pytest.fixture(scope="module")
def members(tmp_path_factory):
    spacy.util.fix_random_seed(0)
    stock = spacy.blank("en")
    stock.add_pipe("ner")
    gold = {"entities": [(0, 3, "PER"), (8, 12, "LOC")]}
    examples = [Example.from_dict(stock.make_doc(TEXTS[0]), gold)]
    optimizer = stock.initialize(lambda: examples)
    for _ in range(25):
        stock.update(examples, sgd=optimizer)
    folder = tmp_path_factory.mktemp("members")
    # Token patterns, since spaCy's ruler loses phrase patterns in `from_bytes`.
    ada, saw, rome = ([{"ORTH": word}] for word in ("Ada", "saw", "Rome"))
    for name, nlp in {"a": stock, "b": ruler(PER=ada, X=saw), "c": ruler(LOC=rome)}.items():
        nlp.to_disk(folder / name)
    return [str(folder / name) for name in "abc"]


@pytest.fixture(scope="module")
def saved(members, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    copies = [str(shutil.copytree(member, folder / "from" / member[-1])) for member in members]
    save_ensemble(copies, folder / "vote")
    shutil.rmtree(folder / "from")
    return (folder / "vote").rename(folder / "moved")


def test_saved_vote_is_whole_and_the_same_by_every_route(saved):
    nlp = spacy.load(saved)
    expected = [found(nlp(text)) for text in TEXTS]
    assert expected[0] == [("Ada", "PER", 0.333), ("Rome", "LOC", 0.333)]
    assert nlp.meta["labels"] == {"fgner_vote": ["LOC", "PER", "X"]}
    copy = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for docs in (nlp.pipe(TEXTS), copy.pipe(TEXTS), nlp.pipe(TEXTS, n_process=2, batch_size=2)):
        assert [found(doc) for doc in docs] == expected
    example = Example.from_dict(nlp.make_doc(TEXTS[0]), {"entities": [(0, 3, "PER")]})
    assert nlp.evaluate([example])["ents_macro_f"] == 0.5


def test_members_forget_words_in_a_memory_zone(saved):
    nlp = spacy.load(saved)
    for _ in range(2):
        with nlp.memory_zone():
            assert found(nlp("Ada saw Rome. Zyzzyva"))[0] == ("Ada", "PER", 0.333)
    assert not any("Zyzzyva" in m.vocab.strings for m in nlp.get_pipe("fgner_vote").members)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("manifest.json", json.dumps({"format": 99, "crc32": {}}), "format 99"),
        ("member-1/ner/model", "cut", "member-1"),
        ("member-2/config.cfg", "", "member-2"),
    ],
)
def test_damage_is_named_in_one_line(saved, tmp_path, file, content, message):
    copy = shutil.copytree(saved, tmp_path / "copy")
    (copy / "fgner_vote" / file).write_text(content)
    with pytest.raises(InputError, match=message) as raised:
        load_pipeline(copy)
    assert "\n" not in str(raised.value)


def test_a_winner_inside_a_token_splits_it_and_earlier_annotation_stays():
    nlp = make_ensemble([keeps_hyphens(X="x"), ruler(ORG="EU"), ruler(ORG="EU")])
    doc = nlp.make_doc("An EU-wide Ada rule")
    doc.ents = doc.spans["mine"] = [Span(doc, 2, 3, "PER")]
    doc = nlp(doc)
    assert [token.text for token in doc] == ["An", "EU", "-wide", "Ada", "rule"]
    assert [token.ent_type_ for token in doc] == ["", "ORG", "", "PER", ""]
    assert [span.text for span in doc.spans["mine"]] == ["Ada"]


def test_members_see_given_tokens():
    nlp = make_ensemble([ruler(ORG="EU"), ruler(ORG="EU"), keeps_hyphens(ORG="EU")])
    assert found(nlp("EU-wide")) == [("EU", "ORG", 0.333)]
    assert found(nlp(Doc(nlp.vocab, ["EU-wide"], [False]))) == []
    assert found(nlp(Doc(nlp.vocab, ["EU-", "EU", "-x"], [False] * 3))) == [("EU", "ORG", 0.5)]


def test_nesting_members_give_a_nested_result():
    nesting = spacy.blank("zh")
    patterns = [{"label": "ORG", "pattern": "日本银行"}, {"label": "LOC", "pattern": "日本"}]
    nesting.add_pipe("span_ruler", config={"spans_key": "entities"}).add_patterns(patterns)
    doc = make_ensemble([nesting, nesting, ruler("zh", LOC="日本")])("在日本银行")
    assert found(doc) == [("日本银行", "ORG", 0.333), ("日本", "LOC", 0.5)]
    assert [span.text for span in doc.ents] == ["日本银行"]


def test_only_an_earlier_ensemble_is_replaced(members, tmp_path):
    output = tmp_path / "vote"
    save_ensemble(members[1:], output)
    save_ensemble(members[1:], output)
    (output / "notes.txt").write_text("mine")
    for taken in (output, output / "notes.txt", Path(members[0])):
        with pytest.raises(InputError, match="not an earlier ensemble"):
            save_ensemble(members[1:], taken)
    with pytest.raises(InputError, match="blank:de: is in 'de'"):
        save_ensemble([members[1], "blank:de"], tmp_path / "other")
