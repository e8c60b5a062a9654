"""Finding the English EWNERTC dump among a user's downloads, and cutting domains out of it."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from ..errors import InputError
from ..progress import counted
from .build import Build
from .fetch import files_under
from .formats.cells import sample_lines
from .formats.dump import BAD_SHARE, domain_of, parse_dump
from .record import Record
from .sources import Source, is_archive, open_sources
from .summary import Summary

_DUMP_NAME = re.compile(r"\.dump(\.(gz|bz2|xz))?$", re.I)
# One letter in twenty of a Turkish text.
_TURKISH_LETTERS = re.compile("[ığşİĞŞ]")


class Dump(NamedTuple):
    """`name` is that of `file`, or goes on into the archive that `file` is."""

    file: Path
    name: str

    @property
    def title(self) -> str:
        return PurePath(self.name).name


def find_dump(roots: Sequence[Path], wanted: str = "") -> Dump | None:
    """`wanted` is a path, or part of a dump's name. By default: fine types, no noise reduction."""
    wanted = "" if wanted == "auto" else wanted
    places = (folder / Path(wanted).expanduser() for folder in (roots[0].parent, Path(), *roots))
    given = [path for path in places if wanted and path.exists()]
    if given and given[0].is_file() and not is_archive(given[0].name):
        return Dump(given[0], str(given[0]))
    files = [given[0]] if given and given[0].is_file() else files_under(given[:1] or roots)
    found = [dump for file in files for dump in _dumps_in(file)]
    dumps = [dump for dump in found if "ewnertc" in _letters(dump.title)]
    if wanted and not given:
        fitting = [dump for dump in found if _letters(wanted) in _letters(dump.title)]
    else:
        fitting = [dump for dump in dumps if given or "coarse" not in _letters(dump.title)]
    if not fitting and (wanted or found):
        cause = (
            f"no English dump fits '{wanted}'" if wanted else "no dump is EWNERTC's with fine types"
        )
        there = "; ".join(dump.title for dump in found) or "none"
        raise InputError(
            f"{cause} (found: {there}); name one with --dump, or --vars.dump in a project"
        )
    return min(fitting, key=_preference, default=None)


def cut_domains(dump: Dump, builds: Mapping[str, Build], encoding: str = "utf-8") -> None:
    """Convert each domain of `builds`. The dump is read once, into a scratch file for each."""
    folder = next(iter(builds.values())).target.parent
    folder.mkdir(parents=True, exist_ok=True)
    print(f"Reading {dump.name}")
    with ExitStack() as stack:
        sources = stack.enter_context(open_sources(dump.file, dump.name.startswith))
        source = next(source for source in sources if source.name == dump.name)
        _check_english(source, encoding)
        # Beside the output, since the system's temporary folder may be held in memory.
        scratch = partial(tempfile.TemporaryFile, "w+", encoding="utf-8", newline="\n", dir=folder)
        spools = {domain: stack.enter_context(scratch()) for domain in builds}
        sizes = _sort_lines(source, encoding, spools)
        if absent := [domain for domain in builds if not sizes[domain]]:
            cause = f"{source.name}: has no domain {', '.join(absent)}"
            if len(absent) == len(builds):
                raise InputError(f"{cause}; it has {', '.join(sorted(sizes)):.600}")
            print(cause)
        for domain, build in builds.items():
            if sizes[domain]:
                build.run({"train": partial(_spooled_records, source, spools[domain])})
            spools[domain].close()


def _sort_lines(source: Source, encoding: str, spools: Mapping[str, IO[str]]) -> Counter[str]:
    sizes: Counter[str] = Counter()
    strays, first_stray = 0, 0
    for number, line in enumerate(counted(source.lines(encoding), "Sorting", "lines"), 1):
        if domain := domain_of(line):
            sizes[domain] += 1
            if domain in spools:
                spools[domain].write(f"{number} {line}\n")
        elif line.strip():
            strays, first_stray = strays + 1, first_stray or number
    if strays > BAD_SHARE * sizes.total():
        raise source.error(first_stray, "is not domain, tags and sentence between TABs")
    if strays:
        print(f"  repair: {strays:,} lines without a domain left out, from line {first_stray} on")
    return sizes


def _spooled_records(source: Source, spool: IO[str], summary: Summary) -> Iterator[Record]:
    spool.seek(0)
    summary.forms.add("dump")
    lines = ((int(number), line) for number, line in (line.split(" ", 1) for line in spool))
    return (record for _, record in parse_dump(source, lines, BAD_SHARE, summary))


def _dumps_in(file: Path) -> list[Dump]:
    def may_be_english(name: str) -> bool:
        title = _letters(PurePath(name).name)
        turkish = "twnertc" in title and "ewnertc" not in title
        # The Turkish archives are large, and slow to look into.
        return not turkish and (is_archive(name) or bool(_DUMP_NAME.search(name)))

    with open_sources(file, may_be_english) as sources:
        return [Dump(file, source.name) for source in sources]


def _check_english(source: Source, encoding: str) -> None:
    text = "".join(line.rpartition("\t")[2] for line in sample_lines(source, encoding))
    if (
        "twnertc" in _letters(source.plain_name.name)
        or len(_TURKISH_LETTERS.findall(text)) > len(text) / 100
    ):
        raise InputError(f"{source.name}: is Turkish, not EWNERTC; `fgner split --domain` reads it")


def _preference(dump: Dump) -> tuple[bool, bool, int]:
    title = _letters(dump.title)
    reduced = "noisereduction" in title and "nonoise" not in title
    # Of two copies, the unpacked one is read faster.
    return "coarse" in title, reduced, len(dump.name) - len(str(dump.file))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
