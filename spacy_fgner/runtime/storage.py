"""The saved form of a component: settings as JSON, tensors as safetensors, and their checksums."""

import json
import zlib
from collections.abc import Callable, Mapping
from typing import Any

import safetensors.torch
from torch import Tensor

from ..errors import InputError

FORMAT_VERSION = 2
MANIFEST, SETTINGS, WEIGHTS = "manifest.json", "settings.json", "weights.safetensors"

State = tuple[dict[str, Any], dict[str, Tensor]]


def to_files(settings: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> dict[str, bytes]:
    files = {
        SETTINGS: json.dumps(settings).encode(),
        WEIGHTS: safetensors.torch.save({k: t.cpu().contiguous() for k, t in tensors.items()}),
    }
    checksums = {name: zlib.crc32(content) for name, content in files.items()}
    return {**files, MANIFEST: json.dumps({"format": FORMAT_VERSION, "crc32": checksums}).encode()}


def from_files(read: Callable[[str], bytes], origin: str) -> State:
    """`read` gives the content of a file by name; `origin` names the place in errors."""
    try:
        manifest = json.loads(read(MANIFEST))
        version, checksums = int(manifest["format"]), dict(manifest["crc32"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{origin}: {MANIFEST} is missing or damaged") from error
    if version > FORMAT_VERSION:
        raise InputError(f"{origin}: saved in format {version}; upgrade spacy-fgner to load it")

    def verified(name: str) -> bytes:
        try:
            content = read(name)
        except (FileNotFoundError, KeyError) as error:
            raise InputError(f"{origin}: {name} is missing") from error
        if zlib.crc32(content) != checksums.get(name):
            raise InputError(f"{origin}: {name} is damaged (its checksum differs)")
        return content

    return json.loads(verified(SETTINGS)), safetensors.torch.load(verified(WEIGHTS))
