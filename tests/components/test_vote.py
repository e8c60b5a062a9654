import shutil
from pathlib import Path

import pytest
import spacy
import torch
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_fgner.annotations import all_spans
from spacy_fgner.errors import InputError
from spacy_fgner.recipes.ensemble import make_ensemble, save_ensemble

TEXT = "Ada saw Rome."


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
    examples = [Example.from_dict(stock.make_doc(TEXT), gold)]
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


def test_a_saved_vote_of_stock_components_is_whole(saved):
    nlp = spacy.load(saved)
    assert found(nlp(TEXT)) == [("Ada", "PER", 0.333), ("Rome", "LOC", 0.333)]
    assert nlp.meta["labels"] == {"fgner_vote": ["LOC", "PER", "X"]}
    example = Example.from_dict(nlp.make_doc(TEXT), {"entities": [(0, 3, "PER")]})
    assert nlp.evaluate([example])["ents_macro_f"] == 0.5


def test_members_forget_words_in_a_memory_zone(saved):
    nlp = spacy.load(saved)
    for _ in range(2):
        with nlp.memory_zone():
            assert found(nlp("Ada saw Rome. Zyzzyva"))[0] == ("Ada", "PER", 0.333)
    assert not any("Zyzzyva" in m.vocab.strings for m in nlp.get_pipe("fgner_vote").members)


def test_settings_at_load_reach_the_members(toy_pipeline, tmp_path):
    (tmp_path / "new.csv").write_text("name,type\nBob,music\n")
    settings = {"precision": "bfloat16", "index": str(tmp_path / "new.csv")}
    nlp = spacy.load(toy_pipeline("vote"), config={"components": {"fgner_vote": settings}})
    knowing, _, plain = nlp.get_pipe("fgner_vote").members
    assert {x.get_pipe("fgner_tagger").precision for x in (knowing, plain)} == {torch.bfloat16}
    assert knowing("Bob left")._.passages[0]["passages"][0]["title"] == "Bob"


def test_only_the_votes_own_max_length_counts():
    members = [keeps_hyphens(PER="Ada"), ruler(PER="Ada")]
    for member in members:
        member.max_length = 5
    assert found(make_ensemble(members)(TEXT)) == [("Ada", "PER", 0.5)]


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
        with pytest.raises(InputError, match="not an earlier output"):
            save_ensemble(members[1:], taken)
    with pytest.raises(InputError, match="blank:de: is in 'de'"):
        save_ensemble([members[1], "blank:de"], tmp_path / "other")
