"""Time `fgner convert` beside `spacy convert` on one column file, start-up aside."""

import random
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import typer
from spacy.cli.convert import convert as spacy_convert

from spacy_fgner.cli.convert import convert
from spacy_fgner.corpora.read import read_records


def generate(path: Path, sentences: int = 10_000) -> Path:
    rng = random.Random(0)
    tags = [["O"]] * 8 + [["B-PER", "I-PER"], ["B-LOC"]]
    with path.open("w") as file:
        for _ in range(sentences):
            for tag in (tag for run in rng.choices(tags, k=20) for tag in run):
                file.write(f"word{int(30_000 ** rng.random())}\t{tag}\n")
            file.write("\n")
    return path


def seconds(run: Callable[[], object]) -> tuple[float, float]:
    """By the wall clock, and of the processor."""
    wall, cpu = time.perf_counter(), time.process_time()
    with redirect_stdout(StringIO()):
        run()
    return time.perf_counter() - wall, time.process_time() - cpu


def main(
    file: Path | None = typer.Argument(None, help="A column file. By default, a generated one."),
    repeats: int = 3,
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        path = file or generate(folder / "generated.conll")
        tokens = sum(len(record.words) for record in read_records(path))
        runs = {
            "spacy convert": lambda: spacy_convert(
                path, folder, file_type="spacy", converter="ner"
            ),
            # Ten sentences a Doc is spaCy's advice, and faster for it.
            "spacy convert -n 10": lambda: spacy_convert(
                path, folder, file_type="spacy", converter="ner", n_sents=10
            ),
            "fgner convert": lambda: convert(path, folder / "ours.spacy"),
        }
        rounds = [{name: seconds(run) for name, run in runs.items()} for _ in range(repeats)]
    print(f"{path.name}: {tokens:,} tokens, best of {repeats}")
    best = {name: min(times[name] for times in rounds) for name in runs}
    for name, (wall, cpu) in best.items():
        speed, ratio = tokens / wall, wall / best["fgner convert"][0]
        print(f"{name:20} {wall:6.2f} s ({cpu:.2f} s CPU) {speed:9,.0f} tokens/s {ratio:5.1f}x")


if __name__ == "__main__":
    typer.run(main)
