"""F1 against speed for trained pipelines and their peers, on one file and in one run.

The peers run the weights of the first pipeline. Stock spaCy is timed untrained, so it has no F1.
"""

import tempfile
from pathlib import Path
from time import perf_counter

import peers
import spacy
import typer
from matplotlib.figure import Figure
from spacy.training.initialize import init_nlp
from spacy.util import load_config

from spacy_fgner.corpora.docs import to_doc
from spacy_fgner.corpora.read import read_records
from spacy_fgner.scoring.examples import in_characters
from spacy_fgner.scoring.metrics import Tally

STOCK = "stock spaCy"


def through_spacy(nlp):
    return lambda texts: list(nlp.pipe(texts))


def measure(run, texts: list[str], gold: list[set], seconds: float) -> tuple[float, float, float]:
    """F1, words a second over the whole file, and milliseconds for a text of eight words.

    The file is repeated for about `seconds`, and the fastest pass counts.
    """
    run(texts[:32])
    passes: list[float] = []
    while sum(passes) + min(passes, default=0) < seconds:
        started = perf_counter()
        results = run(texts)
        passes.append(perf_counter() - started)
    tally = Tally()
    for wanted, found in zip(gold, results, strict=True):
        tally.add(wanted, set(found if isinstance(found, list) else in_characters(found)))
    queries, waits = [" ".join(text.split()[:8]) for text in texts[:60]], []
    for query in queries:
        started = perf_counter()
        run([query])
        waits.append(perf_counter() - started)
    words = sum(len(text.split()) for text in texts)
    return 100 * tally.micro()["f"], words / min(passes), 1000 * sorted(waits)[len(waits) // 2]


def draw(rows: dict[str, tuple], path: Path) -> None:
    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    for number, (name, (f1, speed, _)) in enumerate(sorted(rows.items(), key=lambda x: x[1][1])):
        if name == STOCK:
            axes.axvline(speed, color="grey", linestyle=":", label=f"{name} (speed only)")
        else:
            marker = "s" if name in peers.PEERS else "o"
            axes.scatter(speed, f1, s=55, marker=marker, color=f"C{number % 10}", label=name)
    axes.set(xscale="log", xlabel="Words a second", ylabel="F1")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(path, dpi=110)


def main(
    test: Path,
    models: list[str] = typer.Argument(help="NAME=PIPELINE"),
    chart: Path = Path("metrics/speed.png"),
    seconds: float = 15,
) -> None:
    paths = dict(model.split("=", 1) for model in models)
    docs = [to_doc(record, spacy.vocab.Vocab()) for record in read_records(test)]
    texts, gold = [doc.text.rstrip() for doc in docs], [set(in_characters(doc)) for doc in docs]
    places = {"paths.train": str(test), "paths.dev": str(test)}
    rows = {}
    print("| | F1 | Words a second | One short text, ms |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        peers.export(Path(next(iter(paths.values()))), folder := Path(name))
        makers = {
            STOCK: lambda: through_spacy(init_nlp(load_config("configs/spacy_ner.cfg", places)))
        }
        makers |= {name: lambda make=make: make(folder) for name, make in peers.PEERS.items()}
        makers |= {name: lambda x=x: through_spacy(spacy.load(x)) for name, x in paths.items()}
        for name, make in makers.items():
            f1, speed, wait = rows[name] = measure(make(), texts, gold, seconds)
            score = "" if name == STOCK else f"{f1:.1f}"
            print(f"| {name} | {score} | {speed:,.0f} | {wait:.1f} |", flush=True)
    chart.parent.mkdir(parents=True, exist_ok=True)
    draw(rows, chart)


if __name__ == "__main__":
    typer.run(main)
