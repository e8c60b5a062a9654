"""Joining or starting a Ray cluster, and sending files through it. Only `--ray` needs Ray."""

import logging
import os
import secrets
import socket
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

from ..errors import InputError

LOCAL = "local"
# Files are held in memory on their way.
MAX_PARCEL_BYTES = 8 * 2**30
_CONNECT_SECONDS = 10
_NO_REPORTS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DATA_USAGE_DISABLED": "1"}
# Despite its name this holds on Linux too: Ray then takes loopback for the node's address.
_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}

# Files by their relative names.
Parcel = dict[str, bytes]


@dataclass(frozen=True)
class Share:
    """What each run or tagger reserves, and how many of them the cluster can hold now."""

    cpus: int
    gpus: float
    room: int

    def apply(self) -> None:
        """In a worker. Ray leaves all GPUs visible to one that has reserved none."""
        if not self.gpus:
            os.environ["CUDA_VISIBLE_DEVICES"] = ""


@contextmanager
def joined(address: str, cpus: int, gpus: float | None) -> Iterator[Share]:
    """`address` is a cluster's, or LOCAL to start one. `gpus` is by default one, if it has any."""
    if find_spec("ray") is None:
        raise InputError("--ray needs the ray extra; in the checkout: pip install -e '.[ray]'")
    if "://" in address:
        raise InputError(f"--ray {address}: run this on a node of the cluster, with HOST:PORT")
    if gpus and gpus > 1 and not gpus.is_integer():
        raise InputError(f"--gpus is {gpus}; above 1 it must be a whole number")
    is_here = address.rpartition(":")[0] in ("localhost", "127.0.0.1", "[::1]")
    settings = _NO_REPORTS | (_LOOPBACK if is_here else {})
    # Ray's core logs harmless things as errors. Real ones reach us as exceptions.
    settings["RAY_BACKEND_LOG_LEVEL"] = os.environ.get("RAY_BACKEND_LOG_LEVEL", "fatal")
    with patch.dict(os.environ, settings), private_cluster() if address == LOCAL else nullcontext():
        import ray

        try:
            _connect(address)
            yield _share(address, cpus, gpus)
        finally:
            ray.shutdown()


@contextmanager
def private_cluster() -> Iterator[None]:
    """Nodes started in this block listen on loopback, for this process, and call nobody.

    Even with the dashboard and usage statistics off, a head node's API server asks the cloud
    providers' metadata addresses where it runs, and tells Ray's makers that statistics are off.
    Ray has no setting to leave that server out.
    """
    # Without a token, any user of this machine could run code through the cluster.
    token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    with (
        patch.dict(os.environ, _NO_REPORTS | _LOOPBACK | token),
        patch("ray._private.node.Node.start_api_server"),
        # Ray reads the variable when it is imported, which may have been earlier.
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
    ):
        yield


def _connect(address: str) -> None:
    import ray

    quiet: dict[str, Any] = {"log_to_driver": False, "logging_level": logging.ERROR}
    if address == LOCAL:
        # Looking at TPUs would ask a metadata address too.
        ray.init(LOCAL, include_dashboard=False, resources={"TPU": 0}, **quiet)
        return
    try:
        if address != "auto":
            # Ray itself would try for minutes.
            host, _, port = address.rpartition(":")
            if not (host and port.isdigit()):
                raise ValueError(f"give HOST:PORT, auto or {LOCAL}")
            socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
        ray.init(address, **quiet)
    except (OSError, OverflowError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise InputError(f"--ray {address}: cannot join: {last_line(error)}") from None


def _share(address: str, cpus: int, gpus: float | None) -> Share:
    import ray

    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    if gpus is None:
        gpus = float(any(node.get("GPU") for node in nodes))
    needs = {name: amount for name, amount in {"CPU": cpus, "GPU": gpus}.items() if amount}
    room = sum(int(min(node.get(name, 0) / needs[name] for name in needs)) for node in nodes)
    if not room:
        lack = f"--ray {address}: no node has {cpus} CPUs and {gpus:g} GPUs"
        if address == LOCAL:
            raise InputError(lack)
        print(f"{lack}. Waiting for one to join.", file=sys.stderr)
    return Share(cpus, gpus, room)


def last_line(error: Exception) -> str:
    """Ray's errors hold the whole traceback of a worker."""
    return str(error).strip().rpartition("\n")[2] or type(error).__name__


def check_size(origin: Path, files: Mapping[str, Path]) -> None:
    if sum(file.stat().st_size for file in files.values()) > MAX_PARCEL_BYTES:
        raise InputError(f"{origin}: over {MAX_PARCEL_BYTES >> 30} GiB is too much to send by Ray")


def pack(files: Mapping[str, Path]) -> Parcel:
    return {name: file.read_bytes() for name, file in files.items()}


def unpack(parcel: Parcel, folder: Path) -> None:
    for name, content in parcel.items():
        if not (folder / name).resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{name}: a file that was sent lies outside its folder")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
