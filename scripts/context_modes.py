"""The table of context modes, and F1 against a sentence's position in the window."""

from collections import defaultdict
from pathlib import Path
from time import perf_counter

import torch
import typer
from matplotlib.figure import Figure

from spacy_fgner.corpora.docs import to_example
from spacy_fgner.corpora.read import read_records
from spacy_fgner.output import whole
from spacy_fgner.runtime.load import load_pipeline
from spacy_fgner.training.targets import gold_entities

MODES = {
    "Tagger alone": None,
    "Single": ("single", "probabilities"),
    "First": ("first", "probabilities"),
    "Sentence in context": ("context", "probabilities"),
    "CMV, votes": ("cmv", "votes"),
    "CMV, probabilities": ("cmv", "probabilities"),
    "Spread (default)": ("spread", "probabilities"),
}
BUCKET_PIECES = 32


def run(nlp, records, mode) -> tuple[float, float]:
    """F1, and words a second."""
    examples = [to_example(record, nlp) for record in records]
    with nlp.select_pipes(disable=[] if mode else ["fgner_cmv"]):
        if mode:
            vote = nlp.get_pipe("fgner_cmv")
            vote.mode, vote.combine = mode
        started = perf_counter()
        list(nlp.pipe(example.predicted for example in examples))
        seconds = perf_counter() - started
    f1 = nlp.get_pipe("fgner_tagger").score(examples)["ents_f"]
    return f1, sum(len(record.words) for record in records) / seconds


def remember_scores(tagger) -> None:
    """Most modes read the same windows: encode each once."""
    known, score = {}, tagger.score_windows

    def remembering(windows):
        keys = [(hash(tuple(window.words)), window.kept) for window in windows]
        new = {key: window for key, window in zip(keys, windows, strict=True) if key not in known}
        known.update(zip(new, score(list(new.values())), strict=True))
        return [known[key] for key in keys]

    tagger.score_windows = remembering


@torch.no_grad()
def f1_by_position(nlp, records) -> dict[int, float]:
    """Over the paper's windows, by the pieces that stand before the entity's sentence."""
    tagger, vote = nlp.get_pipe("fgner_tagger"), nlp.get_pipe("fgner_cmv")
    vote.mode = "cmv"
    counts = defaultdict(lambda: [0, 0])
    for example in (to_example(record, nlp) for record in records):
        words = tagger.read(example.predicted)
        gold, ruler = set(gold_entities(example, words)), tagger.ruler(words)
        ends = dict(zip(words.sentence_starts(), words.sentence_starts()[1:], strict=False))
        # The first opinion is the tagger's own.
        for _, view, chances in list(vote.opinions([example.predicted], [words]))[1:]:
            row = pieces = 0
            while (start := (view.voting.start + row) % len(words)) in ends:
                end = ends[start]
                if row + end - start > len(chances):
                    break
                rows = chances[row : row + end - start].clamp(min=1e-30).log()
                tags = vote.legal.decode(rows, [len(rows)]).tolist()
                found = {(start + a, start + b, x) for a, b, x in tagger.tagset.entities(tags)}
                wanted = {entity for entity in gold if start <= entity.start < end}
                count = counts[pieces // BUCKET_PIECES * BUCKET_PIECES]
                count[0] += 2 * len(found & wanted)
                count[1] += len(found) + len(wanted)
                row, pieces = row + end - start, pieces + ruler.pieces(start, end)
    return {place: hits / total for place, (hits, total) in sorted(counts.items()) if total >= 200}


def main(model: str, data: Path, output: Path = Path("metrics/context"), timed: int = 5) -> None:
    """F1 is over all of DATA; speed is over its first `timed` documents."""
    nlp = load_pipeline(model)
    if "fgner_cmv" not in nlp.pipe_names:
        nlp.add_pipe("fgner_cmv")
    records = list(read_records(data, lang=nlp.lang))
    run(nlp, records[:timed], None)
    speeds = {name: run(nlp, records[:timed], mode)[1] for name, mode in MODES.items()}
    remember_scores(nlp.get_pipe("fgner_tagger"))
    rows = ["| Mode | F1 | Words a second |", "|---|---|---|"]
    print(*rows, sep="\n")
    for name, mode in MODES.items():
        rows.append(f"| {name} | {100 * run(nlp, records, mode)[0]:.2f} | {speeds[name]:,.0f} |")
        print(rows[-1], flush=True)
    with whole(output / "modes.md") as draft:
        draft.write_text("\n".join(rows) + "\n")

    curve = f1_by_position(nlp, records)
    figure = Figure(figsize=(6, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.plot(list(curve), [100 * f1 for f1 in curve.values()], marker="o")
    axes.set(xlabel="Pieces before the sentence in its window", ylabel="F1")
    with whole(output / "position.png") as draft:
        figure.savefig(draft, dpi=120)
    print(f"The table and the figure are in {output}/.")


if __name__ == "__main__":
    typer.run(main)
