"""Loading a pipeline that a user named."""

from pathlib import Path

import spacy
from spacy.language import Language

from ..errors import InputError


def load_pipeline(name_or_path: str | Path) -> Language:
    """A pipeline's folder or installed package. Any failure is a one-line InputError."""
    name, folder = str(name_or_path), Path(name_or_path)
    is_saved = (folder / "config.cfg").is_file()
    if not is_saved and (folder / "model-best").is_dir():
        raise InputError(f"{name}: is a training output; name {folder / 'model-best'}")
    if not (is_saved or spacy.util.is_package(name) or name.startswith("blank:")):
        cause = "has no config.cfg" if folder.exists() else "is no folder and no installed package"
        raise InputError(f"{name}: not a pipeline: it {cause}")
    try:
        return spacy.load(folder if is_saved else name)
    except InputError:
        raise
    # Each component reads its own files, and fails in its own way.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise InputError(f"{name}: cannot load this pipeline: {cause}") from error
