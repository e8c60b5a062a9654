"""One example of an annotation tool's export, or of a data set, as JSON holds it."""

from collections.abc import Mapping
from typing import Any

from ...errors import InputError
from ...tags.entity import outer_first
from ..options import Options
from ..passage import Passage
from ..record import Record
from ..summary import Summary
from .cells import TAG_NAMES
from .spans import first, mark_spans, objects, plain_fields, token_bounds
from .tags import Tags, is_tag

_TEXT_KEYS = ("text", "data", "content", "sentence")
_TOKEN_KEYS = ("tokens", "words", "token", "word", "sentence", "text")
_SPAN_KEYS = ("spans", "entities", "ents", "label", "labels", "annotations", "ner")
_ID_KEYS = ("id", "docid", "documentid", "sentenceid", "inputhash")
# What Label Studio's short form adds to a task's own fields.
_STAMPS = {"id", "annotationid", "annotator", "createdat", "updatedat"}
# Until an example has a tag other than O, the file's way of writing tags is open.
_OUTSIDE = {"O", "o"}
_UNFINISHED = "tasks without a finished annotation left out"
_FURTHER = "further annotations of one task left out"


class Exports:
    """Reads the examples of one file. Keys match in any case, with or without underscores."""

    def __init__(self, options: Options, summary: Summary) -> None:
        self._options, self._summary, self._repairs = options, summary, summary.repairs
        self._tags: Tags | None = None
        self._labelled = False
        self._last_task: tuple[str | None, str] | None = None

    def read(self, example: Any) -> Record | Passage | None:
        """None for an example that its annotator rejected or never labelled."""
        if isinstance(example, list) and len(example) == 2 and isinstance(example[1], dict):
            example = {"text": example[0], **example[1]}
        if not isinstance(example, dict):
            raise InputError("an example is not a JSON object")
        fields = plain_fields(example)
        name = first(fields, _ID_KEYS, (str, int))
        name = None if name is None else str(name)
        if fields.get("answer") in ("reject", "ignore"):
            self._repairs["rejected and ignored examples left out"] += 1
            return None
        if (fields.get("isbinary") or fields.get("viewid") == "ner") and not self._options.format:
            raise InputError(
                "a yes-or-no answer of Prodigy leaves the text's other entities unlabelled; "
                "--format json takes the accepted spans as all there are"
            )
        if isinstance(fields.get("data"), dict):
            return self._task(fields, name)
        if (tags := _tag_list(fields)) is not None:
            return self._tagged(first(fields, _TOKEN_KEYS, (list, str)), tags, name)
        text = first(fields, _TEXT_KEYS, str)
        if "annotationid" in fields and "annotator" in fields:
            text = _task_text(fields, "") if text is None else text
            if not self._is_newest(fields, name, text):
                return None
        if text is None:
            if fields.get("tokens") == []:
                return Record([])
            raise InputError("an example has neither 'text', nor 'tokens' and 'ner_tags'")
        mark_spans(passage := Passage(text, id=name), self._spans(fields), self._repairs)
        passage.tokens = token_bounds(fields.get("tokens"), passage)
        self._repairs["relations left out"] += len(first(fields, ("relations",), list) or ())
        return passage

    def finish(self) -> None:
        if not self._labelled:
            raise InputError(
                "no example has entities under 'spans', 'entities', 'label' or 'ner_tags'"
            )
        if self._tags is not None:
            self._tags.report(self._summary)

    def _tagged(self, tokens: Any, tags: list, name: str | None) -> Record:
        self._labelled = True
        words = tokens.split() if isinstance(tokens, str) else tokens or []
        if words == [tokens] and len(tokens) == len(tags):
            # Chinese, with a tag for each character.
            words = list(tokens)
        if len(words) != len(tags):
            raise InputError(f"{len(tags)} tags for {len(words)} tokens")
        if not all(isinstance(word, str) and word for word in words):
            raise InputError("a token is empty or is not a string")
        written = [str(tag) for tag in tags]
        if self._tags is None and not _OUTSIDE.issuperset(written):
            self._tags = Tags(written, self._options.tag_names)
        entities = [] if self._tags is None else self._tags.entities(written)
        return Record(words, None, [0], outer_first(entities), name)

    def _task(self, fields: Mapping[str, Any], name: str | None) -> Passage | None:
        """A Label Studio task."""
        annotations = objects(first(fields, ("annotations", "completions"), list) or [])
        done = [a for a in annotations if not (a.get("was_cancelled") or a.get("skipped"))]
        if not done:
            self._repairs[_UNFINISHED] += 1
            return None
        self._repairs[_FURTHER] += len(done) - 1
        done.sort(key=lambda a: (bool(a.get("ground_truth")), str(a.get("created_at"))))
        results = objects(done[-1].get("result", []))
        spans = [result for result in results if _is_labelled(result.get("value"))]
        self._repairs["results that are not labelled spans left out"] += len(results) - len(spans)
        self._labelled = True
        text = _task_text(fields["data"], str(spans[0].get("to_name")) if spans else "")
        mark_spans(passage := Passage(text, id=name), [r["value"] for r in spans], self._repairs)
        return passage

    def _is_newest(self, fields: Mapping[str, Any], name: str | None, text: str) -> bool:
        """Label Studio's short form has a row for each annotation of a task, the newest first."""
        if fields["annotationid"] in (None, ""):
            self._repairs[_UNFINISHED] += 1
            return False
        is_further = name is not None and (name, text) == self._last_task
        self._repairs[_FURTHER] += is_further
        self._last_task = name, text
        return not is_further

    def _spans(self, fields: Mapping[str, Any]) -> list:
        # Label Studio's short form has a list for each labelling tag of the project.
        short = [v for v in fields.values() if isinstance(v, list) and v and _is_labelled(v[0])]
        found = [fields[key] for key in _SPAN_KEYS if _holds_spans(fields.get(key))]
        self._labelled |= bool(found or short) or "answer" in fields
        spans: Any = next(filter(None, found), [])
        if not spans or spans in short:
            return [span for own in short for span in own]
        if isinstance(spans, list):
            return spans
        # spaCy's Doc.to_json has groups of spans, and CLUENER has types and mentions.
        if all(isinstance(group, list) for group in spans.values()):
            return (
                spans.get("entities") or first(fields, ("ents",), list) or sum(spans.values(), [])
            )
        try:
            return [
                {"start": start, "end": last + 1, "label": label, "text": mention}
                for label, mentions in spans.items()
                for mention, places in mentions.items()
                for start, last in places
            ]
        except (AttributeError, TypeError, ValueError):
            raise InputError("'label' is not {type: {mention: [[first, last]]}}") from None


def _tag_list(fields: Mapping[str, Any]) -> list | None:
    """The tags of the example's tokens, unless its entities are spans."""
    spans = [key for key in _SPAN_KEYS if "text" in fields and _holds_spans(fields.get(key))]
    if any(isinstance(fields[key], list) for key in spans if key in _SPAN_KEYS[:3]):
        return None
    lists = [x for x in map(fields.get, TAG_NAMES) if isinstance(x, list) and not _holds_spans(x)]
    if spans and "tokens" not in fields:
        # Beside a text and its spans, a list of other strings holds the topics of the text.
        lists = [tags for tags in lists if any(is_tag(str(tag)) for tag in tags)]
    return next(iter(lists), None)


def _task_text(data: Mapping[str, Any], labelled: str) -> str:
    """Of a Label Studio task's fields: the `labelled` one, `text`, or the only one."""
    texts = {key: x for key, x in data.items() if isinstance(x, str) and key not in _STAMPS}
    text = first(texts, (labelled, "text", *(texts if len(texts) == 1 else ())), str)
    if text is None:
        raise InputError(f"cannot tell which of {list(texts)} is the text; call it 'text'")
    return str(text)


def _holds_spans(value: Any) -> bool:
    if isinstance(value, list):
        return not value or not isinstance(value[0], str | int)
    return isinstance(value, dict)


def _is_labelled(span: Any) -> bool:
    return isinstance(span, dict) and "start" in span and "labels" in span
