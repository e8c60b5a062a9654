"""What holds for every component, and for every kind of pipeline."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from helpers import FILLER, KINDS, entities, scored
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_fgner.errors import InputError

TEXTS = [
    "Ada met Queen in New York.",
    "",
    "then Bob heard Yesterday. Nina Simone left Paris\nBlack Sabbath came later",
    " ",
    "it rained so Jean-Luc Ponty left. " * 30,
    "Hi.\n\n\n",
]


@pytest.fixture(scope="module", params=KINDS)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def nlp(kind, toy_pipeline):
    return spacy.load(toy_pipeline(kind))


def filler(words):
    return " ".join(random.Random(words).choices(FILLER, k=words))


def assert_same(docs, others):
    for doc, other in zip(docs, others, strict=True):
        assert doc.text == other.text
        assert scored(doc) == pytest.approx(scored(other), abs=1e-4)


@pytest.mark.parametrize("joint", [". ", " "])
def test_a_name_after_3000_words_is_found(nlp, joint):
    text = joint.join([filler(10)] * 300) + joint + "then Nina Simone came"
    assert entities(nlp(text)) == [("Nina Simone", "person")]


def test_a_name_stays_whole_at_every_offset(nlp, kind):
    # "Ada" alone is a name too, so the longer one needs its context. One toy lacks it.
    name = "Jean-Luc Ponty" if kind == "nested_seq2seq" else "Ada Mae Lovelace"
    for doc in nlp.pipe(f"{filler(n)} {name} {filler(40)}" for n in range(1, 130)):
        assert entities(doc) == [(name, "person")]


@pytest.mark.parametrize(
    "token",
    ["xq" * 2000, "so." * 300, *"\u200b\u00ad\ufe0f\ufffd🎸\0", "[SEP]", "</s>", "<edge>"],
    ids=lambda token: ascii(token[:6]),
)
def test_labels_stay_on_their_words_after_an_odd_token(nlp, token):
    words = ["Ada", "left", ".", token, ".", "it", "rained", "so", "Bob", "came", "."]
    found = entities(nlp(Doc(nlp.vocab, words=words)))
    assert (found[0], found[-1]) == (("Ada", "person"), ("Bob", "person"))


def test_empty_texts_get_empty_annotations(nlp):
    for doc in [nlp(""), nlp(" "), *nlp.pipe(["", "\n\n"])]:
        assert doc.ents == () and len(doc.spans["entities"]) == 0
        assert doc.has_annotation("ENT_IOB")


@pytest.mark.parametrize("name", ["Paris", "New\nYork", "New\u00a0York", "New \n York"])
def test_white_space_is_inside_a_name_and_never_at_its_edge(nlp, name):
    assert entities(nlp(f"\n{name}\n\n")) == [(name, "place")]


@pytest.mark.parametrize("title", ["Oh! Darling", "Stop. Go", "Why? Me"])
def test_a_guessed_sentence_end_cuts_no_entity(nlp, title):
    assert entities(nlp(f"it rained. then Bob heard {title} later."))[1:] == [(title, "song")]


def test_tokenization_does_not_matter(nlp):
    whole = nlp(Doc(nlp.vocab, words=["then", "Jean-Luc", "Ponty", "left"]))
    split = nlp("then Jean-Luc Ponty left")
    assert len(whole) < len(split) and entities(whole) == [("Jean-Luc Ponty", "person")]
    assert_same(
        [nlp(Doc(nlp.vocab, ["Jean-Luc", "Ponty"], [True, False]))], [nlp("Jean-Luc Ponty")]
    )


def test_a_result_depends_on_its_own_doc_alone(nlp):
    alone = [nlp(text) for text in TEXTS]
    assert [doc.text for doc in alone] == TEXTS
    assert all(0 <= p <= 1 for doc in alone for p in scored(doc).values())
    assert_same(alone, nlp.pipe(TEXTS))
    assert_same(alone[::-1], nlp.pipe(TEXTS[::-1], batch_size=2))
    assert_same(alone, nlp.pipe(TEXTS, n_process=2, batch_size=2))
    # After each batch, thinc switches a stock transformer's dropout back on, for all threads.
    if "transformer" in nlp.pipe_names:
        return
    with ThreadPoolExecutor(4) as threads:
        assert_same(alone * 5, threads.map(nlp, TEXTS * 5))


def test_it_can_be_sent_to_a_spawned_process(nlp):
    tagged = nlp(TEXTS[2])
    assert_same([tagged], [pickle.loads(pickle.dumps(nlp))(TEXTS[2])])


def test_confidences_survive_a_docbin(nlp):
    doc = nlp(TEXTS[0])
    assert_same([doc], DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab))


def test_entities_of_an_earlier_component_are_kept(nlp):
    ruler = spacy.blank("en").add_pipe("entity_ruler")
    ruler.add_patterns([{"label": "city", "pattern": "York", "id": "Q1"}])
    doc = nlp(nlp(ruler(nlp.make_doc("Ada met Queen in New York"))))
    assert entities(doc) == [("Ada", "person"), ("Queen", "band"), ("York", "city")]
    assert (doc.ents[-1].id_, doc.ents[-1]._.confidence) == ("Q1", 1.0)


def test_footnote_marks_and_semicolons_are_not_part_of_a_name(nlp):
    doc = nlp('then Nina Simone.[12][13] met Queen;Ada and "Yesterday".[1] in Paris(1991)')
    assert {"Simone", "Queen", "Ada", "Yesterday", "Paris"} <= {token.text for token in doc}
    assert {("Nina Simone", "person"), ("Paris", "place")} <= {*entities(doc)}


@pytest.mark.parametrize("text", ["Queen\nNew\nYork\nAda", "Queen\tNew\tYork\tAda"])
def test_no_entity_crosses_the_items_of_a_list_or_the_cells_of_a_row(nlp, text):
    found = [span.text for span in nlp(text).ents]
    assert {"Queen", "Ada"} <= set(found) <= set(text.split())


def test_bytes_give_the_same(nlp):
    copy = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert_same(nlp.pipe(TEXTS), copy.pipe(TEXTS))


def test_a_memory_zone_changes_nothing(nlp):
    text = "Zyzzyva left. then Ada met Queen"
    with nlp.memory_zone():
        inside = scored(nlp(text))
    assert "Zyzzyva" not in nlp.vocab.strings
    assert scored(nlp(text)) == inside != {}


def test_its_components_can_be_sourced_and_saved_again(nlp, tmp_path):
    host, expected = spacy.blank("en"), list(nlp.pipe(TEXTS))
    host.add_pipe("sentencizer")
    for name in nlp.pipe_names:
        host.add_pipe(name, source=nlp)
    host.to_disk(tmp_path)
    assert_same(expected, host.pipe(TEXTS))
    assert_same(expected, spacy.load(tmp_path).pipe(TEXTS))


def test_training_can_be_resumed(kind, toy_pipeline):
    nlp = spacy.load(toy_pipeline(kind))
    example = Example.from_dict(nlp.make_doc("then Bob left"), {"entities": [(5, 8, "band")]})
    examples, optimizer = [example, Example.from_dict(nlp.make_doc(""), {})], nlp.resume_training()
    if kind == "optimized":
        with pytest.raises(InputError, match="cannot be trained"):
            nlp.update(examples, sgd=optimizer)
        return
    results = []
    for _ in range(2):
        nlp.update(examples, sgd=optimizer)
        results.append(scored(nlp(TEXTS[0])))
    assert len(results[0]) == 3 and results[0].keys() == results[1].keys()
    assert (results[0] == results[1]) == (kind in ("crf", "vote"))
