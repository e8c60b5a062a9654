"""Runs as Ray tasks. Inputs and results travel through Ray, so no disk is shared."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

import ray

from ..errors import InputError
from ..knowledge.locations import is_index
from ..runtime.cluster import Parcel, Share, check_size, last_line, pack, unpack
from .inputs import files_of
from .job import Job
from .process import run_apart
from .runner import Study, Workers

# Each task that waits in Ray's queue holds a lock file open here.
_IN_FLIGHT = 256
# For a worker that dies. A run that fails or crashes by itself is not tried again.
_RETRIES = 5


def ray_workers(study: Study, share: Share) -> Workers:
    for path in {path for _, run, _ in study.due() for path in _paths(Job(run, None, None))}:
        check_size(path, files_of(path))
        if study.spec.keep != "none" and is_index(path):
            raise InputError(
                f"{path}: a kept pipeline would name a worker's copy of this index; "
                "use a search server, or --keep none"
            )
    dispatcher = _Dispatcher(share)
    return Workers(dispatcher.do, max(_IN_FLIGHT, share.room), dispatcher.stop)


class _Dispatcher:
    def __init__(self, share: Share) -> None:
        self.share = share
        self.task = ray.remote(num_cpus=share.cpus, num_gpus=share.gpus, max_retries=_RETRIES)(
            _on_worker
        )
        self.parcels: dict[Path, Any] = {}
        self.sending = Lock()
        self.stopped = False

    def do(self, job: Job, folder: Path) -> str | None:
        with self.sending:
            sent = {path: self._send(path, reused=path != job.trained) for path in _paths(job)}
            result = self.task.remote(job, sent, self.share)
        try:
            while not self.stopped:
                with suppress(ray.exceptions.GetTimeoutError):
                    cause, parcel = ray.get(result, timeout=1)
                    unpack(parcel, folder)
                    return cause
        except ray.exceptions.RayError as error:
            return f"Ray gave up: {last_line(error)}"
        return "the study was stopped"

    def stop(self) -> None:
        """Ray ends the tasks when this process leaves the cluster."""
        self.stopped = True

    def _send(self, path: Path, reused: bool) -> Any:
        parcel = self.parcels.get(path) or ray.put(pack(files_of(path)))
        if reused:
            self.parcels[path] = parcel
        return parcel


def _paths(job: Job) -> list[Path]:
    return [*job.run.inputs.values(), *filter(None, [job.run.test, job.trained])]


def _on_worker(job: Job, sent: dict[Path, Any], share: Share) -> tuple[str | None, Parcel]:
    share.apply()
    with TemporaryDirectory(prefix="fgner-") as scratch:
        here: dict[Path | None, Path] = {}
        for number, (path, parcel) in enumerate(sent.items()):
            here[path] = Path(scratch, str(number), path.name)
            unpack(ray.get(parcel), here[path].parent)
        inputs = {key: here[path] for key, path in job.run.inputs.items()}
        run = replace(job.run, inputs=inputs, test=here.get(job.run.test))
        output = Path(scratch, "output")
        output.mkdir()
        cause = run_apart(Job(run, here.get(job.trained), job.keep_as), output, share.cpus)
        files = {name.partition("/")[2]: file for name, file in files_of(output).items()}
        return cause, pack({n: file for n, file in files.items() if not cause or "/" not in n})
