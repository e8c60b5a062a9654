"""Time and peak memory of cutting one domain, then all, out of a dump of EWNERTC's size."""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import typer

from spacy_fgner.corpora.catalogue import look_up

# As in the real dump: 441,220 of about 7 million lines.
MUSIC_SHARE = 0.063


def generate(path: Path, lines: int) -> None:
    """Sentences of about 25 tokens, with a million words and 1,000 types of falling frequency."""
    rng = random.Random(0)
    phrases = []
    for _ in range(min(lines, 300_000)):
        label = f"type_number_{int(1000 ** rng.random())}"
        tags = ["O"] * rng.randint(3, 10) + [f"B-{label}"] + [f"I-{label}"] * rng.randrange(3)
        words = [f"w{int(1_000_000 ** rng.random())}" for _ in tags]
        phrases.append((" ".join(tags), " ".join(words)))
    domains = [entry.domain for entry in look_up("ewnertc")]
    weights = [MUSIC_SHARE if name == "music" else (1 - MUSIC_SHARE) / 48 for name in domains]
    with path.open("w", newline="\r\n") as file:
        for domain in rng.choices(domains, weights, k=lines):
            (a, x), (b, y), (c, z) = rng.choices(phrases, k=3)
            file.write(f"{domain}\t{a} {b} {c}\t{x} {y} {z}\n")


def measure(name: str, folder: Path) -> None:
    command = [sys.executable, "-m", "spacy_fgner", "corpus", name, "--output", name]
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"fgner corpus {name} failed")
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"fgner corpus {name}: {wall:.0f} s ({cpu:.0f} s CPU), peak {megabytes:.0f} MB", flush=True
    )


def main(
    lines: int = 7_000_000,
    all_domains: bool = True,
    keep: Path | None = typer.Option(None, help="Work in this new folder, and keep it."),
) -> None:
    """Needs about 6 GB of disk at full size."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = keep or Path(scratch)
        dump = folder / "assets" / "EWNERTC_generated.DUMP"
        dump.parent.mkdir(parents=True)
        generate(dump, lines)
        print(f"{lines:,} lines, {dump.stat().st_size / 1e9:.2f} GB", flush=True)
        measure("ewnertc_music", folder)
        if all_domains:
            measure("ewnertc", folder)


if __name__ == "__main__":
    typer.run(main)
