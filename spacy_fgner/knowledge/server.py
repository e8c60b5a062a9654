"""An index on an OpenSearch or Elasticsearch server."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any
from uuid import uuid4

from ..errors import InputError
from .backend import (
    FORMAT_VERSION,
    KEY_FIELDS,
    TEXT_FIELDS,
    Passage,
    Search,
    check_format,
    keys,
    texts,
)
from .connection import Connection
from .entry import Entry
from .terms import terms

_ENTRIES_A_REQUEST = 2000
_SEARCHES_A_REQUEST = 500
_VALUES_A_REQUEST = 20_000
_ADD: dict[str, Any] = {"index": {}}
_LAYOUT = {
    # One shard, so that frequencies are those of the whole index.
    "settings": {"number_of_shards": 1},
    "mappings": {
        "_meta": {"fgner": FORMAT_VERSION},
        "_source": {"includes": ["passage"]},
        "properties": {
            "passage": {"type": "object", "enabled": False},
            **{field: {"type": "keyword"} for field in KEY_FIELDS},
            # Terms are made on our side, the same as for an embedded index.
            **{
                field: {"type": "text", "analyzer": "whitespace", "index_options": "freqs"}
                for field in TEXT_FIELDS
            },
        },
    },
}


class ServerIndex:
    def __init__(self, url: str, timeout: float) -> None:
        self._server = server = Connection(url, timeout)
        versions = _versions(server)
        if not versions:
            raise server.error("no such index; make it with `fgner index`")
        for version in versions.values():
            check_format(version, server.url)
        self.size: int = self._whole(server.request("GET", f"{server.index}/_count"))["count"]

    def frequencies(self, field: str, values: Collection[str]) -> dict[str, int]:
        """The server gives the statistics of the terms of a made-up document."""
        counts: dict[str, int] = {}
        for some in _batches(values, _VALUES_A_REQUEST):
            omitted = dict.fromkeys(("positions", "offsets", "field_statistics"), False)
            body = {"doc": {field: some}, "term_statistics": True, **omitted}
            answer = self._server.request("POST", f"{self._server.index}/_termvectors", body)
            found = answer.get("term_vectors", {}).get(field, {}).get("terms", {})
            counts |= {value: x["doc_freq"] for value, x in found.items() if x.get("doc_freq")}
        return counts

    def search(self, searches: Sequence[Search]) -> list[list[Passage]]:
        results = []
        for some in _batches(searches, _SEARCHES_A_REQUEST):
            lines = (line for search in some for line in ({}, _body(search)))
            for answer in self._server.batch(f"{self._server.index}/_msearch", lines)["responses"]:
                hits = self._whole(answer)["hits"]["hits"]
                results.append([Passage(**hit["_source"]["passage"]) for hit in hits])
        return results

    def _whole(self, answer: dict[str, Any]) -> dict[str, Any]:
        """A server reports a failed or partial search inside a successful response."""
        if "error" in answer:
            raise self._server.error(answer["error"])
        if answer.get("timed_out") or answer.get("_shards", {}).get("failed"):
            raise self._server.error("the server finished only part of a search")
        return answer


def write_server(entries: Iterable[Entry], url: str, timeout: float) -> None:
    """Fills a new index, and then moves the name to it, so that readers never see half of one."""
    server = Connection(url, timeout)
    earlier, draft = _versions(server), f"{server.index}-{uuid4().hex[:12]}"
    server.request("PUT", draft, _LAYOUT)
    try:
        for some in _batches(entries, _ENTRIES_A_REQUEST):
            lines = (line for entry in some for line in (_ADD, _document(entry)))
            items = server.batch(f"{draft}/_bulk", lines)["items"]
            for entry, item in zip(some, items, strict=True):
                if error := item["index"].get("error"):
                    raise server.error(f"'{entry.title}' was refused: {error.get('reason')}")
        server.request("POST", f"{draft}/_refresh")
    except BaseException:
        with suppress(InputError):
            server.request("DELETE", draft)
        raise
    removals = [{"remove_index": {"index": name}} for name in earlier]
    addition = {"add": {"index": draft, "alias": server.index}}
    server.request("POST", "_aliases", {"actions": [addition, *removals]})


def _versions(server: Connection) -> dict[str, int]:
    """The format of each index behind the name. Refuses an index that is not one of ours."""
    answer = server.request("GET", f"{server.index}/_mapping", optional=True) or {}
    try:
        return {name: index["mappings"]["_meta"]["fgner"] for name, index in answer.items()}
    except (KeyError, TypeError):
        raise server.error("exists, but was not made by `fgner index`") from None


def _document(entry: Entry) -> dict[str, Any]:
    analyzed = {field: " ".join(terms(text)) for field, text in texts(entry).items()}
    return {"passage": Passage(entry.title, entry.definition)._asdict(), **keys(entry), **analyzed}


def _body(search: Search) -> dict[str, Any]:
    should: list[Any] = [{"term": {field: value}} for field, value in search.terms]
    for key, bonus in search.bonuses:
        should.append({"constant_score": {"filter": {"term": {"own": key}}, "boost": bonus}})
    clauses = {"should": should}
    if search.name is not None:
        clauses["must"] = [{"term": {"names": search.name}}]
    return {"query": {"bool": clauses}, "size": search.limit, "track_total_hits": False}


def _batches(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])
