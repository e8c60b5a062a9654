"""The `fgner` command. Each command imports what it needs when it runs, to keep start-up short."""

import sys
from importlib import import_module
from pkgutil import iter_modules

from ..errors import InputError
from .app import app

# Importing a module of this folder registers its commands.
for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")


def main() -> None:
    try:
        app(prog_name="fgner")
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {f'{error.filename}: {error.strerror}' if error.filename else error}")
    except MemoryError:
        sys.exit("Error: out of memory")
