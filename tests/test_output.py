"""Outputs appear whole or not at all, and leave nothing behind."""

import multiprocessing
import os
import resource
import signal
import sys
from pathlib import Path

import pytest

from spacy_fgner import output
from spacy_fgner.cli import main
from spacy_fgner.errors import InputError
from spacy_fgner.output import whole

COMMANDS = {
    "ensemble": "ensemble blank:en blank:en -o out/vote",
    "package": "package {model} --name toy_model -o out",
    "adapt": "adapt {encoder} text.txt --epochs 1 -o out/encoder",
    "evaluate": "evaluate {model} {data} --html out/errors.html",
}


def in_child(work):
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join()
    return child.exitcode


def contents(folder):
    return {path: path.is_dir() or path.read_bytes() for path in folder.rglob("*")}


def write_folder(target, text):
    with whole(target) as draft:
        draft.mkdir()
        (draft / "file").write_text(text)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_full_disk_or_a_kill_leaves_the_earlier_output(
    name, toy_pipeline, tiny_encoder, toy_test, tmp_path, monkeypatch
):
    places = {"model": toy_pipeline("crf"), "encoder": tiny_encoder, "data": toy_test}
    monkeypatch.setattr(sys, "argv", ["fgner", *COMMANDS[name].format(**places).split()])
    monkeypatch.chdir(tmp_path)
    Path("text.txt").write_text("then Ada met Queen\n" * 50)

    def run():
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code

    def run_out_of_room(handler):
        sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: SIM115
        signal.signal(signal.SIGXFSZ, handler)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        Path("said.txt").write_text(run())

    assert run() == 0
    earlier = contents(Path("out"))
    assert in_child(lambda: run_out_of_room(signal.SIG_DFL)) == -signal.SIGXFSZ
    assert earlier.items() < contents(Path("out")).items()
    assert in_child(lambda: run_out_of_room(signal.SIG_IGN)) == 0
    (said,) = Path("said.txt").read_text().splitlines()
    assert said.startswith("Error: out/") and said.endswith(": File too large")
    assert contents(Path("out")) == earlier


def test_the_draft_of_a_living_writer_is_left_alone(tmp_path):
    with whole(tmp_path / "out") as draft:
        draft.write_text("slow")
        with whole(tmp_path / "out") as other:
            other.write_text("quick")
        assert in_child(lambda: write_folder(tmp_path / "beside", "")) == 0
    assert (tmp_path / "out").read_text() == "slow"
    assert sorted(os.listdir(tmp_path)) == ["beside", "out"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux swaps two folders in one step")
def test_a_folder_is_replaced_without_being_moved_aside(tmp_path, monkeypatch):
    write_folder(tmp_path / "out", "old")
    monkeypatch.delattr(os, "rename")
    write_folder(tmp_path / "out", "new")
    assert contents(tmp_path) == {tmp_path / "out": True, tmp_path / "out/file": b"new"}


def test_elsewhere_the_next_writer_undoes_a_kill_between_the_two_renames(tmp_path, monkeypatch):
    def die_between():
        Path.replace = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
        write_folder(tmp_path / "out", "new")

    monkeypatch.setattr(output, "_exchange", lambda *_: False)
    for text in ("older", "old"):
        write_folder(tmp_path / "out", text)
    assert in_child(die_between) == -signal.SIGKILL
    write_folder(tmp_path / "beside", "")
    assert (tmp_path / "out/file").read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == ["beside", "out"]


def test_a_private_file_stays_private_and_a_pipe_stays_a_pipe(tmp_path):
    (tmp_path / "private").touch(0o600)
    with whole(tmp_path / "private") as draft:
        draft.write_text("names")
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="a pipe"), whole(tmp_path / "pipe"):
        pass
