"""What knowledge gives: overall, on mentions that have an entry, and once an entry is added."""

import csv
import tempfile
from pathlib import Path

import typer

from spacy_fgner.corpora.docs import to_example
from spacy_fgner.corpora.read import read_records
from spacy_fgner.knowledge.glossary import type_in_words
from spacy_fgner.knowledge.sources import read_entries
from spacy_fgner.knowledge.terms import name_key
from spacy_fgner.runtime.load import load_pipeline
from spacy_fgner.scoring.examples import pair_docs
from spacy_fgner.scoring.pair import Pair
from spacy_fgner.scoring.report import Report


def tag(nlp, data: Path) -> list[Pair]:
    examples = [to_example(record, nlp) for record in read_records(data, lang=nlp.lang)]
    docs = nlp.pipe(example.predicted for example in examples)
    return [pair_docs(example.reference, doc) for example, doc in zip(examples, docs, strict=True)]


def name(pair: Pair, entity) -> str:
    return name_key(pair.text[entity.start : entity.end])


def only(pairs: list[Pair], names: set[str]) -> list[Pair]:
    return [
        Pair.of(
            p.text, *([e for e in side if name(p, e) in names] for side in (p.gold, p.predicted))
        )
        for p in pairs
    ]


def show_gain(title: str, plain: list[Pair], informed: list[Pair]) -> None:
    scores = Report(informed).scores(Report(plain))
    print(f"{title}, {scores['gold']:,} mentions")
    for key, row in scores["against"].items():
        print(f"  {key}: {100 * row['baseline']:.1f} without, {100 * scores[key]:.1f} with; {row}")


def repair(nlp, pairs: list[Pair], data: Path, known: set[str]) -> None:
    """Index a line with the right type for each unseen name that was tagged wrongly."""
    missed = [(n, e) for n, p in enumerate(pairs) for e in p.gold - p.predicted]
    missed = [(n, e) for n, e in missed if name(pairs[n], e) not in known]
    lines = {pairs[n].text[e.start : e.end]: "a " + type_in_words(e.label) for n, e in missed}
    with tempfile.TemporaryDirectory() as folder:
        with (glossary := Path(folder, "glossary.csv")).open("w", encoding="utf-8") as file:
            csv.writer(file).writerows([("name", "description"), *sorted(lines.items())])
        nlp.get_pipe("fgner_knowledge").use(glossary)
        again = tag(nlp, data)
    mended = sum(entity in again[number].predicted for number, entity in missed)
    print(f"A glossary line mends {mended} of {len(missed)} wrong mentions of unseen names")


def main(
    plain: str,
    informed: str,
    source: Path,
    train: Path,
    data: Path,
) -> None:
    nlp = load_pipeline(informed)
    without, with_passages = tag(load_pipeline(plain), data), tag(nlp, data)
    titles = {name_key(entry.title) for entry in read_entries([source])}
    show_gain("All", without, with_passages)
    show_gain("With an entry", only(without, titles), only(with_passages, titles))
    seen = {
        name_key(" ".join(record.words[start:end]))
        for record in read_records(train)
        for start, end, _ in record.entities
    }
    repair(nlp, with_passages, data, seen | titles)


if __name__ == "__main__":
    typer.run(main)
