"""`spacy train` takes an override of any variable, also of one that does not exist."""

import re
import sys

from thinc.api import Config

from ..errors import InputError

_VARIABLE = re.compile(r"--(vars|paths|system)\.(\w+)")
# No slips: a script that loops over configs passes these to all of them.
_SHARED = re.compile(r"encoder|epochs|rate|batch|minutes|vectors|knowledge|elmo_(options|weights)")


def refuse_unread_overrides(config: Config) -> None:
    """Only the command line tells a slip from a variable that the config's author left unused."""
    arguments = sys.argv[1:]
    if arguments[:1] != ["train"]:
        return
    text = config.to_str(interpolate=False)
    for section, key in (match.groups() for match in map(_VARIABLE.match, arguments) if match):
        read = re.findall(rf"\$\{{{section}[.:](\w+)", text)
        if key in config.get(section, ()) and key not in read and f"${{{section}}}" not in text:
            others = ", ".join(sorted(set(read))) or "nothing"
            cause = f"--{section}.{key} has no effect: of [{section}], the config reads {others}"
            if not _SHARED.fullmatch(key):
                raise InputError(cause)
            print(cause, file=sys.stderr)
