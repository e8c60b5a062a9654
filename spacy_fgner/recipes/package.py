"""A pipeline as a wheel that `spacy.load` finds under a plain name."""

import hashlib
import json
import keyword
import re
from collections.abc import Iterable
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import InvalidVersion, Version
from spacy.cli.package import get_third_party_dependencies
from spacy.util import get_installed_models, import_file

from .. import __version__
from ..errors import InputError
from ..runtime.load import load_pipeline
from .template import PACKAGE, template_files
from .wheels import files_in, write_wheel

_LOADER = '''"""A spaCy pipeline. Load it with `spacy.load` and the name of this package."""

from importlib.util import find_spec
from pathlib import Path

from spacy.util import load_model_from_path


def load(**overrides):
    if find_spec("spacy_fgner") is None:
        raise ImportError(f"{__name__} needs the spacy_fgner wheel that came with it installed")
    return load_model_from_path(Path(__file__).parent, **overrides)
'''


def package_pipeline(
    model: Path, name: str, folder: Path, version: str | None, code: Path | None = None
) -> tuple[Path, Path]:
    """Write the pipeline's wheel and the wheel of this package, which it needs.

    The first does not name the second as a requirement: pip would look that name up on PyPI,
    where anyone could have taken it.
    """
    _check_name(name)
    if code:
        import_file("fgner_custom_code", code)
    nlp = load_pipeline(model)
    if not model.is_dir():
        raise InputError(f"{model}: is not a pipeline's folder")
    if folder.resolve().is_relative_to(model.resolve()):
        raise InputError(f"{folder}: lies inside the pipeline; choose another folder")
    saved = files_in(model, name) | ({f"{name}/custom_code.py": code} if code else {})
    # pip skips a version that it has, so each set of weights gets its own.
    version = _checked_version(version or f"{nlp.meta['version']}+{fingerprint(saved.values())}")
    needs = [*nlp.meta.get("requirements", []), *get_third_party_dependencies(nlp.config)]
    needs = [need for need in needs if Requirement(need).name.replace("_", "-") != "spacy-fgner"]
    meta = json.loads((model / "meta.json").read_bytes()) | {"name": name, "version": version}
    files: dict[str, Path | bytes] = {
        **saved,
        f"{name}/meta.json": json.dumps(meta, indent=2).encode(),
        f"{name}/__init__.py": (
            _LOADER + ("\n\nfrom . import custom_code\n" if code else "")
        ).encode(),
    }
    fields = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    fields += [f"Requires-Dist: {need}" for need in [f"spacy{nlp.meta['spacy_version']}", *needs]]
    own_wheel = _own_wheel(folder)
    wheel = write_wheel(
        folder,
        name,
        version,
        files,
        metadata="\n".join(fields) + "\n",
        entry_points=f"[spacy_models]\n{name} = {name}\n",
    )
    for earlier in set(folder.glob(f"{name}-*+h{'?' * 12}-py3-none-any.whl")) - {wheel}:
        earlier.unlink()
    return wheel, own_wheel


def fingerprint(files: Iterable[Path]) -> str:
    """A short hash of the files' contents."""
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"h{digest.hexdigest()[:12]}"


def _own_wheel(folder: Path) -> Path:
    own = metadata.distribution("spacy-fgner")
    files = files_in(PACKAGE, "spacy_fgner")
    files |= {f"spacy_fgner/template/{name}": path for name, path in template_files().items()}
    return write_wheel(
        folder,
        "spacy_fgner",
        __version__,
        files,
        metadata=own.read_text("METADATA") or own.read_text("PKG-INFO") or "",
        entry_points=own.read_text("entry_points.txt") or "",
    )


def _check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name) or keyword.iskeyword(name):
        raise InputError(f"'{name}' is no package name: use a to z, digits and single underscores")
    found = find_spec(name)
    # A bare folder of that name, such as the pipeline's own, has no origin and hides nothing.
    if found and found.origin and name not in get_installed_models():
        raise InputError(f"'{name}' is the name of a Python module already; choose another")


def _checked_version(version: str) -> str:
    try:
        return str(Version(version))
    except InvalidVersion as error:
        raise InputError(f"'{version}' is no version number, such as 1.0.0") from error
