"""spaCy's DocBin, written and read as plain arrays: Doc objects would take most of the time."""

import struct
import zlib
from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise
from operator import add
from typing import Any

import numpy
import srsly
from spacy.attrs import ENT_IOB, ENT_TYPE, ORTH, SENT_START
from spacy.strings import get_string_id
from srsly.msgpack import Packer, unpackb

from ..annotations import SPANS_KEY
from ..errors import InputError
from ..tags.entity import Entity, outer_first, outermost
from .docs import from_user_data, to_user_data
from .options import Options
from .record import Record
from .separators import with_separators, without_separators
from .sources import Source
from .summary import Summary

# A key of our own beside those of the format. spaCy ignores it.
_LANG = "lang"
_INSIDE, _OUTSIDE, _BEGIN = 1, 2, 3
# id, knowledge base id, label, start, end, first character, last character
_SPAN = struct.Struct(">QQQllll")
_DAMAGE = (zlib.error, struct.error, ValueError, LookupError, TypeError, AttributeError)


class _StringIds(dict[str, int]):
    def __missing__(self, string: str) -> int:
        self[string] = number = get_string_id(string)
        return number


class Shard:
    """Collects records, and gives the bytes of a DocBin of their Docs."""

    def __init__(self, lang: str | None) -> None:
        self._lang = lang
        self._ids = _StringIds()
        self._pack = Packer(use_bin_type=True).pack
        self._words, self._lengths, self._starts = array("Q"), array("i"), array("q")
        self._spaces = bytearray()
        self._flat: list[tuple[int, int, int]] = []
        self._flags: list[dict[str, bool]] = []
        self._groups: list[bytes] = []
        self._user_data: list[bytes] = []

    def __len__(self) -> int:
        """In tokens."""
        return len(self._words)

    def add(self, record: Record) -> None:
        record = with_separators(record)
        ids, offset, words = self._ids, len(self._words), record.words
        spaces = bytes(record.spaces) if record.spaces else b"\1" * len(words)
        self._words.extend(map(ids.__getitem__, words))
        self._spaces += spaces
        self._lengths.append(len(words))
        self._starts.extend([offset + start for start in record.sentence_starts])
        spans = []
        if record.entities:
            self._flat += [
                (offset + s, offset + e, ids[x]) for s, e, x in outermost(record.entities)
            ]
            at = list(accumulate(map(add, map(len, words), spaces), initial=0))
            spans = [
                _SPAN.pack(0, 0, ids[label], start, end, at[start], at[end] - spaces[end - 1])
                for start, end, label in outer_first(record.entities)
            ]
        group = self._pack({"name": SPANS_KEY, "attrs": {}, "spans": spans})
        self._groups.append(self._pack({group: [SPANS_KEY]}))
        self._flags.append({"has_unknown_spaces": record.spaces is None})
        self._user_data.append(self._pack(to_user_data(record)))

    def to_bytes(self) -> bytes:
        tokens = numpy.zeros((len(self), 4), numpy.uint64)
        words, tags, types, starts = tokens.T
        words[:] = self._words
        tags[:] = _OUTSIDE
        starts[:] = 2**64 - 1
        starts[self._starts] = 1
        if self._flat:
            flat = numpy.array(self._flat, numpy.uint64)
            first, end = flat[:, :2].astype(int).T
            lengths = end - first
            covered = numpy.arange(lengths.sum()) + numpy.repeat(end - lengths.cumsum(), lengths)
            types[covered] = numpy.repeat(flat[:, 2], lengths)
            tags[covered] = _INSIDE
            tags[first] = _BEGIN
        message: dict[str, Any] = {
            _LANG: self._lang,
            "version": "0.1",
            "attrs": [ORTH, ENT_IOB, ENT_TYPE, SENT_START],
            "tokens": tokens.tobytes(),
            "spaces": bytes(self._spaces),
            "lengths": self._lengths.tobytes(),
            "strings": sorted(self._ids),
            "cats": [{}] * len(self._lengths),
            "flags": self._flags,
            "span_groups": self._groups,
            "user_data": self._user_data,
        }
        return zlib.compress(self._pack(message), level=1)


def read_docbin(source: Source, options: Options, summary: Summary) -> Iterator[Record]:
    with source.open() as file:
        content = file.read()
    try:
        message: Any = srsly.msgpack_loads(zlib.decompress(content))
        lang = message.get(_LANG)
        if not (lang and summary.lang and lang != summary.lang):
            summary.lang = lang or summary.lang
            yield from _records(message, options.spans_key, summary.repairs)
            return
    except _DAMAGE as error:
        raise InputError(f"{source.name}: is not a DocBin, or is damaged") from error
    raise InputError(f"{source.name}: is in '{lang}', the files before it in '{summary.lang}'")


def _records(message: dict[str, Any], spans_key: str, repairs: Counter[str]) -> Iterator[Record]:
    strings = {get_string_id(string): string for string in message["strings"]}
    tokens = numpy.frombuffer(message["tokens"], numpy.uint64).reshape(-1, len(message["attrs"]))
    columns = dict(zip(message["attrs"], tokens.T, strict=True))
    absent = numpy.zeros(len(tokens), numpy.uint64)
    spaces = numpy.frombuffer(message["spaces"], bool)
    edges = numpy.append(0, numpy.frombuffer(message["lengths"], numpy.int32).cumsum())
    opens = columns.get(SENT_START, absent) == 1
    flat = _flat_entities(
        columns.get(ENT_IOB, absent), columns.get(ENT_TYPE, absent), edges, strings
    )
    flags, groups, user_data = map(message.get, ("flags", "span_groups", "user_data"))
    for number, (start, end) in enumerate(pairwise(edges.tolist())):
        entities = next(flat)
        for key, spans in _span_groups(groups[number] if groups else b""):
            if key == spans_key:
                fields = map(_SPAN.unpack, spans)
                entities += [Entity(x[3], x[4], strings[x[2]]) for x in fields if x[3] < x[4]]
            else:
                repairs[f"spans under '{key}' left out (--spans-key reads them)"] += len(spans)
        data: Any = user_data and user_data[number]
        record = Record(
            list(map(strings.__getitem__, columns[ORTH][start:end].tolist())),
            None
            if flags and flags[number].get("has_unknown_spaces")
            else spaces[start:end].tolist(),
            [0, *(opens[start + 1 : end].nonzero()[0] + 1).tolist()],
            outer_first(dict.fromkeys(entities)),
            *from_user_data(_unpack(data) if data else {}),
        )
        yield without_separators(record)


def _flat_entities(
    tags: numpy.ndarray, types: numpy.ndarray, edges: numpy.ndarray, strings: dict[int, str]
) -> Iterator[list[Entity]]:
    """The `ents` of each Doc."""
    starts = numpy.flatnonzero((tags == _BEGIN) & (types != 0))
    stops = numpy.append(numpy.flatnonzero(tags != _INSIDE), len(tags))
    ends = stops[stops.searchsorted(starts, "right")]
    offsets = edges[edges.searchsorted(starts, "right") - 1]
    labels = map(strings.__getitem__, types[starts].tolist())
    entities = list(map(Entity, (starts - offsets).tolist(), (ends - offsets).tolist(), labels))
    return (entities[first:last] for first, last in pairwise(starts.searchsorted(edges).tolist()))


def _span_groups(packed: bytes) -> Iterator[tuple[str, list[bytes]]]:
    groups = _unpack(packed) if packed else []
    for content in groups:
        group = _unpack(content)
        # Before spaCy 3.3 the groups were a list, and went by their own names.
        for key in groups[content] if isinstance(groups, dict) else [group["name"]]:
            yield key, group["spans"]


def _unpack(packed: bytes) -> Any:
    # Without a hook of ours, srsly searches every entry point for decoders at each call.
    return unpackb(packed, raw=False, use_list=False, object_pairs_hook=dict)
