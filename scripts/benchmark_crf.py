"""fgner_crf beside plain sklearn-crfsuite, with the same sentences, features and settings.

    OMP_NUM_THREADS=1 python scripts/benchmark_crf.py TRAIN DEV

Training is timed from the file to a model that can tag. Tagging is timed from raw text, on the
text of both files. With --repeat N, only ours runs, on N copies of the training file.
"""

import argparse
import resource
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, pairwise
from pathlib import Path
from time import perf_counter, process_time

import sklearn_crfsuite
import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_fgner.annotations import set_entities
from spacy_fgner.components.crf import FeatureCRF
from spacy_fgner.corpora.read import read_records
from spacy_fgner.features.words import EDGE_WORD, features_of
from spacy_fgner.scoring.examples import score_examples
from spacy_fgner.tags.entity import inner_offsets, outermost
from spacy_fgner.tags.schemes import entities_to_tags, tags_to_entities
from spacy_fgner.training.readers import Corpus
from spacy_fgner.training.targets import gold_entities
from spacy_fgner.windows.words import Words


class Plain:
    """sklearn-crfsuite as it is commonly used: a list of feature names for each word."""

    def __init__(self, like: FeatureCRF) -> None:
        self.features, (self.window, c1, c2, iterations, _) = like.features, like.recipe
        self.model = sklearn_crfsuite.CRF(
            "lbfgs", c1=c1, c2=c2, max_iterations=iterations, all_possible_transitions=True
        )

    def attributes(self, words: list[str]) -> list[list[str]]:
        edge, places = [EDGE_WORD] * self.window, range(2 * self.window + 1)
        own = [list(features_of(word, self.features)) for word in edge + words + edge]
        return [
            [f"{place}:{name}" for place in places for name in own[index + place]]
            for index in range(len(words))
        ]

    def fit(self, examples: Iterable[Example]) -> None:
        attributes, tags = [], []
        for example in examples:
            words = Words.from_doc(example.predicted)
            gold = outermost(gold_entities(example, words))
            own, inside = entities_to_tags(gold, len(words), "IOB2"), inner_offsets(gold)
            for start, end in pairwise(s for s in words.sentence_starts() if s not in inside):
                attributes.append(self.attributes(words.texts[start:end]))
                tags.append(own[start:end])
        self.model.fit(attributes, tags)

    def tags(self, words: Words) -> list[str]:
        runs = [self.attributes(words.texts[start:end]) for start, end in pairwise(words.breaks)]
        return [tag for run in runs for tag in self.model.predict_single(run)]

    def __call__(self, doc: Doc) -> Doc:
        words = Words.from_doc(doc)
        found = dict.fromkeys(tags_to_entities(self.tags(words)), 1.0)
        set_entities(doc, words.to_tokens(found), "plain")
        return doc


@contextmanager
def timed(what: str, words: int = 0) -> Iterator[None]:
    wall, cpu = perf_counter(), process_time()
    yield
    wall, cpu = perf_counter() - wall, process_time() - cpu
    rate = f", {words / wall:,.0f} words a second, {words / cpu:,.0f} a CPU second" if words else ""
    print(f"{what}: {wall:.1f} s, {cpu:.1f} CPU s{rate}", flush=True)


def report(name: str, loss: float, tagger: Plain | FeatureCRF, dev: Iterable[Example]) -> None:
    scores = score_examples([Example(tagger(eg.predicted), eg.reference) for eg in dev])
    micro, macro = 100 * scores["ents_f"], 100 * scores["ents_macro_f"]
    print(f"{name}: loss {loss:.1f}, dev micro F1 {micro:.2f}, macro F1 {macro:.2f}", flush=True)


def compare(nlp: Language, ours: FeatureCRF, train: Path, dev: Path) -> None:
    plain = Plain(ours)
    with timed("sklearn-crfsuite, training"):
        plain.fit(Corpus(train)(nlp))
    loss = plain.model.training_log_.last_iteration["loss"]
    report("sklearn-crfsuite", loss, plain, Corpus(dev)(nlp))

    records = [*read_records(train), *read_records(dev)]
    texts = [" ".join(record.words) for record in records]
    words = sum(len(record.words) for record in records)
    # Both start alike: a tokenizer that has seen the text, and no word in our own cache.
    for _ in nlp.tokenizer.pipe(texts):
        pass
    ours.from_bytes(ours.to_bytes())
    with timed("fgner_crf, nlp.pipe", words):
        for _ in nlp.pipe(texts):
            pass
    with timed("sklearn-crfsuite, tokenizing + features + predict", words):
        for doc in nlp.tokenizer.pipe(texts):
            plain.tags(Words.from_doc(doc))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("dev", type=Path)
    parser.add_argument("--lang", default="en")
    parser.add_argument("--iterations", type=int, default=100)
    parser.add_argument("--repeat", type=int)
    args = parser.parse_args()

    nlp = spacy.blank(args.lang)
    ours = nlp.add_pipe("fgner_crf", config={"iterations": args.iterations, "join": 0.0})
    copies = (Corpus(args.train)(nlp) for _ in range(args.repeat or 1))
    with timed("fgner_crf, training"):
        ours.initialize(lambda: chain.from_iterable(copies))
    report("fgner_crf", ours.losses[-1], ours, Corpus(args.dev)(nlp))
    print(f"fgner_crf: peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")
    if args.repeat is None:
        compare(nlp, ours, args.train, args.dev)


if __name__ == "__main__":
    main()
