"""The rate and memory of indexing, and the rate of retrieval.

python scripts/benchmark_index.py SOURCE CORPUS [--times 10]
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, pairwise
from pathlib import Path

from spacy_fgner.knowledge.embedded import EmbeddedIndex, write_folder
from spacy_fgner.knowledge.entry import Entry
from spacy_fgner.knowledge.retriever import Retriever
from spacy_fgner.knowledge.sources import read_entries
from spacy_fgner.knowledge.terms import fold


@contextmanager
def rates(counts: dict[str, int]) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    for unit, count in counts.items():
        print(f"{count:,} {unit}: {count / wall:,.0f} a second, {count / cpu:,.0f} a CPU second")


def copies(source: Path, times: int, counts: dict[str, int]) -> Iterator[Entry]:
    """Each copy has titles of its own, as the further articles of a larger source would."""
    for copy in range(times):
        for entry in read_entries([source]):
            counts["entries"] += 1
            counts["paragraphs"] += sum(map(bool, entry.text.split("\n")))
            yield entry._replace(title=f"{entry.title} copy{copy}") if copy else entry


def time_retrieval(index: EmbeddedIndex, corpus: Path, lang: str) -> None:
    # Imported late, so that spaCy's memory is not counted as that of indexing.
    from spacy.util import get_lang_class, minibatch

    from spacy_fgner.corpora.read import read_records

    every = (
        " ".join(record.words[start:end])
        for record in read_records(corpus, lang=lang)
        for start, end in pairwise([*record.sentence_starts, len(record.words)])
    )
    sentences = list(islice(every, 2000))
    retrieve = Retriever(index, set(map(fold, get_lang_class(lang).Defaults.stop_words)))
    with rates({"sentences": len(sentences)}):
        for batch in minibatch(sentences, 128):
            retrieve(batch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="what `fgner index` reads")
    parser.add_argument("corpus", type=Path, help="sentences to retrieve for")
    parser.add_argument("--times", type=int, default=1, help="index this many copies of the source")
    parser.add_argument("--lang", default="en")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, counts = Path(scratch, "index"), {"entries": 0, "paragraphs": 0}
        with rates(counts):
            write_folder(copies(args.source, args.times, counts), folder)
        unit = 1 if sys.platform == "darwin" else 1024
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
        size = sum(file.stat().st_size for file in folder.iterdir())
        print(f"{peak / 1e6:,.0f} MB of memory at the peak, {size / 1e6:,.0f} MB on disk")
        time_retrieval(EmbeddedIndex(folder), args.corpus, args.lang)


if __name__ == "__main__":
    main()
