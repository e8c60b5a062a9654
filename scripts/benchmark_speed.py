"""Every component beside its peers, through each interface, with few and with many types.

Each system is trained for a few steps on the corpus, with made-up types, and then measured in a
process of its own. For the speed of fully trained models, see speed_chart.py.
"""

import json
import resource
import subprocess
import sys
import tempfile
import zlib
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import typer

COLUMNS = {
    "train": "Training, words/s",
    "sentences": "`nlp.pipe`, sentences, words/s",
    "documents": "`nlp.pipe`, documents, words/s",
    "query": "`nlp(text)`, 8 words, ms",
    "load": "Load, s",
    "tag": "`fgner tag`, s",
    "memory": "Peak memory, MB",
}
TRAINED = ("spacy_ner", "default", "cmv", "knowledge", "nested_crf", "student", "crf")
# With many types only the head and the decoding change, so fewer systems are run.
TRAINED_WITH_MANY = ("spacy_ner", "default", "crf")
app = typer.Typer()


def timed(work) -> float:
    started = perf_counter()
    work()
    return perf_counter() - started


def run(*arguments) -> str:
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


@app.command(hidden=True)
def one(model: Path, texts: Path, peer: str = "") -> None:
    """Imports count towards loading, as they do for a user."""
    started = perf_counter()
    if peer:
        import peers

        tag = peers.PEERS[peer](model)
    else:
        import spacy

        nlp = spacy.load(model)

        def tag(batch: list[str]) -> list:
            return [nlp(batch[0])] if len(batch) == 1 else list(nlp.pipe(batch))

    tag(["Ready."])
    figures = {"load": perf_counter() - started}
    lines = texts.read_text("utf-8").splitlines()
    documents = [" ".join(lines[at : at + 40]) for at in range(0, len(lines), 40)]
    for name, batch in (("sentences", lines), ("documents", documents)):
        passes = [timed(lambda batch=batch: tag(batch))]
        # A fast system is timed again, since its first pass is mostly the warm-up.
        while sum(passes) < 2.5:
            passes.append(timed(lambda batch=batch: tag(batch)))
        figures[name] = len(" ".join(lines).split()) / min(passes)
    waits = sorted(timed(lambda x=x: tag([" ".join(x.split()[:8])])) for x in lines[:30])
    figures["query"] = 1000 * waits[len(waits) // 2]
    figures["memory"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps(figures))


@app.command(hidden=True)
def train(config: str, corpus: Path, output: Path, steps: int) -> None:
    """The loop of `spacy train`, timed between its second step and its last."""
    import spacy
    from spacy.training.initialize import init_nlp
    from spacy.training.loop import train as loop

    moments, words = [], []
    settings = {"paths.train": str(corpus), "paths.dev": str(corpus), "corpora.dev.max_words": 50}
    if config != "crf":
        settings |= {"vars.batch": 8, "training.max_steps": steps, "training.eval_frequency": 10**6}
    nlp = init_nlp(spacy.util.load_config(f"configs/{config}.cfg", settings))
    update = nlp.update

    def counted(examples, **options):
        moments.append(perf_counter())
        words.append(sum(len(example.reference) for example in examples))
        return update(examples, **options)

    nlp.update = counted
    loop(nlp)
    nlp.to_disk(output)
    # The CRF is fitted whole before the loop, so it has no rate for a step.
    rate = None if config == "crf" else sum(words[2:-1]) / (moments[-1] - moments[2])
    print(json.dumps({"train": rate}))


@app.command(hidden=True)
def prepare(corpus: Path, folder: Path, types: int, words: int) -> None:
    from spacy_fgner.corpora.read import read_records
    from spacy_fgner.corpora.write import write_records
    from spacy_fgner.recipes.unlabelled import text_of
    from spacy_fgner.training.reshape import sentences

    def retyped(record):
        names = (" ".join(record.words[start:end]).encode() for start, end, _ in record.entities)
        pairs = zip(record.entities, names, strict=True)
        return replace(
            record, entities=[e._replace(label=f"t{zlib.crc32(x) % types}") for e, x in pairs]
        )

    records = [part for record in read_records(corpus) for part in sentences(record)]
    write_records(map(retyped, records), folder / "corpus.spacy")
    with (folder / "texts.txt").open("w", encoding="utf-8") as file:
        for record in records:
            if words > 0:
                words -= len(record.words)
                print(*text_of(record).split(), file=file)


@app.command(hidden=True)
def export(model: Path, folder: Path) -> None:
    import peers

    peers.export(model, folder)
    print(*peers.PEERS, sep="\n")


def rows(corpus: Path, folder: Path, types: int, steps: int, words: int):
    data, texts, many = folder / "corpus.spacy", folder / "texts.txt", types > 10
    run(__file__, "prepare", corpus, folder, types, words)

    def measure(name: str) -> dict:
        figures = json.loads(run(__file__, "one", folder / name, texts))
        return figures | {
            "tag": timed(lambda: run("-m", "spacy_fgner", "tag", folder / name, texts))
        }

    for config in TRAINED_WITH_MANY if many else TRAINED:
        log = run(__file__, "train", config, data, folder / config, steps)
        yield f"`{config}`", json.loads(log.splitlines()[-1]) | measure(config)
    options = "--dev", data, "--text", texts, "--words", 500, "--tolerance", 100
    run("-m", "spacy_fgner", "optimize", folder / "default", *options, "-o", folder / "optimized")
    yield "`default`, optimized", measure("optimized")
    if not many:
        members = (folder / name for name in ("default", "student", "crf"))
        run("-m", "spacy_fgner", "ensemble", *members, "-o", folder / "vote")
        yield "a vote of `default`, `student` and `crf`", measure("vote")
        for peer in run(__file__, "export", folder / "default", folder / "peer").splitlines():
            yield peer, json.loads(run(__file__, "one", folder / "peer", texts, "--peer", peer))


@app.command(name="all")
def everything(
    corpus: Path, types: list[int] = typer.Option([4, 200]), steps: int = 8, words: int = 3000
) -> None:
    """CORPUS is any labelled file in English. Run it on an idle machine."""
    print("| Types | System | " + " | ".join(COLUMNS.values()) + " |\n" + "|---" * 9 + "|")
    for count in types:
        with tempfile.TemporaryDirectory() as folder:
            for name, figures in rows(corpus, Path(folder), count, steps, words):
                values = (figures.get(key) for key in COLUMNS)
                cells = (f"{x:,.{x < 100:d}f}" if x else "" for x in values)
                print(f"| {count} | {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    app()
