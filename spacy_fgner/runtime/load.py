"""Loading a pipeline that a user named."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from textwrap import shorten
from traceback import walk_tb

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
        if folder.is_file():
            cause = "is a file; name the pipeline first, as a folder or an installed package"
        raise InputError(f"{name}: not a pipeline: it {cause}")
    with naming_damage(name):
        return spacy.load(folder if is_saved else name)


@contextmanager
def naming_damage(origin: str | Path) -> Iterator[None]:
    """spaCy's parts each fail in their own way, and few say which file they were reading."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        frames = (frame for frame, _ in walk_tb(error.__traceback__))
        paths = (x for frame in frames for x in frame.f_locals.values() if isinstance(x, Path))
        *_, place = origin, *(path for path in paths if path.is_relative_to(origin))
        cause = shorten(str(error), 200) or type(error).__name__
        raise InputError(f"{place}: cannot load this pipeline: {cause}") from error
