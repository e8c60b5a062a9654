"""Where a command writes a pipeline, it replaces only what that command wrote."""

from pathlib import Path

import srsly
from spacy.language import Language

from ..errors import InputError
from ..output import whole

_KEY = "fgner_command"
_OWN_FILES = {"config.cfg", "meta.json", "tokenizer", "vocab"}


def check_output(output: Path, command: str, *inputs: str) -> None:
    """Called before the work, so that none is wasted."""
    if any(Path(name).resolve() == output.resolve() for name in inputs):
        raise InputError(f"{output}: is an input; choose another folder")
    if output.exists() and not _replaceable(output, command):
        raise InputError(
            f"{output}: exists and is not an earlier output of `fgner {command}`; "
            "choose another folder"
        )


def save_pipeline(nlp: Language, output: Path, command: str) -> None:
    check_output(output, command)
    nlp.meta[_KEY] = command
    with whole(output) as draft:
        nlp.to_disk(draft)


def _replaceable(folder: Path, command: str) -> bool:
    """An empty folder, or one that holds such a pipeline and nothing else."""
    try:
        names = {path.name for path in folder.iterdir()}
        if not names:
            return True
        meta: dict = srsly.read_json(folder / "meta.json")  # type: ignore[assignment]
        # An ensemble of format 1 says so only in its name.
        maker = meta.get(_KEY, meta["name"])
        return maker == command and names <= _OWN_FILES.union(meta["components"])
    except (OSError, ValueError, KeyError):
        return False
