"""The project's steps that use outside data: a first stage on an open corpus, and self-training."""

from pathlib import Path
from typing import Any

from ..corpora.project import prepare
from . import project
from .distill import distill

FIRST_STAGE = Path("training", "first_stage")
# More text than this has not been tried, and the teacher's errors would outweigh the corpus.
_SELF_TRAINING_WORDS = 60_000


def pretrain(corpus: str, settings: dict[str, Any]) -> None:
    """`corpus` is a catalogued name, a file or a folder."""
    name = prepare(Path.cwd(), corpus=corpus, domain="music", dump="", lang=None)
    facts = {"name": name, "path": f"corpus/{name}"}
    project.train_on(facts, "default", settings, FIRST_STAGE)


def self_train(teacher: str, name: str, text: str) -> None:
    """One more pass for the model `teacher`, over the corpus and text that it labelled itself."""
    corpus, model = project.read_note("corpus"), project.trained(teacher)
    if text:
        start, model = str(model), Path("training", corpus["name"], name)
        train, dev = map(project.split_path, ("train", "dev"))
        overrides = {"paths.start": start, "vars.epochs": 1}
        options: dict = {"config": "default", "words": _SELF_TRAINING_WORDS, "overrides": overrides}
        print(*distill(start, train, dev, [Path(text)], model, **options), sep="\n")
    else:
        print("No self-training, since --vars.text names no unlabelled text.")
    project.write_note(f"train-{name}", model, corpus=corpus)
