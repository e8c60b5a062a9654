"""What `spacy train` does, for a folder that is only a draft."""

import io
import sys
from pathlib import Path
from typing import Any

from spacy.cli._util import show_validation_error
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config

# They would name the draft, and the rate of the warm-up's first step.
_NOTICES = ("Saved pipeline to", "Pipeline: [", "Initial learn rate")


class _Log(io.TextIOBase):
    def write(self, text: str) -> int:
        if not any(notice in text for notice in _NOTICES):
            print(text, end="", flush=True)
        return len(text)


def train_into(folder: Path, config: Path, overrides: dict[str, Any]) -> None:
    with show_validation_error(config, hint_fill=False):
        nlp = init_nlp(load_config(config, overrides))
    folder.mkdir(exist_ok=True)
    log: Any = _Log()
    train(nlp, folder, stdout=log, stderr=sys.stderr)
