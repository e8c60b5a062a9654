"""The form of the EWNERTC dump: `domain TAB tags TAB sentence`, also without the domain."""

from collections.abc import Iterable, Iterator, Sequence

from ...errors import InputError
from ..options import Options
from ..record import Record
from ..sources import Source
from ..summary import Summary
from .tags import Tags, is_tag

# Nobody can mend a dump of gigabytes, so a few unreadable lines may be counted and left out.
BAD_SHARE = 0.001

NumberedLines = Iterable[tuple[int, str]]


def looks_like_dump(lines: Sequence[str]) -> bool:
    rows = [line.rstrip().split("\t") for line in lines[:100] if line.strip()]
    tags = [row[-2].split() for row in rows if len(row) in (2, 3)]
    return 2 * sum(len(row) > 1 and all(map(is_tag, row)) for row in tags) >= max(len(rows), 1)


def domain_of(line: str) -> str:
    """Empty for a line without one."""
    domain, _, rest = line.partition("\t")
    return domain.strip().lower() if "\t" in rest.rstrip() else ""


def read_dump(source: Source, options: Options, summary: Summary) -> Iterator[Record]:
    lines: NumberedLines = enumerate(source.lines(options.encoding), 1)
    if options.domain:
        lines = (item for item in lines if domain_of(item[1]) == options.domain.lower())
    return (record for _, record in parse_dump(source, lines, 0, summary))


def parse_dump(
    source: Source, lines: NumberedLines, bad_share: float, summary: Summary
) -> Iterator[tuple[str, Record]]:
    """Each line with its record. Up to `bad_share` of the lines may be unreadable."""
    tags = Tags(())
    good, bad, first_error = 0, 0, None
    for number, line in lines:
        try:
            if line := line.rstrip():
                yield line, _record(line, tags, summary)
                good += 1
        except InputError as error:
            bad += 1
            first_error = first_error or (number, error)
            if not bad_share:
                break
    if first_error:
        if bad > bad_share * (good + bad):
            raise source.error(*first_error)
        summary.repairs[f"unreadable lines left out, the first at line {first_error[0]}"] += bad
    tags.report(summary)


def _record(line: str, tags: Tags, summary: Summary) -> Record:
    cells = line.split("\t")
    if len(cells) not in (2, 3):
        raise InputError(f"{len(cells)} columns, not domain, tags and sentence between TABs")
    written, words = cells[-2].split(), cells[-1].split(" ")
    if "" in words:
        if len(words) == len(written):
            # An empty token has a tag of its own. Its entity goes on without it.
            summary.repairs["empty tokens left out"] += words.count("")
            for at in reversed([at for at, word in enumerate(words[:-1]) if not word]):
                if written[at][:1] == "B" and written[at + 1] == "I" + written[at][1:]:
                    written[at + 1] = written[at]
            written = [tag for tag, word in zip(written, words, strict=True) if word]
        words = [word for word in words if word]
    if len(written) != len(words):
        raise InputError(f"{len(written)} tags for {len(words)} tokens")
    return Record(words, None, [0], tags.entities(written))
