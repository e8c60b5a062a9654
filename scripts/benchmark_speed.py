"""Words a second of default.cfg beside stock spaCy, with one encoder, in one run."""

import tempfile
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from time import perf_counter

import spacy
import typer
from spacy.training.initialize import init_nlp
from spacy.util import load_config, minibatch

from spacy_fgner.corpora.docs import to_doc, to_example
from spacy_fgner.corpora.read import read_records
from spacy_fgner.training.reshape import sentences

CONFIGS = {"stock": "spacy_ner", "ours": "default"}


def timed(work: Callable[[], object]) -> float:
    started = perf_counter()
    work()
    return perf_counter() - started


def measure(
    config: str, corpus: Path, encoder: str, steps: int, words: int, precision: str
) -> dict:
    overrides = {"paths.train": str(corpus), "paths.dev": str(corpus), "vars.encoder": encoder}
    if config == "default":
        overrides["components.fgner_tagger.precision"] = precision
    nlp = init_nlp(load_config(Path("configs", f"{config}.cfg"), overrides))
    records = [part for record in read_records(corpus) for part in sentences(record)]
    optimizer = nlp.resume_training()
    batches = list(islice(minibatch((to_example(r, nlp) for r in records), 8), steps + 2))

    def train(some: list) -> None:
        for batch in some:
            nlp.update(batch, drop=0.1, sgd=optimizer)

    train(batches[:2])
    seen = sum(len(example.reference) for batch in batches[2:] for example in batch)
    figures = {"training, batch 8 (words/s)": seen / timed(lambda: train(batches[2:]))}

    texts, count = [], 0
    while count < words and len(texts) < len(records):
        count += len(records[len(texts)].words)
        texts.append(to_doc(records[len(texts)], nlp.vocab).text.strip())
    with tempfile.TemporaryDirectory() as folder:
        nlp.to_disk(folder)
        figures["spacy.load (loads/min)"] = 60 / timed(lambda: spacy.load(folder))
        nlp = spacy.load(folder)
    list(nlp.pipe(texts[:16]))
    documents = [" ".join(group) for group in minibatch(texts, 40)]
    queries = [" ".join(text.split()[:8]) for text in texts[:40]]
    figures["nlp.pipe, sentences (words/s)"] = count / timed(lambda: list(nlp.pipe(texts)))
    figures["nlp.pipe, documents (words/s)"] = count / timed(lambda: list(nlp.pipe(documents)))
    figures["nlp(text), 8 words (texts/s)"] = len(queries) / timed(lambda: list(map(nlp, queries)))
    return figures


def main(
    corpus: Path,
    encoder: str = "FacebookAI/roberta-base",
    steps: int = 10,
    words: int = 8000,
    precision: str = "auto",
) -> None:
    stock, ours = (measure(c, corpus, encoder, steps, words, precision) for c in CONFIGS.values())
    print(f"{'':32}{'stock':>10}{'ours':>10}{'ratio':>8}")
    for name in stock:
        print(f"{name:32}{stock[name]:10,.0f}{ours[name]:10,.0f}{ours[name] / stock[name]:7.1f}x")


if __name__ == "__main__":
    typer.run(main)
