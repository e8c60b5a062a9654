"""Tagging with Ray Data. This machine reads and writes, so no disk is shared.

A row of the dataset is a pickled batch. Ray hands each on once, however often a worker dies.
"""

import logging
import pickle
import warnings
from collections.abc import Iterator
from contextlib import chdir
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ray
import torch
from spacy.language import Language

from ..errors import InputError
from ..runtime.cluster import Share, check_size, last_line, pack, unpack
from ..runtime.load import load_pipeline
from .tag import tagged
from .tag_input import Reader
from .wheels import files_in
from .zones import batches_of

# Less than a row, so that a task is one row: one that is tried again cannot divide its work anew.
_BLOCK_BYTES = 1024
_RETRIES = 5

Rows = dict[str, Any]


def tagged_on_ray(
    model: str, reader: Reader, path: Path, form: str, share: Share, workers: int | None
) -> Iterator[Any]:
    """What `tagged` gives, in the same order. An installed `model` must be on the workers too."""
    files = files_in(Path(model), ".") if Path(model, "config.cfg").is_file() else {}
    check_size(Path(model), files)
    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order = True
    context.target_max_block_size = _BLOCK_BYTES
    context.enable_progress_bars = False
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    # The limit on retries has no other spelling yet, and without it a crash would repeat for ever.
    warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
    size = max(min(workers or share.room, share.room), 1)
    dataset = ray.data.from_items([0]).map_batches(
        partial(_read, reader=reader, path=path, start=Path.cwd()),
        batch_size=None,
        num_cpus=0,
        label_selector={"ray.io/node-id": ray.get_runtime_context().get_node_id()},
    )
    dataset = dataset.map_batches(
        _Tagger,
        fn_constructor_args=(model, [ray.put(pack(files))], form, share),
        batch_size=1,
        # A pool that may shrink makes room for a tagger whose node is lost.
        compute=ray.data.ActorPoolStrategy(min_size=1, initial_size=size, max_size=size),
        num_cpus=share.cpus,
        num_gpus=share.gpus,
        max_task_retries=_RETRIES,
    )
    try:
        for rows in dataset.iter_batches(batch_size=None):
            yield from chain.from_iterable(_contents(rows))
    except ray.exceptions.RayError as error:
        raise InputError(f"Ray gave up: {last_line(error)}") from None


def _read(_: Rows, reader: Reader, path: Path, start: Path) -> Iterator[Rows]:
    try:
        # Documents are named by the path as it was typed.
        with chdir(start):
            yield from map(_row, batches_of(reader.documents(path), lambda own: own.characters))
    except (InputError, OSError) as error:
        yield _row(InputError(str(error)))


class _Tagger:
    def __init__(self, model: str, sent: list[Any], form: str, share: Share) -> None:
        self.model, self.parcel, self.form = model, sent[0], form
        share.apply()
        torch.set_num_threads(share.cpus)

    @cached_property
    def nlp(self) -> Language:
        with TemporaryDirectory(prefix="fgner-") as folder:
            unpack(files := ray.get(self.parcel), Path(folder))
            return load_pipeline(folder if files else self.model)

    def __call__(self, rows: Rows) -> Rows:
        try:
            documents = chain.from_iterable(_contents(rows))
            return _row(list(tagged(self.nlp, documents, self.form)))
        except InputError as error:
            return _row(error)


def _row(content: Any) -> Rows:
    """Bad input travels as a row too, and so arrives as one line and not as a traceback."""
    return {"content": [pickle.dumps(content)]}


def _contents(rows: Rows) -> Iterator[Any]:
    for content in map(pickle.loads, rows["content"]):
        if isinstance(content, InputError):
            raise content
        yield content
