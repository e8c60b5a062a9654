"""The results on disk. Several processes may share them, and any may be killed.

A run is made under work/ and renamed into runs/, so it is there whole or not at all. Whoever makes
or changes a run holds its lock, which the system releases when a process ends.
"""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..errors import InputError
from ..output import whole

FORMAT_VERSION = 1
RESULT, CONFIG, LOG, MODEL = "result.json", "config.cfg", "log.txt", "model"
_MARK = ".fgner-store"


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self.root.mkdir(parents=True, exist_ok=True)
        if any(self.root.iterdir()) and not (self.root / _MARK).exists():
            raise InputError(f"{root}: is not a store of runs; name a new or an empty folder")
        (self.root / _MARK).touch()
        for part in ("runs", "work", "failed", "locks"):
            (self.root / part).mkdir(exist_ok=True)

    def lock(self, name: str, wait: bool = True) -> FileLock:
        return FileLock(self.root / "locks" / name, timeout=-1 if wait else 0)

    def folder(self, key: str) -> Path:
        return self.root / "runs" / key

    def result(self, key: str) -> dict[str, Any] | None:
        return _read(self.folder(key) / RESULT, "dev")

    def test_scores(self, key: str, test_hash: str | None) -> dict[str, Any] | None:
        stored = test_hash and _read(self.folder(key) / scores_name(test_hash), "test")
        return stored["test"] if stored else None

    def versions(self) -> list[dict[str, str]]:
        """Each set of package versions that made a run, the latest first."""
        results = filter(None, (self.result(run.name) for run in (self.root / "runs").glob("*/")))
        ordered = sorted(results, key=lambda result: result.get("finished", ""), reverse=True)
        return list({json.dumps(own["versions"]): own["versions"] for own in ordered}.values())

    def weights(self, key: str) -> Path | None:
        """Those that are kept, or else those that a study holds until it has chosen."""
        return min(self.folder(key).glob(f"{MODEL}*"), default=None)

    def failure(self, key: str) -> Path:
        return self.root / "failed" / f"{key}.txt"

    def fresh_draft(self, key: str) -> Path:
        draft = self.root / "work" / key
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        return draft

    def commit(self, key: str, draft: Path) -> None:
        """A run that is stored already gains what it lacked: predictions or weights."""
        folder, earlier = self.folder(key), self.result(key)
        self.failure(key).unlink(missing_ok=True)
        if earlier is None:
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
            return
        later = _read(draft / RESULT, "dev")
        # Training on a GPU need not repeat itself, and the results of two models must not mix.
        if later and later["dev"] != earlier["dev"]:
            for stale in sorted(folder.glob("test-*")):
                stale.unlink()
            for name in (RESULT, CONFIG, LOG):
                (draft / name).replace(folder / name)
        for path in draft.iterdir():
            if not (folder / path.name).exists():
                path.rename(folder / path.name)

    def discard(self, key: str, name: str) -> None:
        """Moved away first, so that a kill leaves no half of it."""
        trash = self.fresh_draft(key)
        (self.folder(key) / name).rename(trash / name)
        shutil.rmtree(trash)

    def sweep(self) -> None:
        """Remove what killed processes left."""
        for draft in (self.root / "work").iterdir():
            with suppress(Timeout), self.lock(draft.name, wait=False):
                shutil.rmtree(draft, ignore_errors=True)


def predictions_name(test_hash: str) -> str:
    return f"test-{test_hash[:16]}.predictions.jsonl"


def scores_name(test_hash: str) -> str:
    return f"test-{test_hash[:16]}.json"


def write_result(path: Path, content: dict[str, Any]) -> None:
    with whole(path) as draft:
        draft.write_text(json.dumps({"format": FORMAT_VERSION, **content}, indent=1) + "\n")


def _read(path: Path, split: str) -> dict[str, Any] | None:
    try:
        content = json.loads(path.read_bytes())
        newer = content["format"] > FORMAT_VERSION
        if not newer:
            float(content[split]["ents_f"])
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path}: is damaged; delete it to have it made again") from None
    if newer:
        raise InputError(f"{path}: saved in format {content['format']}; upgrade spacy-fgner")
    return content
