"""Both nested decoders beside stock spancat, with one encoder and the same passes over the data."""

import tempfile
from pathlib import Path
from time import perf_counter

import numpy
import typer
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as train_loop
from spacy.util import load_config

from spacy_fgner.corpora.read import read_records, recorded_lang
from spacy_fgner.recipes.evaluate import evaluate_pipeline
from spacy_fgner.runtime.load import load_pipeline


def spancat_config(train: Path, overrides: dict):
    """spacy_ner.cfg with spancat for ner. It is offered n-grams as long as 99% of the entities."""
    config = load_config("configs/spacy_ner.cfg", overrides)
    lengths = [end - start for record in read_records(train) for start, end, _ in record.entities]
    longest = int(numpy.quantile(lengths, 0.99, method="higher"))
    config["nlp"]["pipeline"] = ["transformer", "spancat"]
    ner = config["components"].pop("ner")
    config["components"]["spancat"] = {
        "factory": "spancat",
        "spans_key": "entities",
        "suggester": {
            "@misc": "spacy.ngram_range_suggester.v1",
            "min_size": 1,
            "max_size": longest,
        },
        "scorer": ner["scorer"],
        "model": {
            "@architectures": "spacy.SpanCategorizer.v1",
            "reducer": {"@layers": "spacy.mean_max_reducer.v1", "hidden_size": 128},
            "scorer": {"@layers": "spacy.LinearLogistic.v1", "nO": None, "nI": None},
            "tok2vec": ner["model"]["tok2vec"],
        },
    }
    labels = {entity.label for record in read_records(train) for entity in record.entities}
    config["initialize"]["components"]["spancat"] = {"labels": sorted(labels)}
    unused = dict.fromkeys(f"spans_sc_{x}" for x in "fpr")
    config["training"]["score_weights"] = {"ents_f": 1.0, **unused}
    return config


def main(
    train: Path,
    dev: Path,
    test: Path,
    encoder: str = "FacebookAI/roberta-base",
    epochs: float = 3,
    rate: float = 1e-4,
    batch: int = 8,
    models: str = "nested_crf,nested_seq2seq,spancat",
) -> None:
    overrides = {"paths.train": str(train), "paths.dev": str(dev), "corpora.dev.max_words": 4000}
    overrides |= {
        "vars.encoder": encoder,
        "vars.epochs": epochs,
        "vars.rate": rate,
        "vars.batch": batch,
    }
    overrides["nlp.lang"] = recorded_lang(train) or "en"
    rows = ["| Model | F1 | Inner F1 | Training, s | Words a second |", "|---|---|---|---|---|"]
    for name in models.split(","):
        if name == "spancat":
            config = spancat_config(train, overrides)
        else:
            config = load_config(f"configs/{name}.cfg", overrides)
        with tempfile.TemporaryDirectory() as folder:
            started, nlp = perf_counter(), init_nlp(config)
            if name == "spancat":
                # As on our side. Stepping a multilingual table would take most of its time.
                stock = nlp.get_pipe("transformer").model.transformer
                stock.get_input_embeddings().requires_grad_(False)
            train_loop(nlp, Path(folder))
            seconds = perf_counter() - started
            scores = evaluate_pipeline(load_pipeline(Path(folder, "model-best")), test).scores()
        f1, inner = (100 * scores.get(key, 0) for key in ("ents_f", "inner_f"))
        rows.append(f"| {name} | {f1:.1f} | {inner:.1f} | {seconds:.0f} | {scores['speed']:,.0f} |")
        print(rows[-1], flush=True)
    print(*rows, sep="\n")


if __name__ == "__main__":
    typer.run(main)
