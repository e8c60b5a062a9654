"""The spaCy project that `fgner new` writes."""

import shutil
from pathlib import Path

from ..errors import InputError
from ..output import whole

PACKAGE = Path(__file__).parent.parent
# setup.cfg maps the same files into the wheel.
_PATTERNS = (
    "project.yml",
    "configs/*.cfg",
    "configs/studies/*.yml",
    "corpus/sample/*",
    "scripts/*.py",
)


def template_root() -> Path:
    """An editable install runs from the checkout, which is the project itself."""
    return PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parent


def template_files() -> dict[str, Path]:
    """Each file of the project, by its path there."""
    root = template_root()
    paths = (path for pattern in _PATTERNS for path in sorted(root.glob(pattern)))
    return {path.relative_to(root).as_posix(): path for path in paths if path.is_file()}


def write_project(folder: Path) -> None:
    files = template_files()
    if taken := [name for name in files if (folder / name).exists()]:
        raise InputError(f"{folder / taken[0]}: exists already; choose another folder")
    (folder / "assets").mkdir(parents=True, exist_ok=True)
    # project.yml comes last, so that half a project is no project.
    for name, source in reversed(files.items()):
        with whole(folder / name) as draft:
            shutil.copyfile(source, draft)
