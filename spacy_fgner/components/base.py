"""What the components share: batching, scoring and saving."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from textwrap import shorten
from typing import Any, Self

import srsly
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from torch import Tensor

from ..errors import InputError
from ..runtime.batching import in_batches
from ..runtime.device import survive_forks
from ..runtime.storage import State, from_files, to_files


class Component(Pipe):
    """Subclasses give `predict` and `set_annotations`; those that learn, `state` and `restore`."""

    # Enough to sort windows by length with little waste, and few enough to keep memory flat.
    batch_tokens = 30_000

    def __init__(self, name: str, scorer: Callable | None = None) -> None:
        self.name = name
        self.scorer = scorer
        survive_forks()

    def predict(self, docs: Sequence[Doc]) -> Sequence[Any]:
        """One result for each Doc. Changes nothing."""
        raise NotImplementedError

    def set_annotations(self, docs: Sequence[Doc], results: Sequence[Any]) -> None:
        raise NotImplementedError

    def state(self) -> State:
        """Settings that JSON can hold, and tensors."""
        return {}, {}

    def restore(self, settings: dict[str, Any], tensors: dict[str, Tensor]) -> None:
        """The inverse of `state`."""

    def _whole_state(self) -> State:
        return self.state()

    def _restore_whole(self, settings: dict[str, Any], tensors: dict[str, Tensor]) -> None:
        self.restore(settings, tensors)

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in in_batches(stream, len, most_items=batch_size, full_size=self.batch_tokens):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, content in to_files(*self._whole_state()).items():
            Path(path, name).write_bytes(content)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(lambda name: Path(path, name).read_bytes(), str(path))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(to_files(*self._whole_state()))

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        try:
            files: Any = srsly.msgpack_loads(data)
        except ValueError as error:
            raise InputError(f"{self.name}: its bytes are damaged") from error
        return self._load(lambda name: files[name], self.name)

    def _load(self, read: Callable[[str], bytes], origin: str) -> Self:
        state = from_files(read, origin)
        try:
            self._restore_whole(*state)
        except InputError:
            raise
        # The checksums hold, so the component was made otherwise than it was saved.
        except (KeyError, TypeError, ValueError, RuntimeError) as error:
            cause = shorten(str(error), 200)
            raise InputError(f"{origin}: does not fit the config: {cause}") from error
        return self
