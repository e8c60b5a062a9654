"""A job in a process of its own, so that a crash or a leak ends with the job."""

import faulthandler
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from functools import partial
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

import torch

from ..errors import InputError
from .job import Job, do_job
from .runner import Workers
from .store import LOG

_CAUSE_CHARACTERS = 500
# Each job is forked from a server that has done these imports, which take seconds.
multiprocessing.set_forkserver_preload([__name__, "spacy_transformers", "sklearn_crfsuite"])
# Starting a process collects the exit codes of the others, and only one thread may read each.
_collecting = threading.Lock()


def local_workers(count: int) -> Workers:
    """They share the threads that one process would use, as OMP_NUM_THREADS may set them."""
    threads = max(torch.get_num_threads() // count, 1)
    return Workers(partial(run_apart, threads=threads), count, _stop_all)


def run_apart(job: Job, folder: Path, threads: int) -> str | None:
    """Do the job into `folder`. Returns the cause of a failure; the log has the details."""
    # CUDA does not survive a fork, and importing a library may already have started it.
    can_fork = hasattr(os, "fork") and not torch.cuda.is_available()
    context: Any = multiprocessing.get_context("forkserver" if can_fork else "spawn")
    causes, sender = context.Pipe(duplex=False)
    process = context.Process(target=_child, args=(job, folder, threads, sender), daemon=True)
    with causes:
        with sender, _collecting:
            process.start()
        wait([process.sentinel])
        with _collecting:
            process.join()
        if not (code := process.exitcode):
            return None
        try:
            return causes.recv()
        except EOFError:
            if code > 0:
                return f"its process ended with code {code}"
            hint = ", perhaps for lack of memory" * (code == -signal.SIGKILL)
            return f"its process died of {signal.Signals(-code).name}{hint}"


def _child(job: Job, folder: Path, threads: int, causes: Connection) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # Ctrl-C is for the parent to handle: it is no failure of this run.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    log = (folder / LOG).open("w", encoding="utf-8", buffering=1)
    for descriptor in (1, 2):
        os.dup2(log.fileno(), descriptor)
    sys.stdout = sys.stderr = log
    faulthandler.enable(log)
    torch.set_num_threads(threads)
    try:
        do_job(job, folder)
    except Exception as error:
        traceback.print_exc()
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        causes.send(" ".join(f"{kind}{error}".split())[:_CAUSE_CHARACTERS])
        sys.exit(1)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _stop_all() -> None:
    with _collecting:
        for process in multiprocessing.active_children():
            process.kill()
