"""Runs on the embedded index, and on the server that FGNER_TEST_SERVER names, if any."""

import json
import math
import os
import random
from itertools import count
from uuid import uuid4

import pytest
from spacy.lang.en import STOP_WORDS

from spacy_fgner.errors import InputError
from spacy_fgner.knowledge.backend import Search
from spacy_fgner.knowledge.connection import Connection
from spacy_fgner.knowledge.locations import open_index, write_index
from spacy_fgner.knowledge.retriever import Found, Retriever

SERVER = os.environ.get("FGNER_TEST_SERVER")
needs_server = pytest.mark.skipif(not SERVER, reason="FGNER_TEST_SERVER names no server")
ARTICLES = {
    "Ada Quill": "Ada Quill is a poet who wrote of zebras.",
    "Quill": "A quill is a pen.",
    "Pen": "A pen is a tool.",
    "The Who": "The Who are a band.",
    "Orm (river)": "The Orm is a river with salmon.",
    "Orm (opera)": "Orm is an opera for one soprano.",
    "Beyoncé": "Beyoncé is a singer.",
    "Title": "A title is a name and a rank.",
    "北京大学": "北京大学是一所高等学校。",
    "熊猫": "熊猫是一种吃竹子的动物。",
}


@pytest.fixture
def server_url():
    server = Connection(f"{SERVER}/fgner-test-{uuid4().hex}", 60)
    yield server.url
    for name in server.request("GET", f"{server.index}*/_mapping"):
        server.request("DELETE", name)


@pytest.fixture(params=["embedded", pytest.param("server", marks=needs_server)])
def build(request, tmp_path):
    embedded = request.param == "embedded"
    target = tmp_path / "index" if embedded else request.getfixturevalue("server_url")

    def build(articles, *objects):
        lines = [*({"title": title, "text": text} for title, text in articles.items()), *objects]
        (tmp_path / "source.jsonl").write_text("\n".join(map(json.dumps, lines)))
        write_index([tmp_path / "source.jsonl"], target)
        return Retriever(open_index(target), STOP_WORDS)

    return build


def titles(passages):
    return [passage.title for passage in passages]


def test_names_in_a_sentence(build):
    cases = {
        "a pen for ada-quill": ["Ada Quill", "Pen"],
        "BEYONCE sang": ["Beyoncé"],
        "We heard The Who": ["The Who"],
        "I know the who and the why": [],
        "the soprano sang orm": ["Orm (opera)", "Orm (river)"],
        "salmon swim in the orm": ["Orm (river)", "Orm (opera)"],
        "他在北京大学读书": ["北京大学"],
        "": [],
    }
    retrieve = build(ARTICLES)
    together = retrieve(list(cases))
    assert [titles(found.named) for found in together] == list(cases.values())
    assert together == [retrieve([sentence])[0] for sentence in cases]


def test_bm25_finds_what_no_name_does(build):
    found = build(ARTICLES)(["She likes zebras", "它们吃竹子", "Nothing matches"])
    assert [titles(own.related) for own in found] == [["Ada Quill"], ["熊猫"], []]


def test_a_glossary_line_outranks_an_article_and_an_alias_is_shown(build):
    line = {"name": "Pen", "type": "band", "aliases": "The Nibs | PN"}
    by_name, by_alias = build(ARTICLES, line)(["Pen left", "the nibs left"])
    assert by_name.named == [("Pen", "band", "Pen"), ("Pen", "tool", "Pen")]
    assert by_alias.named == [("Pen", "(the nibs) band", "the nibs")]


def test_a_word_of_most_entries_is_a_name_only_with_a_capital(build):
    articles = {f"Place{number}": "An old town." for number in range(120)} | {"Town": "A magazine."}
    plain, capital = build(articles)(["in town", "in Town"])
    assert plain == Found([], [])
    assert titles(capital.named) == ["Town"]


def test_query_syntax_is_searched_as_plain_words(build):
    rng, retrieve = random.Random(0), build(ARTICLES)
    signs = [*'"*:()[]{}^~\\/+-!?<>=&|\0', "&&", "||", "*:*"]
    words = ["AND", "OR", "NOT", "TO", "title", "text", "zebras", "salmon", "quill", "soprano"]
    plain = [rng.choices(words, k=rng.randint(1, 6)) for _ in range(200)]
    full = ["".join(rng.choice(signs) + word + rng.choice(signs) for word in own) for own in plain]
    assert retrieve(full) == retrieve([" ".join(own).lower() for own in plain])
    (found,) = retrieve(['title:* AND NOT "zebras'])
    assert (titles(found.named), titles(found.related)) == (["Title"], ["Ada Quill"])


def test_frequencies_and_ranks_agree_with_brute_force(build):
    rng, numbers = random.Random(0), count()
    vocabulary = [f"w{number}" for number in range(40)]
    texts = {f"t{next(numbers)}": rng.choices(vocabulary, k=rng.randint(3, 20)) for _ in range(80)}
    index = build({title: " ".join(words) for title, words in texts.items()}).index
    held = {word: sum(word in words for words in texts.values()) for word in vocabulary}
    assert index.frequencies("text", [*vocabulary, "absent"]) == held
    mean = sum(len(words) + 1 for words in texts.values()) / len(texts)

    def bm25(query, words):
        damping = 1.2 * (0.25 + 0.75 * (len(words) + 1) / mean)
        rarity = {w: math.log(1 + (len(texts) - held[w] + 0.5) / (held[w] + 0.5)) for w in query}
        return sum(rarity[w] * words.count(w) / (words.count(w) + damping) for w in query)

    queries = [rng.sample(vocabulary, 3) for _ in range(30)]
    results = index.search([Search(None, [("text", w) for w in query], 5) for query in queries])
    for query, hits in zip(queries, results, strict=True):
        best = sorted((bm25(query, words) for words in texts.values()), reverse=True)[:5]
        assert [bm25(query, texts[hit.title]) for hit in hits] == pytest.approx(best)


def test_a_rebuild_replaces_the_index_and_a_failed_one_leaves_it(build, tmp_path, request):
    build({"Orm": "Orm is a river."})
    retrieve = build({"Orm": "Orm is an opera."})
    with pytest.raises(InputError, match="line 2501"):
        build({f"Orm {number}": "A hill." for number in range(2500)}, {"title": "Bad"})
    embedded = (tmp_path / "index").exists()
    reopened = open_index(tmp_path / "index" if embedded else request.getfixturevalue("server_url"))
    for index in (retrieve.index, reopened):
        assert Retriever(index)(["Orm"]) == [Found([("Orm", "opera", "Orm")], [])]


@needs_server
def test_a_server_keeps_foreign_indexes_and_reports_missing_ones(server_url, tmp_path):
    with pytest.raises(InputError, match="no such index"):
        open_index(server_url)
    (tmp_path / "a.csv").write_text("name,type\nOrm,river\n")
    server = Connection(server_url, 60)
    server.request("PUT", server.index, {})
    with pytest.raises(InputError, match="not made by `fgner index`"):
        write_index([tmp_path / "a.csv"], server_url)
    server.request("DELETE", server.index)
    for _ in range(2):
        write_index([tmp_path / "a.csv"], server_url)
    index = open_index(server_url)
    (only,) = server.request("GET", f"{server.index}*/_mapping")
    server.request("DELETE", only)
    with pytest.raises(InputError, match="no such index"):
        Retriever(index)(["Orm"])


@needs_server
def test_an_entry_that_the_server_refuses_is_named(server_url, tmp_path, monkeypatch):
    # No source yields a key over Lucene's limit of 32 KB, so one is put in.
    monkeypatch.setattr("spacy_fgner.knowledge.server.keys", lambda entry: {"own": "x" * 40_000})
    (tmp_path / "a.csv").write_text("name,type\nOrm,river\n")
    with pytest.raises(InputError, match="'Orm' was refused"):
        write_index([tmp_path / "a.csv"], server_url)
    server = Connection(server_url, 60)
    assert server.request("GET", f"{server.index}*/_mapping") == {}
