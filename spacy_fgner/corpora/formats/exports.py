"""One example of an annotation tool's export, or of a data set, as JSON holds it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...errors import InputError
from ...tags.entity import outer_first
from ..options import Options
from ..passage import Passage
from ..record import Record
from ..summary import Summary
from .cells import TAG_NAMES, plain_name
from .tags import Tags

_TEXT_KEYS = ("text", "data", "content", "sentence")
_TOKEN_KEYS = ("tokens", "words", "token", "word", "sentence", "text")
_SPAN_KEYS = ("spans", "entities", "ents", "label", "labels", "annotations", "ner")
_ID_KEYS = ("id", "docid", "documentid", "sentenceid", "inputhash")
# Until an example has a tag other than O, the file's way of writing tags is open.
_OUTSIDE = {"O", "o"}


class Exports:
    """Reads the examples of one file. Keys match in any case, with or without underscores."""

    def __init__(self, options: Options, summary: Summary) -> None:
        self._names, self._summary, self._repairs = options.tag_names, summary, summary.repairs
        self._tags: Tags | None = None
        self._labelled = False

    def read(self, example: Any) -> Record | Passage | None:
        """None for an example that its annotator rejected or never labelled."""
        if isinstance(example, list) and len(example) == 2 and isinstance(example[1], dict):
            example = {"text": example[0], **example[1]}
        if not isinstance(example, dict):
            raise InputError("an example is not a JSON object")
        fields = {plain_name(key): value for key, value in example.items()}
        name = _first(fields, _ID_KEYS, (str, int))
        name = None if name is None else str(name)
        if fields.get("answer") in ("reject", "ignore"):
            self._repairs["rejected and ignored examples left out"] += 1
            return None
        if isinstance(fields.get("data"), dict):
            return self._task(fields, name)
        # Beside a text and its spans, a list of strings holds the topics of the text.
        spans = _first(fields, _SPAN_KEYS[:3], list)
        has_spans = "text" in fields and spans is not None and str not in map(type, spans)
        for key in TAG_NAMES:
            tags = fields.get(key)
            if not has_spans and isinstance(tags, list) and tags and isinstance(tags[0], str | int):
                return self._tagged(_first(fields, _TOKEN_KEYS, (list, str)), tags, name)
        text = _first(fields, _TEXT_KEYS, str)
        if text is None:
            if fields.get("tokens") == []:
                return Record([])
            raise InputError("an example has neither 'text', nor 'tokens' and 'ner_tags'")
        passage = Passage(text, id=name, tokens=_token_bounds(fields.get("tokens"), text))
        self._mark(passage, self._spans(fields))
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
            self._tags = Tags(written, self._names)
        entities = [] if self._tags is None else self._tags.entities(written)
        return Record(words, None, [0], outer_first(entities), name)

    def _task(self, fields: Mapping[str, Any], name: str | None) -> Passage | None:
        """A Label Studio task."""
        texts = {key: text for key, text in fields["data"].items() if isinstance(text, str)}
        text = texts.get("text", next(iter(texts.values())) if len(texts) == 1 else None)
        if text is None:
            raise InputError(f"cannot tell which of {list(texts)} is the text; call it 'text'")
        annotations = _first(fields, ("annotations", "completions"), list) or []
        done = [a for a in _objects(annotations) if not a.get("was_cancelled")]
        if not done:
            self._repairs["tasks without a finished annotation left out"] += 1
            return None
        self._repairs["further annotations of one task left out"] += len(done) - 1
        chosen = next((a for a in done if a.get("ground_truth")), done[-1])
        values = _objects(
            [result.get("value", {}) for result in _objects(chosen.get("result", []))]
        )
        spans = [value for value in values if "start" in value and "labels" in value]
        self._repairs["results that are not labelled spans left out"] += len(values) - len(spans)
        self._labelled = True
        self._mark(passage := Passage(text, id=name), spans)
        return passage

    def _spans(self, fields: Mapping[str, Any]) -> list:
        found = [fields[key] for key in _SPAN_KEYS if isinstance(fields.get(key), list | dict)]
        # Label Studio's short form names the list after the project's labelling tag.
        found += [v for v in fields.values() if isinstance(v, list) and v and _is_labelled(v[0])]
        self._labelled |= bool(found) or "answer" in fields
        spans: Any = next(filter(None, found), [])
        if isinstance(spans, list):
            return spans
        # spaCy's Doc.to_json has groups of spans, and CLUENER has types and mentions.
        if all(isinstance(group, list) for group in spans.values()):
            return spans.get("entities") or fields.get("ents") or sum(spans.values(), [])
        try:
            return [
                {"start": start, "end": last + 1, "label": label, "text": mention}
                for label, mentions in spans.items()
                for mention, places in mentions.items()
                for start, last in places
            ]
        except (AttributeError, TypeError, ValueError):
            raise InputError("'label' is not {type: {mention: [[first, last]]}}") from None

    def _mark(self, passage: Passage, spans: list) -> None:
        for span in spans:
            if isinstance(span, dict) and span.get("answer") == "reject":
                self._repairs["rejected spans left out"] += 1
                continue
            for start, end, label, mention in _span_fields(span):
                if mention and passage.text[start:end] != mention:
                    # JavaScript counts an emoji as two characters.
                    units = passage.text.encode("utf-16-le")
                    if units[2 * start : 2 * end] == mention.encode("utf-16-le"):
                        self._repairs["offsets read as UTF-16 code units"] += 1
                        start = len(units[: 2 * start].decode("utf-16-le"))
                        end = start + len(mention)
                    # Label Studio writes a line break in a mention as \n.
                    mention = mention if "\\n" in passage.text else mention.replace("\\n", "\n")
                passage.mark(start, end, label, self._repairs, mention)


def _span_fields(span: Any) -> Iterator[tuple[int, int, str, str | None]]:
    if isinstance(span, list | tuple):
        span = dict(zip(("start", "end", "label"), span, strict=False))
    fields = {plain_name(key): value for key, value in _objects([span])[0].items()}
    start, end = (
        str(
            _first(fields, (edge, f"{edge}offset", f"{edge}char")[::-1], (int, float, str))
        ).removesuffix(".0")
        for edge in ("start", "end")
    )
    labels = _first(
        fields, ("label", "labels", "type", "entitygroup", "entity", "tag"), (str, list)
    )
    labels = [labels] if isinstance(labels, str) else labels
    if not (start.isdecimal() and end.isdecimal() and labels and isinstance(labels[0], str)):
        raise InputError(f"{span!r:.80} is not a span with a start, an end and the name of a type")
    for label in labels:
        yield int(start), int(end), str(label), _first(fields, ("text",), str)


def _token_bounds(tokens: Any, text: str) -> list[tuple[int, int]] | None:
    """Prodigy's tokens, where they cover the text in order."""
    if not isinstance(tokens, list) or not all(isinstance(token, dict) for token in tokens):
        return None
    bounds, done = [], 0
    for token in tokens:
        start, end = token.get("start"), token.get("end")
        if not (
            isinstance(start, int) and isinstance(end, int) and done <= start <= end <= len(text)
        ):
            return None
        if text[done:start].strip():
            return None
        if text[start:end].strip():
            bounds.append((start, end))
        done = end
    return None if text[done:].strip() else bounds


def _is_labelled(span: Any) -> bool:
    return isinstance(span, dict) and "start" in span and "labels" in span


def _objects(values: Any) -> list[dict]:
    if not isinstance(values, list) or not all(isinstance(value, dict) for value in values):
        raise InputError(f"expected JSON objects, not {values!r:.80}")
    return values


def _first(fields: Mapping[str, Any], keys: Sequence[str], kind: type | tuple[type, ...]) -> Any:
    return next((fields[key] for key in keys if isinstance(fields.get(key), kind)), None)
