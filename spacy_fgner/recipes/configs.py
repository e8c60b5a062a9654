"""The config that a user named."""

from pathlib import Path

from ..errors import InputError
from .template import template_root


def find_config(name: str) -> Path:
    """A path, or a name in the current project's configs/, or one of ours."""
    named = Path("configs", f"{name}.cfg")
    for path in (Path(name).expanduser(), named, template_root() / named):
        if path.is_file():
            return path
    raise InputError(f"no config '{name}': name one of configs/, or give a path")
