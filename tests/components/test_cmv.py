import random
from collections import Counter

import pytest
import spacy
import torch
from helpers import FILLER, NAMES, entities, scored
from spacy.tokens import Doc

from spacy_fgner.errors import InputError
from spacy_fgner.windows.context import MODES, Ring
from spacy_fgner.windows.plan import GUESS_MARGIN, Ruler

# Parts of names in random order, so that the windows have something to disagree about.
WORDS = [w for names in NAMES.values() for name in names for w in name.split() if w.isalpha()]


def random_sentences(seed):
    rng = random.Random(seed)
    return [rng.choices(WORDS + FILLER, k=rng.randint(1, 14)) for _ in range(rng.randint(1, 16))]


def as_doc(nlp, sentences):
    return Doc(nlp.vocab, words=[word for words in sentences for word in [*words, "\n\n"]])


def with_vote(model, **settings):
    nlp = spacy.load(model)
    nlp.add_pipe("fgner_cmv", config=settings)
    return nlp


@torch.no_grad()
def plain_opinions(tagger, sentences, mode):
    """The paper's procedure, one window at a time. Every toy word is one piece."""
    opinions = [[] for _ in sentences]
    for first in range(len(sentences)):
        order = [*range(first, len(sentences)), *range(first)][: 1 if mode == "single" else None]
        window = [word for n in order for word in sentences[n]][: tagger.window - 2 * GUESS_MARGIN]
        chances = tagger.head(tagger.encoder([window])).softmax(1)
        for number in order[: None if mode == "cmv" else 1]:
            if len(sentences[number]) > len(chances):
                break
            opinions[number].append(chances[: len(sentences[number])])
            chances = chances[len(sentences[number]) :]
    return opinions


def plain_best(tagset, scores):
    paths = {tag: (scores[0][tag], [tag]) for tag, may in enumerate(tagset.may_start()) if may}
    follows = tagset.may_follow()
    for row in scores[1:]:
        options = {t: [p for last, p in paths.items() if follows[last][t]] for t in range(len(row))}
        best = {tag: max(own) for tag, own in options.items() if own}
        paths = {tag: (score + row[tag], [*path, tag]) for tag, (score, path) in best.items()}
    return max(path for tag, path in paths.items() if tagset.may_end()[tag])[1]


@pytest.mark.parametrize("combine", ["votes", "probabilities"])
@pytest.mark.parametrize("mode", ["single", "first", "cmv"])
def test_votes_equal_a_plain_reference(toy_model, mode, combine):
    nlp = with_vote(toy_model, mode=mode, combine=combine)
    tagger = nlp.get_pipe("fgner_tagger")
    documents = [random_sentences(seed) for seed in range(12)]
    docs = nlp.pipe(as_doc(nlp, sentences) for sentences in documents)
    for sentences, doc in zip(documents, docs, strict=True):
        opinions = plain_opinions(tagger, sentences, mode)
        if mode == "cmv":
            own = tagger.score_words([doc], [tagger.read(doc)]).detach().softmax(1)
            for number, part in enumerate(own.split(list(map(len, sentences)))):
                opinions[number].append(part)
        expected = []
        for words, views in zip(sentences, opinions, strict=True):
            mean = torch.stack(views).mean(0)
            votes = sum(view == view.max(1, keepdim=True).values for view in views)
            scores = votes + 1e-3 * mean.double().log() if combine == "votes" else mean.log()
            for start, end, label in tagger.tagset.entities(
                plain_best(tagger.tagset, scores.tolist())
            ):
                expected.append((" ".join(words[start:end]), label))
        assert entities(doc) == expected


@pytest.mark.parametrize("seed", range(60))
def test_views_fit_and_cover_every_word(seed):
    rng = random.Random(seed)
    length, size = rng.randint(1, 400), rng.randint(64, 200)
    ruler = Ruler(["x"] * length, [rng.choice([1, 1, 2, 16]) for _ in range(length)])
    starts = sorted({0, length, *rng.choices(range(length), k=rng.randint(0, 40))})
    breaks = [start for start in starts if start in (0, length) or rng.random() < 0.5]
    ring = Ring(ruler, starts, breaks, size)
    for mode in MODES:
        views = list(ring.views(mode, 2))
        for view in views:
            assert ring.window(view).pieces <= size
            assert 0 <= view.start <= view.voting.start < view.voting.stop <= view.end
        seen = Counter(word % length for view in views for word in view.voting)
        if mode == "spread":
            assert len(seen) in (0, length) and set(seen.values()) in (set(), {1}, {2})
        else:
            assert len(seen) == length and (mode == "cmv" or set(seen.values()) == {1})


def test_the_default_puts_every_sentence_near_a_middle():
    ring = Ring(Ruler(["x"] * 3000, [1] * 3000), range(0, 3001, 10), range(0, 3001, 10), 316)
    views = list(ring.views("spread", 2))
    for word in range(300, 3000):
        places = sorted([word % 300, *(word - v.start for v in views if word in v.voting)])
        assert places[0] < 100 <= places[1] < 200 <= places[2]


def test_the_taggers_own_pass_is_not_repeated(toy_model, monkeypatch):
    nlp = with_vote(toy_model)
    encoder, read = nlp.get_pipe("fgner_tagger").encoder, []
    forward = encoder.forward
    monkeypatch.setattr(
        encoder, "forward", lambda windows: read.extend(windows) or forward(windows)
    )
    assert entities(nlp("Ada met Queen")) == [("Ada", "person"), ("Queen", "band")]
    assert read == [["Ada", "met", "Queen"]]


def test_disabling_it_leaves_the_plain_tagger(toy_model):
    plain, nlp = spacy.load(toy_model), with_vote(toy_model)
    sentences = random_sentences(0)
    voted = scored(nlp(as_doc(nlp, sentences)))
    nlp.disable_pipe("fgner_cmv")
    assert scored(nlp(as_doc(nlp, sentences))) == scored(plain(as_doc(plain, sentences))) != voted


def test_a_document_of_100000_words(toy_model):
    doc = with_vote(toy_model)("then it rained so Nina Simone left later. " * 11_112)
    assert Counter(entities(doc)) == {("Nina Simone", "person"): 11_112}


def test_it_needs_a_tagger_with_its_own_encoder():
    nlp = spacy.blank("en")
    with pytest.raises(InputError, match="must stand after"):
        nlp.add_pipe("fgner_cmv")
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 8}
    nlp.add_pipe("fgner_tagger", config={"encoder": listener})
    with pytest.raises(InputError, match="encoder of its own"):
        nlp.add_pipe("fgner_cmv")
