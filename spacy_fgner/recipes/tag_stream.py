"""Standard input, or any pipe, as a source that gives each line as soon as it arrives."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import Any

from ..corpora.sources import MAX_LINE, Source
from ..errors import InputError

_CHUNK = 2**18
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Stream(Source):
    """Can be read once. `drained` says that asking for more text may mean waiting for it."""

    drained = False
    _pending: list[str]

    def peek(self, encoding: str) -> str:
        """The first line that is not blank, which stays in the stream."""
        self._lines = self._arriving(encoding)
        self._pending = []
        for line in self._lines:
            self._pending.append(line)
            if line.strip():
                return line
        return ""

    def blocks(self, encoding: str, newline: str | None = None) -> Iterator[str]:
        """One line at a time, after `peek`."""
        yield from self._pending
        yield from self._lines

    def _arriving(self, encoding: str) -> Iterator[str]:
        number, unfinished = 0, ""
        raw: Any = self.open_raw()
        try:
            decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
            decode = io.IncrementalNewlineDecoder(decoder, translate=True).decode
            chunk = None
            while chunk != b"":
                chunk = raw.read1(_CHUNK)
                *ended, unfinished = (unfinished + decode(chunk, not chunk)).split("\n")
                lines = [f"{line}\n" for line in ended]
                if unfinished and not chunk:
                    lines, unfinished = [*lines, unfinished], ""
                if len(unfinished) > MAX_LINE:
                    raise self.error(number + 1, f"a line is longer than {MAX_LINE:,} characters")
                last = max((at for at, line in enumerate(lines) if line.strip()), default=0)
                for at, line in enumerate(lines):
                    if _NOT_TEXT.search(line):
                        raise UnicodeError
                    number += 1
                    self.drained = at >= last
                    yield line.removeprefix("\ufeff") if number == 1 else line
        except LookupError as error:
            raise InputError(f"--encoding: '{encoding}' is not an encoding") from error
        except UnicodeError as error:
            raise self.error(number + 1, f"not {encoding} text; see --encoding") from error
