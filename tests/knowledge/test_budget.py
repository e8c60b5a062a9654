import random

from spacy_fgner.knowledge.backend import Passage
from spacy_fgner.knowledge.budget import fit
from spacy_fgner.knowledge.retriever import Found
from spacy_fgner.windows.tails import passage_words


def sizes(words):
    return [1 + len(word) % 3 for word in words]


def test_passages_are_prefixes_in_order_and_within_the_budget():
    rng = random.Random(0)
    words = ["a", "river", "rock-and-roll", "(old)", "北京", "U.S.", "é"]
    for _ in range(300):
        texts = [" ".join(rng.choices(words, k=rng.randint(0, 30))) for _ in range(6)]
        passages = [Passage(str(rank), text) for rank, text in enumerate(texts)]
        budget, named = rng.randint(0, 120), rng.randint(0, 6)
        fitted = fit(Found(passages[:named], passages[named:]), budget, sizes)
        ranks = [int(passage["title"]) for passage in fitted]
        assert ranks == sorted(ranks)
        assert all(texts[int(x["title"])].startswith(x["text"]) for x in fitted)
        assert sum(sum(sizes(passage_words(passage))) for passage in fitted) <= budget


def test_names_share_the_budget_before_a_related_passage_gets_any():
    long = " ".join("x" * 100)
    found = Found([Passage("A", long), Passage("B", long)], [Passage("C", long)])
    fitted = fit(found, 40, lambda words: [1] * len(words))
    assert [(x["title"], x["text"].count("x")) for x in fitted] == [("A", 26), ("B", 8)]
