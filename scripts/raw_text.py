"""A model's F1 on pre-split sentences, and on the same text written normally, in paragraphs."""

from itertools import pairwise
from pathlib import Path

import typer
from spacy.util import minibatch

from spacy_fgner.corpora.docs import to_example
from spacy_fgner.corpora.read import read_records
from spacy_fgner.corpora.record import Record
from spacy_fgner.corpora.resize import join
from spacy_fgner.runtime.load import load_pipeline
from spacy_fgner.training.reshape import sentences

NO_SPACE_BEFORE = {",", ".", ";", ":", "!", "?", ")", "'s", "n't", "%"}


def as_paragraph(parts: list[Record]) -> Record:
    record = join(parts)
    pairs = pairwise(record.words)
    spaces = [word != "(" and following not in NO_SPACE_BEFORE for word, following in pairs]
    return Record(record.words, [*spaces, False], [0], record.entities)


def main(model: str, data: Path, paragraph: int = 8) -> None:
    nlp = load_pipeline(model)
    records = list(read_records(data))
    parts = [part for record in records for part in sentences(record)]
    paragraphs = [as_paragraph(group) for group in minibatch(parts, paragraph)]
    for name, corpus in (("as given", records), (f"raw, {paragraph} in a paragraph", paragraphs)):
        scores = nlp.evaluate([to_example(record, nlp) for record in corpus])
        print(f"{name:24} F1 {100 * scores['ents_f']:.1f}")


if __name__ == "__main__":
    typer.run(main)
