import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
import torch
from helpers import entities
from spacy.training import Example

from spacy_fgner.errors import InputError
from spacy_fgner.knowledge.locations import write_index
from spacy_fgner.knowledge.retriever import Retriever
from spacy_fgner.windows.batches import encode
from spacy_fgner.windows.tails import passage_words
from spacy_fgner.windows.words import Words

GLOSSARY = "name,type,description\nQueen,band,heard in Paris\nNina Simone,person,very good music\n"
TEXT = "We met Nina Simone. Then Queen left.\n\nIt rained"
PASSAGES = [
    [{"title": "Nina Simone", "text": "person, very good music", "name": "Nina Simone"}],
    [{"title": "Queen", "text": "band, heard in Paris", "name": "Queen"}],
    [],
]


def example(nlp, text="We met Queen", label="band"):
    entity = (text.rindex(" ") + 1, len(text), label)
    return Example.from_dict(nlp.make_doc(text), {"entities": [entity]})


def passages(doc):
    return [sentence["passages"] for sentence in doc._.passages]


@pytest.fixture
def glossary(tmp_path):
    (tmp_path / "glossary.csv").write_text(GLOSSARY)
    return tmp_path / "glossary.csv"


@pytest.fixture
def make(tiny_encoder, glossary):
    def make(source=glossary, window=256, **settings):
        nlp = spacy.blank("en")
        nlp.add_pipe("fgner_knowledge", config=settings)
        tagger = {"encoder": {"name": str(tiny_encoder)}, "window": window, "precision": "float32"}
        nlp.add_pipe("fgner_tagger", config=tagger)
        nlp.config["initialize"]["components"] = {
            "fgner_knowledge": {"source": source and str(source)}
        }
        nlp.initialize(lambda: [example(nlp), example(nlp, label="person")])
        return nlp

    return make


def test_each_sentence_shows_its_passages(make):
    nlp = make()
    doc = nlp(TEXT)
    assert doc.text == TEXT
    assert passages(doc) == PASSAGES
    spans = [TEXT[sentence["start"] : sentence["end"]] for sentence in doc._.passages]
    assert spans == ["We met Nina Simone.", "Then Queen left.", "It rained"]
    assert [doc._.passages for doc in nlp.pipe(["", " ", "\n\n"])] == [[], [], []]


def test_what_is_shown_is_what_the_tagger_reads(make):
    nlp, rng = make(window=64, budget=1.0, min_budget=20), random.Random(0)
    tagger, shown = nlp.get_pipe("fgner_tagger"), 0
    for _ in range(40):
        choices = ["Queen", "Nina Simone", "came", "so", "and", "it", "."]
        doc = nlp(" ".join(rng.choices(choices, k=rng.randint(1, 90))))
        words = Words.from_doc(doc)
        read = [
            word for w in tagger.windows(doc, words, words.sentence_starts()) for word in w.words
        ]
        tails = [word for own in passages(doc) for x in own for word in passage_words(x)]
        with nlp.select_pipes(disable="fgner_tagger"):
            assert passages(nlp(doc.text)) == passages(doc)
        for sentence in doc._.passages:
            sentence["passages"] = []
        bare = tagger.windows(doc, words, words.sentence_starts())
        assert sorted(read) == sorted([*(word for w in bare for word in w.words), *tails])
        shown += len(tails)
    assert shown


def test_a_small_index_travels_with_the_pipeline(make, glossary, tmp_path):
    write_index([glossary], tmp_path / "index")
    nlp = make(tmp_path / "index")
    nlp.to_disk(tmp_path / "model")
    shutil.rmtree(tmp_path / "index")
    glossary.unlink()
    loaded = spacy.load(tmp_path / "model")
    loaded.to_disk(tmp_path / "model")
    copy = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert passages(loaded(TEXT)) == passages(copy(TEXT)) == PASSAGES
    largest = max((tmp_path / "model/fgner_knowledge").iterdir(), key=lambda f: f.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:-1])
    with pytest.raises(InputError, match="damaged"):
        spacy.load(tmp_path / "model")


def test_a_large_index_is_named_and_can_be_overridden(make, glossary, tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_fgner.knowledge.locations.MAX_PACKED_BYTES", 10)
    with pytest.raises(InputError, match="run `fgner index`"):
        make()
    write_index([glossary], tmp_path / "index")
    monkeypatch.chdir(tmp_path)
    make("index").to_disk("model")
    monkeypatch.chdir("model")
    assert passages(spacy.load(tmp_path / "model")(TEXT)) == PASSAGES
    (tmp_path / "index").rename(tmp_path / "moved")
    with pytest.raises(InputError, match="index: no such file or folder"):
        spacy.load(tmp_path / "model")
    config = {"components.fgner_knowledge.index": str(tmp_path / "moved")}
    assert passages(spacy.load(tmp_path / "model", config=config)(TEXT)) == PASSAGES


def test_the_tagger_learns_to_read_and_a_new_line_needs_no_retraining(make, tmp_path):
    rng, kinds = random.Random(0), {"band": "music", "person": "came"}
    # So many that it cannot learn them by heart.
    names = ["".join(rng.choices("bcdfg", k=5)) for _ in range(1000)]
    known = {name: rng.choice(list(kinds)) for name in names}
    (tmp_path / "a.csv").write_text(
        "name,type\n" + "".join(f"{name},{kinds[kind]}\n" for name, kind in known.items())
    )
    nlp = make(tmp_path / "a.csv")
    optimizer = nlp.create_optimizer()
    optimizer.learn_rate = 0.001
    for _ in range(80):
        batch = rng.sample(list(known), 8)
        nlp.update([example(nlp, f"a {name}", known[name]) for name in batch], sgd=optimizer)
    nlp.to_disk(tmp_path / "model")
    for kind, word in kinds.items():
        (tmp_path / "b.csv").write_text(f"name,type\nbdfgc,{word}\n")
        config = {"components.fgner_knowledge.index": str(tmp_path / "b.csv")}
        loaded = spacy.load(tmp_path / "model", config=config)
        assert entities(loaded("a bdfgc")) == [("bdfgc", kind)]
    loaded.get_pipe("fgner_knowledge").use(tmp_path / "b.csv")
    loaded.to_disk(tmp_path / "again")
    (tmp_path / "b.csv").unlink()
    assert entities(spacy.load(tmp_path / "again")("a bdfgc")) == [("bdfgc", "person")]


def test_training_retrieves_once_and_spoils_a_seeded_share(make, monkeypatch):
    asked, retrieve = [], Retriever.__call__
    monkeypatch.setattr(Retriever, "__call__", lambda r, s: asked.extend(s) or retrieve(r, s))

    def titles(seed):
        nlp = make(drop_share=0.2, swap_share=0.4, invent_share=0.0, seed=seed)
        examples = [example(nlp, text) for text in ["a Queen", "a Nina Simone"] * 500]
        for at in range(0, 1000, 100):
            nlp.get_pipe("fgner_knowledge").update(examples[at : at + 100])
        return [[x["title"] for x in passages(eg.predicted)[0]] for eg in examples[::2]]

    first = titles(seed=1)
    assert asked == ["a Queen", "a Nina Simone"]
    assert first == titles(seed=1) != titles(seed=2)
    # Half of the swaps bring the same passage back.
    assert first.count([]) / 500 == pytest.approx(0.2, abs=0.06)
    assert first.count(["Nina Simone"]) / 500 == pytest.approx(0.2, abs=0.06)
    assert passages(make(drop_share=1.0, swap_share=0.0)(TEXT)) == PASSAGES


def test_training_makes_up_glossary_lines_for_a_share_of_the_mentions(make):
    nlp = make(drop_share=0.0, swap_share=0.0, invent_share=0.3)
    examples = [example(nlp, "We met Bob", "JazzBand") for _ in range(300)]
    nlp.get_pipe("fgner_knowledge").update(examples)
    given = [passages(eg.predicted)[0] for eg in examples]
    line = [{"title": "Bob", "text": "jazz band", "name": "Bob"}]
    assert given.count(line) + given.count([]) == 300
    assert given.count(line) / 300 == pytest.approx(0.3, abs=0.08)
    assert passages(nlp("We met Bob")) == [[]]


def test_the_words_of_a_name_get_the_mean_vector_of_its_passage(make):
    nlp = make()
    tagger, doc = nlp.get_pipe("fgner_tagger"), nlp("We met NINA SIMONE then")
    words = Words.from_doc(doc)
    (window,) = tagger.windows(doc, words, words.sentence_starts())
    plain = tagger.encoder([window.words])
    added = torch.tensor([0, 0, 1, 1, 0])[:, None] * plain[5:].mean(0)
    torch.testing.assert_close(encode(tagger.encoder, [window] * 2)[5:], plain[:5] + added)


def test_processes_and_threads_give_the_same(make):
    nlp, texts = make(), [TEXT, "Queen", "Nobody came"] * 8
    expected = [(doc._.passages, entities(doc)) for doc in nlp.pipe(texts)]
    with ThreadPoolExecutor(4) as pool:
        threaded = list(pool.map(nlp, texts))
    for docs in (threaded, nlp.pipe(texts, n_process=2, batch_size=4)):
        assert [(list_of(doc._.passages), entities(doc)) for doc in docs] == expected


def list_of(sentences):
    """Between processes spaCy turns lists into tuples."""
    return [{**sentence, "passages": list(sentence["passages"])} for sentence in sentences]


def test_what_cannot_work_is_refused(make, glossary, tmp_path):
    with pytest.raises(InputError, match="has no index"):
        make(None)
    with pytest.raises(InputError, match="both an index and a source"):
        make(tmp_path / "other.csv", index=str(glossary))
    with pytest.raises(InputError, match="more than 1"):
        make(drop_share=0.95)
    with pytest.raises(InputError, match="no credentials"):
        make("http://ada:secret@")
    nlp = spacy.blank("en")
    nlp.add_pipe("fgner_knowledge", config={"index": str(glossary)})
    with pytest.raises(InputError, match="needs an fgner_tagger after it"):
        nlp("Queen")
    encoder = {"@architectures": "spacy.Tok2VecListener.v1", "width": 8, "upstream": "*"}
    nlp.add_pipe("fgner_tagger", config={"encoder": encoder})
    with pytest.raises(InputError, match="shared transformer or tok2vec"):
        nlp.initialize()
